import { Path } from '../../core/path.ts';
import { defineRule } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { createExampleInfrastructure, createExampleMachine } from './examples.ts';
import { getClusterConfig, infrastructure } from './resources.ts';
import { machine } from './subjects.ts';
import { CLUSTER_ID_LABEL } from './template.ts';

const LABEL_PATH = Path.of('metadata', 'labels', CLUSTER_ID_LABEL);
const state = [createExampleInfrastructure({ type: 'None' })];

export const clusterIdLabel = defineRule({
  id: 'machine-api/cluster-id-label',
  summary: 'A Machine gets the cluster id label when it has none; a value that it has is never overwritten.',
  why: 'The controller ignores a Machine without the label. Overwriting a value could detach the Machine from its MachineSet, which would then create another.',
  subject: machine,
  reads: [infrastructure],
  mutate: (_machine, _at, { meta, oldMeta, cluster }) => {
    if (Object.hasOwn(meta.labels, CLUSTER_ID_LABEL)) return [];
    // An existing Machine's cloud resources are tagged with its previous label value, which may differ from the cluster
    // id.
    const value = oldMeta ? oldMeta.labels[CLUSTER_ID_LABEL] : getClusterConfig(cluster, infrastructure)?.clusterId;
    if (!value) return [];
    return [
      {
        at: LABEL_PATH,
        value,
        warning: oldMeta && `put back as ${quote(value)}, as the controller ignores a Machine without it`,
      },
    ];
  },
  examples: {
    failing: { object: createExampleMachine({}), state },
    passing: { object: createExampleMachine({}, { labels: { [CLUSTER_ID_LABEL]: 'demo-x7k2p' } }), state },
  },
});
