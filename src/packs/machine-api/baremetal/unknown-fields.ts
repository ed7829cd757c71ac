import { UNKNOWN_FIELD } from '../../../core/finding.ts';
import { createProviderExamples } from '../examples.ts';
import { suggestMoves } from '../misplaced-fields.ts';
import { createProviderRule } from '../provider-rule.ts';
import { getNewerRelease, validateKnownKeys } from '../release.ts';
import { clusterVersion } from '../resources.ts';
import { locateProviderSpec, providerSpec } from '../subjects.ts';
import { hasHost } from './host.ts';
import { baremetal } from './platform.ts';

export const baremetalUnknownFields = createProviderRule(baremetal, {
  id: 'machine-api/baremetal-unknown-fields',
  summary: 'A bare metal providerSpec must have only the fields that its provider has.',
  why: 'Unlike the other providers, this one fails on an unknown key, and claims no host.',
  reads: [clusterVersion],
  check: (_spec, _at, context) => {
    const message = 'unknown field, on which the bare metal provider fails';
    const findings = suggestMoves(
      locateProviderSpec(context)?.getUnknownKeyWarnings?.(message) ?? [],
      context,
      message,
    );
    if (findings.length === 0) return findings;
    if (getNewerRelease(context)) return validateKnownKeys(providerSpec, context);
    if (hasHost(context)) return findings;
    return findings.map((finding) => (finding.code === UNKNOWN_FIELD ? { ...finding, severity: 'deny' } : finding));
  },
  examples: createProviderExamples(baremetal, { hostSelecter: {} }, { hostSelector: {} }),
});
