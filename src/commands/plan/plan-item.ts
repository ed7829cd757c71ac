import type { Deletion } from '../../fleet/contents/model.ts';
import type { Remediation } from '../../fleet/effects.ts';
import type { Named } from '../../fleet/hub.ts';
import type { Rejection, Selection } from '../../fleet/selection.ts';

export interface FileNote {
  readonly file: string;
  readonly reason: string;
}

/** Objects that are deleted on the same clusters. */
export interface DeletionGroup {
  readonly clusters: Selection;
  /** Whether these clusters lose the delivery, gain it, or keep it. */
  readonly trigger: 'withdrawal' | 'arrival' | 'update';
  readonly deletions: readonly Deletion[];
}

/** An update of a delivered object, on the clusters that have it both before and after the change. */
export interface Update {
  readonly clusters: Selection;
  /** Set only for a Policy. */
  readonly remediation?: { readonly before: Remediation; readonly after: Remediation };
}

/** An object that a Placement delivers before or after the change. */
export interface DeliveredObject extends Named {
  readonly kind: string;
  /** Set only for a Policy. */
  readonly remediation?: Remediation | undefined;
  /** The clusters that its PolicySet excludes. */
  readonly excluded?: readonly string[] | undefined;
  /** A subset of this Placement's clusters. Omits those that still receive the object through another Placement. */
  readonly lost: Selection;
  readonly gained: Selection;
  readonly update?: Update | undefined;
  readonly deletions?: readonly DeletionGroup[];
}

/** The change to a Placement, a PlacementRule, a federated object, or an add-on that no Placement installs. */
export interface PlanItem extends Named {
  readonly kind: string;
  /** True for an object that applies to one cluster, such as a ManifestWork, and so has its own item. */
  readonly isDirect?: boolean;
  readonly change: 'created' | 'deleted' | 'changed' | 'unchanged';
  readonly before: Selection;
  readonly after: Selection;
  /** Empty if `change` is `unchanged`, even if the hub's decisions are stale. */
  readonly lost: Selection;
  readonly gained: Selection;
  readonly deliveredObjects: readonly DeliveredObject[];
  /** The reason that the cluster given by `--cluster` is not selected. */
  readonly rejection?: Rejection | undefined;
}

export function getChangeType(existed: boolean, exists: boolean, differs: boolean): PlanItem['change'] {
  if (existed !== exists) return exists ? 'created' : 'deleted';
  return differs ? 'changed' : 'unchanged';
}
