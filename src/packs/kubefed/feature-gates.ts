import { duplicates, unsupported, warning } from '../../core/finding.ts';
import type { JsonObject } from '../../core/json.ts';
import { defineRule } from '../../core/rule.ts';
import { GATE_DEFAULTS } from './defaults.ts';
import { createExampleConfig } from './examples.ts';
import { config } from './subjects.ts';

const GATE_NAMES = GATE_DEFAULTS.map(({ name }) => name);
/** Gates that earlier KubeFed releases with the same API version accept. */
const REMOVED_GATE_NAMES = ['CrossClusterServiceDiscovery', 'FederatedIngress'];

const createConfigWithGate = (name: string): JsonObject =>
  createExampleConfig({ featureGates: [{ name, configuration: 'Enabled' }] });

export const featureGates = defineRule({
  id: 'kubefed/feature-gates',
  summary: 'Each feature gate must be one that KubeFed supports, and be listed once.',
  why: 'The controller exits at its next start on an unknown or repeated gate.',
  subject: config,
  check: ({ spec }, root) => {
    const gates = spec?.featureGates ?? [];
    const at = root.child('spec', 'featureGates');
    const unknownGateFindings = gates.flatMap(({ name }, index) => {
      if (!name || GATE_NAMES.includes(name)) return [];
      if (!REMOVED_GATE_NAMES.includes(name)) return [unsupported(at.child(index, 'name'), name, GATE_NAMES)];
      return [warning(at.child(index, 'name'), `KubeFed 0.7 and later do not start with the gate ${name}; remove it`)];
    });
    return unknownGateFindings.concat(duplicates(gates, 'name', at, 'list each gate once'));
  },
  examples: {
    failing: { object: createConfigWithGate('PushReconcilier') },
    passing: { object: createConfigWithGate('PushReconciler') },
  },
});
