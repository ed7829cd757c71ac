import { DURATION_REMEDIATION, parseDuration } from '../../core/duration.ts';
import { invalid } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { CERTIFICATE_POLICY } from '../../kinds/policy.ts';
import { createGovernanceExample } from './examples.ts';
import { certificatePolicy, omitTemplateDependentFindings } from './subjects.ts';

const DURATIONS = ['minimumDuration', 'maximumDuration', 'minimumCADuration', 'maximumCADuration'] as const;
const PATTERNS = ['allowedSANPattern', 'disallowedSANPattern'] as const;

export const certificateLimits = defineRule({
  id: 'policy/certificate-limits',
  summary: "A CertificatePolicy's durations must be Go durations, and its patterns must not be wildcards.",
  why: 'The CRD takes any text. The controller cannot read a policy with a duration such as "30d", and it ignores a pattern that is not a regular expression.',
  subject: certificatePolicy,
  check: ({ spec = {} }, at, { object }) => {
    const durations = DURATIONS.filter((key) => parseDuration(spec[key] ?? '0') === undefined).map((key) =>
      invalid(at.child('spec', key), spec[key], DURATION_REMEDIATION),
    );
    const patterns = PATTERNS.filter((key) => /^[*+?]/.test(spec[key] ?? '')).map((key) =>
      invalid(at.child('spec', key), spec[key], 'not a regular expression; write ".*" for any text'),
    );
    return omitTemplateDependentFindings([...durations, ...patterns], object);
  },
  examples: {
    failing: { object: createGovernanceExample(CERTIFICATE_POLICY, 'expiry', { spec: { minimumDuration: '30d' } }) },
    passing: { object: createGovernanceExample(CERTIFICATE_POLICY, 'expiry', { spec: { minimumDuration: '720h' } }) },
  },
});
