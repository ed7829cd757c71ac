import { parseDuration } from '../../core/duration.ts';
import { invalid } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { createExampleConfig } from './examples.ts';
import { config } from './subjects.ts';

/** `longer` must exceed `factor` times `shorter`. 1.2 is the jitter factor that client-go applies to retries. */
const DURATION_CONSTRAINTS = [
  { longer: 'leaseDuration', factor: 1, shorter: 'renewDeadline' },
  { longer: 'renewDeadline', factor: 1.2, shorter: 'retryPeriod' },
] as const;

const parseNanoseconds = (text = ''): number => Math.round((parseDuration(text) ?? 0) * 1e6);

export const leaderElection = defineRule({
  id: 'kubefed/leader-election',
  summary: 'leaseDuration must be longer than renewDeadline, and that longer than 1.2 times retryPeriod.',
  why: 'With other timings a leader cannot renew its lease in time, so the controller exits at its next start.',
  subject: config,
  check: ({ spec }, at) => {
    const timings = spec?.leaderElect ?? {};
    return DURATION_CONSTRAINTS.flatMap(({ longer, factor, shorter }) => {
      const duration = parseNanoseconds(timings[longer]);
      // Other rules report a missing or invalid duration.
      if (duration <= 0 || duration > parseNanoseconds(timings[shorter]) * factor) return [];
      const factorPrefix = factor === 1 ? '' : `${factor} times `;
      const remediation = `make it longer than ${factorPrefix}${shorter} (${quote(timings[shorter])}), or shorten that`;
      const finding = invalid(at.child('spec', 'leaderElect', longer), timings[longer], remediation);
      return [
        {
          ...finding,
          value: [timings[longer], timings[shorter]],
          dependsOn: [at.child('spec', 'leaderElect', shorter)],
        },
      ];
    });
  },
  examples: {
    failing: { object: createExampleConfig({ leaderElect: { leaseDuration: '30s', renewDeadline: '30s' } }) },
    passing: { object: createExampleConfig({ leaderElect: { leaseDuration: '45s', renewDeadline: '30s' } }) },
  },
});
