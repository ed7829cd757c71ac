import { DURATION_REMEDIATION, parseDuration } from '../../core/duration.ts';
import { invalid } from '../../core/finding.ts';
import { valueAt } from '../../core/json.ts';
import { defineRule } from '../../core/rule.ts';
import { SETTINGS } from './defaults.ts';
import { createExampleConfig } from './examples.ts';
import { config } from './subjects.ts';

const DURATION_SETTINGS = SETTINGS.filter(({ value }) => parseDuration(String(value)) !== undefined);

export const configDurations = defineRule({
  id: 'kubefed/config-durations',
  summary: "A KubeFedConfig's durations must have a unit and be greater than zero.",
  why: 'The CRD accepts any string, and the controller exits at its next start on one that it cannot use.',
  subject: config,
  check: ({ spec }, at) =>
    DURATION_SETTINGS.flatMap(({ segments }) => {
      const text = valueAt(spec, ...segments);
      if (typeof text !== 'string') return [];
      const duration = parseDuration(text);
      if (duration !== undefined && duration > 0) return [];
      const remediation = duration === undefined ? DURATION_REMEDIATION : 'use a duration greater than zero';
      return [invalid(at.child('spec', ...segments), text, remediation)];
    }),
  examples: {
    failing: { object: createExampleConfig({ controllerDuration: { availableDelay: '20' } }) },
    passing: { object: createExampleConfig({ controllerDuration: { availableDelay: '20s' } }) },
  },
});
