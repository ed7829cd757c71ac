import { invalid } from '../../core/finding.ts';
import { defineRule, type Scenario } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { MACHINE } from '../../kinds/machine-api.ts';
import { aws } from './aws/platform.ts';
import { createExampleInfrastructure, createExampleMachineSet, createExampleMachineSpec } from './examples.ts';
import { getKnownInfrastructure } from './resources.ts';
import { findStringsInFields } from './string-search.ts';
import { machineSpec, locateProviderSpec } from './subjects.ts';
import { CLUSTER_ID_LABEL, getTemplatePaths, getMachineLabel } from './template.ts';

/** The installer ends a cluster's id with five random characters, which are never vowels, 0 or 1. */
const ID_PATTERN = '[a-z\\d][a-z\\d-]{0,25}-[b-df-hj-np-tv-z2-9]{5}';
export const INSTALLER_ID_PATTERN = new RegExp(`^${ID_PATTERN}$`);
const INSTALLER_NAME_PATTERN = new RegExp(
  `^${ID_PATTERN}-(?:worker|master|node|lb|controlplane|rg|identity|rhcos|key|sg)(?:-|$)`,
);

const createScenario = (id: string): Scenario => ({
  object: createExampleMachineSet(createExampleMachineSpec(aws), { labels: { [CLUSTER_ID_LABEL]: id, pool: 'a' } }),
  state: [createExampleInfrastructure({ type: 'AWS' })],
});

export const clusterId = defineRule({
  id: 'machine-api/cluster-id',
  summary: "Machines should have this cluster's id, in their label and in the names of the cluster's own resources.",
  why: "Instances are tagged with the label's value. With another cluster's id they do not find their subnets or security groups, and are destroyed with that cluster.",
  subject: machineSpec,
  severity: 'warn',
  check: (_spec, _at, context) => {
    // An existing Machine's instance is looked up by the cluster id that it was created with, so that id must not
    // change.
    if (context.kind === MACHINE.kind && context.operation === 'UPDATE') return [];
    const actualId = getKnownInfrastructure(context.cluster)?.clusterId;
    if (!actualId) return [];
    const labelValue = getMachineLabel(context, CLUSTER_ID_LABEL);
    if (labelValue && labelValue !== actualId) {
      const remediation = `this cluster's id is ${quote(actualId)}; create the ${context.kind} with that, in each label and name`;
      return [invalid(getTemplatePaths(context).labelsAt.child(CLUSTER_ID_LABEL), labelValue, remediation)];
    }
    const provider = locateProviderSpec(context);
    if (!provider?.platform.clusterPrefixedFields) return [];
    const isFromOtherCluster = (name: string): boolean =>
      !name.startsWith(actualId) && INSTALLER_NAME_PATTERN.test(name);
    return findStringsInFields(provider.value, provider.platform.clusterPrefixedFields, isFromOtherCluster).map(
      ({ value, segments }) =>
        invalid(
          provider.at.child(...segments),
          value,
          `it is named after another cluster; this one's id is ${quote(actualId)}`,
        ),
    );
  },
  examples: { failing: createScenario('other-m4n9q'), passing: createScenario('demo-x7k2p') },
});
