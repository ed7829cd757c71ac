import { warning } from '../../core/finding.ts';
import { valueAt } from '../../core/json.ts';
import { defineRule } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { SETTINGS } from './defaults.ts';
import { createExampleConfig } from './examples.ts';
import { config } from './subjects.ts';

const REMOVED_MESSAGE = 'defaults are applied only on create, and the controller does not start without this';
const REQUIRED_SETTINGS = [
  ...SETTINGS.map(({ segments, value }) => ({ segments, remediation: `restore it, or set ${quote(value)}` })),
  { segments: ['featureGates'], remediation: 'restore it, or set an empty list' },
];

const oldObject = createExampleConfig({ leaderElect: { retryPeriod: '2s' } });

export const configSettingsKept = defineRule({
  id: 'kubefed/config-settings-kept',
  summary: 'An update should not remove a setting from a KubeFedConfig.',
  why: 'A removed setting does not revert to its default. The controller reads its config when it starts, and exits if a setting is missing.',
  subject: config,
  severity: 'warn',
  operations: ['UPDATE'],
  check: ({ spec }, at, context) => {
    const oldSpec = context.previous(config)?.spec;
    return REQUIRED_SETTINGS.filter(
      ({ segments }) => valueAt(spec, ...segments) === undefined && valueAt(oldSpec, ...segments) !== undefined,
    ).map(({ segments, remediation }) => warning(at.child('spec', ...segments), `${REMOVED_MESSAGE}; ${remediation}`));
  },
  examples: {
    failing: { object: createExampleConfig(), oldObject },
    passing: { object: createExampleConfig({ leaderElect: { retryPeriod: '5s' } }), oldObject },
  },
});
