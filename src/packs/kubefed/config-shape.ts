import type { Finding } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { schemaFaults } from '../../schema/subject.ts';
import { createExampleConfig } from './examples.ts';
import { config } from './subjects.ts';

/** Returns false for a finding at `spec` or `spec.scope`, which kubefed/config-scope reports. */
const isSettingFinding = ({ at }: Finding): boolean => (at.segments[1] ?? 'scope') !== 'scope';

export const configShape = defineRule({
  id: 'kubefed/config-shape',
  summary:
    "A KubeFedConfig's counts must be positive, and its toggles and resource lock must have values that KubeFed supports.",
  why: 'The CRD has no ranges or enums, and the controller exits at its next start on a config that is not valid.',
  subject: config,
  check: schemaFaults(config, isSettingFinding),
  examples: {
    failing: { object: createExampleConfig({ clusterHealthCheck: { failureThreshold: 0 } }) },
    passing: { object: createExampleConfig({ clusterHealthCheck: { failureThreshold: 3 } }) },
  },
});
