import { defineRule } from '../../core/rule.ts';
import type { ManifestWork } from '../../schema/generated/ocm/manifest-work.ts';
import { createExampleManifest, createExampleManifestWork } from './examples.ts';
import { WORK, WORK_GROUP } from '../../kinds/ocm.ts';
import { requirePermission } from './permission.ts';
import { manifestWork } from './subjects.ts';

const EXECUTE_ACCESS = { verb: 'execute-as', group: WORK_GROUP, resource: WORK.plural };

function getExecutorUsername(work: ManifestWork | undefined): string | undefined {
  const account = work?.spec?.executor?.subject?.serviceAccount;
  return account?.namespace && account.name ? `system:serviceaccount:${account.namespace}:${account.name}` : undefined;
}

const object = createExampleManifestWork([createExampleManifest('settings')], {
  executor: { subject: { type: 'ServiceAccount', serviceAccount: { namespace: 'shop', name: 'deployer' } } },
});

export const executePermission = defineRule({
  id: 'ocm/execute-permission',
  summary: "Setting or changing a ManifestWork's executor needs permission to execute-as it.",
  why: 'The agent applies whatever the executor may apply, so a user who can choose any executor can obtain any permissions on the cluster.',
  subject: manifestWork,
  asksPermission: true,
  check: (work, at, context) => {
    const name = getExecutorUsername(work);
    if (name === undefined || name === getExecutorUsername(context.previous(manifestWork))) return [];
    const access = { ...EXECUTE_ACCESS, namespace: context.namespace, name };
    return requirePermission(
      access,
      'use this executor',
      at.child('spec', 'executor', 'subject', 'serviceAccount'),
      context,
    );
  },
  examples: { failing: { object, permitted: false }, passing: { object, permitted: true } },
});
