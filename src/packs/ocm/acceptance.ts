import { Path } from '../../core/path.ts';
import type { Context } from '../../core/rule.ts';
import type { ManagedCluster } from '../../schema/generated/ocm/managed-cluster.ts';
import { managedCluster } from './subjects.ts';

export const HUB_ACCEPTS_CLIENT_PATH = Path.of('spec', 'hubAcceptsClient');

/** Returns whether the request changes `spec.hubAcceptsClient` to true, or creates the cluster with that value. */
export function isNewlyAccepted({ spec }: ManagedCluster, context: Context): boolean {
  return spec?.hubAcceptsClient === true && context.previous(managedCluster)?.spec?.hubAcceptsClient !== true;
}
