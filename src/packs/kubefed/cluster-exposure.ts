import { warning, type Finding } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { hasPassword } from '../../core/url.ts';
import { createExampleKubeFedCluster } from './examples.ts';
import { memberCluster } from './subjects.ts';

const UNVERIFIED_TLS_MESSAGE =
  "the member's certificate is not verified, so anyone who intercepts the connection gets its token; set caBundle, and remove this entry";
const EXPOSED_PASSWORD_MESSAGE =
  'the password in this URL can be read by everyone who may read KubeFedClusters; use an address that needs none, and change the password';

export const clusterExposure = defineRule({
  id: 'kubefed/cluster-exposure',
  summary: "A KubeFedCluster should verify the member's certificate, and contain no password.",
  why: 'kubefedctl join copies insecure-skip-tls-verify and the whole proxy URL from a kubeconfig without a warning.',
  subject: memberCluster,
  severity: 'warn',
  check: ({ spec }, root, { meta }) => {
    if (!spec || meta.deleting) return [];
    const at = root.child('spec');
    const findings: Finding[] = [];
    // kubefed/cluster-tls denies `*` combined with another value.
    if (spec.disabledTLSValidations?.join() === '*')
      findings.push(warning(at.child('disabledTLSValidations', 0), UNVERIFIED_TLS_MESSAGE));
    for (const field of ['apiEndpoint', 'proxyURL'] as const) {
      if (hasPassword(spec[field] ?? '')) findings.push(warning(at.child(field), EXPOSED_PASSWORD_MESSAGE));
    }
    return findings;
  },
  examples: {
    failing: { object: createExampleKubeFedCluster({ disabledTLSValidations: ['*'] }) },
    passing: { object: createExampleKubeFedCluster() },
  },
});
