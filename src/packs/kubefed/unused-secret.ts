import { warning } from '../../core/finding.ts';
import { isKubeFedCredential } from '../../kinds/kubefed-credential.ts';
import { Path } from '../../core/path.ts';
import { defineRule, type Rule } from '../../core/rule.ts';
import { formatKubectlCommand } from './commands.ts';
import { createExampleKubeFedCluster, createExampleSecret } from './examples.ts';
import { MEMBER_CLUSTERS } from './families.ts';
import type { SecretResource } from './secrets.ts';

const STORED_SECRET = { ...createExampleSecret(), stringData: undefined, data: { token: 'ZXhhbXBsZQ==' } };

/** Referenced Secret names, cached per cluster list. A store returns the same array until it changes. */
const secretsInUse = new WeakMap<object, ReadonlySet<string>>();

function isSecretReferenced(clusters: readonly { readonly secretName: string }[], name: string): boolean {
  return secretsInUse
    .getOrInsertComputed(clusters, () => new Set(clusters.map(({ secretName }) => secretName)))
    .has(name);
}

export function createUnusedSecretRule(secrets: SecretResource): Rule<string> {
  return defineRule({
    id: 'kubefed/unused-secret',
    summary: "A member cluster's secret should be used by a KubeFedCluster.",
    why: 'A failed join or unjoin leaves the secret behind. Its token may still grant access to the member, and it can block the next join with AlreadyExists (Red Hat bug 1470046).',
    severity: 'warn',
    auditOnly: true,
    subject: {
      name: 'kubefed-secret-name',
      kinds: [secrets],
      // The subject's value is only the name, so that no rule can include the token in a message.
      locate: ({ object, meta }) =>
        meta.namespace === secrets.onlyIn && !meta.deleting && isKubeFedCredential(object)
          ? { value: meta.name, at: Path.of('metadata', 'name') }
          : undefined,
    },
    reads: MEMBER_CLUSTERS,
    check(name, at, { cluster, namespace }) {
      if (MEMBER_CLUSTERS.some((clusters) => isSecretReferenced(cluster.list(clusters, namespace), name))) return [];
      const command = formatKubectlCommand(namespace, 'delete', 'secret', name);
      return [warning(at, `no KubeFedCluster uses this token; if a join or unjoin left it behind, run: ${command}`)];
    },
    examples: {
      failing: { object: STORED_SECRET },
      passing: { object: STORED_SECRET, state: [createExampleKubeFedCluster()] },
    },
  });
}
