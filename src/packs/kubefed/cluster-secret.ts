import { discloseNames } from '../../core/disclosure.ts';
import { warning, redactFindingValue } from '../../core/finding.ts';
import { dnsSubdomainFault } from '../../core/names.ts';
import { findUnresolvedReferences } from '../../core/reference.ts';
import { defineRule, type Rule } from '../../core/rule.ts';
import { findClosestMatch, quote } from '../../core/text.ts';
import { createExampleKubeFedCluster, createExampleSecret } from './examples.ts';
import type { SecretResource } from './secrets.ts';
import { memberCluster } from './subjects.ts';

/** Matches a token pasted as the Secret name, which can be a valid name. Real names have no 16-character segment. */
const POSSIBLE_TOKEN_PATTERN = /[a-z0-9]{16}/;
const CONSEQUENCE = 'so the cluster cannot become ready';

export function createClusterSecretRule(secrets: SecretResource): Rule {
  return defineRule({
    id: 'kubefed/cluster-secret',
    summary: "A KubeFedCluster's secret should exist and contain a token.",
    why: 'The controller authenticates to the member with that token. The secret may be applied later, so this is not denied.',
    subject: memberCluster,
    severity: 'warn',
    reads: [secrets],
    check: ({ spec }, root, context) => {
      const name = spec?.secretRef?.name;
      // kubefed/cluster-shape denies a malformed name.
      if (!name || dnsSubdomainFault(name) || context.meta.deleting) return [];
      const { cluster, namespace } = context;
      const secret = cluster.get(secrets, name, namespace);
      if (secret?.hasToken) return [];
      if (!secret) {
        const remediation = `there is no Secret of this name in ${namespace}, ${CONSEQUENCE}; create it with the key "token"`;
        const findings = findUnresolvedReferences(secrets, context, { remediation, shouldSuggest: false });
        return POSSIBLE_TOKEN_PATTERN.test(name)
          ? findings.map((finding) => redactFindingValue(finding, remediation))
          : findings;
      }
      const misspelledKey = secret.keys.includes('token')
        ? undefined
        : findClosestMatch('token', discloseNames(context, secret.keys));
      const remediation = misspelledKey
        ? `rename its key ${quote(misspelledKey)}`
        : "put the member's service account token there";
      const message = `Secret ${quote(name)} has nothing under the key "token", ${CONSEQUENCE}; ${remediation}`;
      return [warning(root.child('spec', 'secretRef', 'name'), message)];
    },
    examples: {
      failing: { object: createExampleKubeFedCluster(), state: [] },
      passing: { object: createExampleKubeFedCluster(), state: [createExampleSecret()] },
    },
  });
}
