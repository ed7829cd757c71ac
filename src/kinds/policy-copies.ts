import type { JsonObject } from '../core/json.ts';
import { isCopy } from '../core/kind.ts';
import { CLUSTER } from './ocm.ts';

/**
 * Set on each copy that the propagator creates of a Policy. Its value is the copy's name: the root's NAMESPACE.NAME.
 */
export const ROOT_POLICY_LABEL = 'policy.open-cluster-management.io/root-policy';

/** The labels that identify the propagator's copies of a Policy. */
export const POLICY_COPIES = {
  copyLabel: ROOT_POLICY_LABEL,
  copyNamespace: { label: 'policy.open-cluster-management.io/cluster-namespace', owner: CLUSTER },
};

export function isPropagatedCopy(policy: JsonObject): boolean {
  return isCopy(POLICY_COPIES, policy);
}
