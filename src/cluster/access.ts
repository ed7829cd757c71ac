import type { Access, User } from '../core/cluster.ts';
import { valueAt } from '../core/json.ts';
import type { KubeClient } from './client.ts';

export async function authorizeUser(
  client: KubeClient,
  user: User,
  access: Access,
  signal: AbortSignal,
): Promise<boolean> {
  const spec = {
    user: user.username,
    uid: user.uid,
    groups: user.groups,
    extra: user.extra,
    resourceAttributes: access,
  };
  const body = { apiVersion: 'authorization.k8s.io/v1', kind: 'SubjectAccessReview', spec };
  const review = await client.call('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { body, signal });
  return valueAt(review, 'status', 'allowed') === true;
}
