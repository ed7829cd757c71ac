import { warning } from '../../core/finding.ts';
import { defineRule, type Rule } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { formatKubectlCommand } from './commands.ts';
import { createExampleKubeFedCluster, createExampleSecret } from './examples.ts';
import { getApiFamily, MEMBER_CLUSTERS } from './families.ts';
import type { SecretResource } from './secrets.ts';
import { memberCluster } from './subjects.ts';

export function createLeftoverSecretRule(secrets: SecretResource): Rule {
  return defineRule({
    id: 'kubefed/leftover-secret',
    summary: "A KubeFedCluster's secret should be deleted with it.",
    why: 'The remaining secret is a valid credential for the member, and makes the next kubefedctl join fail with AlreadyExists (Red Hat bug 1470046).',
    subject: memberCluster,
    severity: 'warn',
    operations: ['DELETE'],
    reads: [secrets, ...MEMBER_CLUSTERS],
    check: ({ spec }, at, { cluster, group, meta, namespace }) => {
      const name = spec?.secretRef?.name;
      if (!name || cluster.get(secrets, name, namespace)?.deleting !== false) return [];
      const { clusters } = getApiFamily(group);
      if (cluster.find(clusters, (other) => other.secretName === name && other.name !== meta.name, namespace))
        return [];
      const command = formatKubectlCommand(namespace, 'delete', 'secret', name);
      const message = `Secret ${quote(name)} is not deleted, and can block the next join; to remove it, run: ${command}`;
      return [warning(at.child('spec', 'secretRef', 'name'), message)];
    },
    examples: {
      failing: { oldObject: createExampleKubeFedCluster(), state: [createExampleSecret()] },
      passing: { oldObject: createExampleKubeFedCluster(), state: [] },
    },
  });
}
