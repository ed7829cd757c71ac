import { Unknown } from '../../core/cluster.ts';
import { warning } from '../../core/finding.ts';
import { jsonEqual, valueAt, type JsonObject } from '../../core/json.ts';
import { isOfKind, matchesKind } from '../../core/kind.ts';
import { Path } from '../../core/path.ts';
import { matchesName } from '../../core/patterns.ts';
import { defineRule, type Context, type Subject } from '../../core/rule.ts';
import { POLICY_SUMMARIES, templateDeletions } from '../../fleet/contents/policy-summary.ts';
import { mayDeleteObjects } from '../../fleet/contents/policy.ts';
import { readContents } from '../../fleet/contents/read.ts';
import { installedAddOns, policies, replicaSets, listPolicyTemplates } from '../../fleet/delivery-resources.ts';
import { clusters, scores } from '../../fleet/resources.ts';
import {
  compareNamespaceDeletion,
  compareWrite,
  PolicySummaries,
  type WriteContext,
} from '../../fleet/write-comparison.ts';
import { PLACING_RESOURCES } from '../../fleet/write-scope.ts';
import { MANAGED_CLUSTER_ADD_ON } from '../../kinds/addon.ts';
import { NAMESPACE } from '../../kinds/kubernetes.ts';
import { HUB_ACCOUNTS, HUB_CONTROLLERS } from '../../kinds/ocm-accounts.ts';
import { WORK } from '../../kinds/ocm.ts';
import { EXAMPLE_HUB, createExamplePlacement } from './examples.ts';
import {
  describeDeletions,
  describeDirectDeletions,
  describeWithdrawals,
  findReportableDeletions,
} from './loss-messages.ts';
import { hasSameSpec, readWrite } from './subjects.ts';

const NO_SUMMARY = new Unknown(
  'no-state',
  'the snapshot does not say whether a Policy that reaches more clusters has mustnothave',
);

/** On each ManifestWork that an add-on's controller makes. */
const ADD_ON_LABEL = 'open-cluster-management.io/addon-name';

/**
 * The fields that determine which clusters receive an object. The finding is reported at the first that has changed.
 */
const FIELDS = [
  ...['spec.predicates', 'spec.clusterSets', 'spec.tolerations', 'spec.numberOfClusters', 'spec.clusterSelector'],
  ...['spec.clusters', 'spec.taints', 'spec.disabled', 'spec.policies', 'spec.exclusions', 'spec.installStrategy'],
  ...['spec.placementRefs', 'spec.placementRef', 'placementRef', 'subjects', 'subFilter', 'bindingOverrides'],
  ...['spec', 'metadata.labels'],
].map((field) => field.split('.'));

// Excludes `spec` as a whole, since a template in a Policy's content does not affect its placement.
const DEPENDENCY_PATHS = FIELDS.filter((field) => field.join() !== 'spec').map((field) => Path.of(...field));

const KINDS = [...PLACING_RESOURCES, WORK, MANAGED_CLUSTER_ADD_ON];

/**
 * A rule gets every one of its operations for every one of its kinds, so naming Namespace would send each write of one
 * to the webhook, and make `audit` list them. `fleet/cluster-namespaces` covers their deletion, and this subject joins it.
 */
const subject: Subject<JsonObject> = {
  name: 'placing-object',
  kinds: KINDS,
  inEveryObject: true,
  locate: ({ object, embedded, operation, group, kind }) => {
    const isCovered =
      KINDS.some((candidate) => matchesKind(candidate, group, kind)) ||
      (operation === 'DELETE' && matchesKind(NAMESPACE, group, kind));
    // An embedded object is delivered to another cluster, so it causes no loss on this hub's clusters.
    return isCovered && !embedded ? { value: object, at: Path.root } : undefined;
  },
};

function findChangedField({ object, oldObject }: Context): Path {
  const field = oldObject && FIELDS.find((path) => !jsonEqual(valueAt(object, ...path), valueAt(oldObject, ...path)));
  return Path.of(...(field ?? ['metadata', 'name']));
}

function createWriteContext({ cluster, budget, mayDiscloseNames }: Context): WriteContext {
  return { hub: cluster, summaries: new PolicySummaries(cluster, budget), budget, mayDiscloseNames };
}

function describeNamespaceLosses(context: Context): string[] {
  return describeWithdrawals(compareNamespaceDeletion(createWriteContext(context), context.meta.name));
}

/** A ManifestWork or a ManagedClusterAddOn applies to the cluster of its namespace, so this needs no state. */
function describeDirectLosses({ operation, object, oldObject, meta, user, budget }: Context): string[] {
  const isDeletion = operation === 'DELETE';
  if (!isDeletion && (!oldObject || jsonEqual(oldObject.spec, object.spec))) return [];
  // A controller's own objects change whenever it is upgraded.
  const isManaged = valueAt(object, 'metadata', 'ownerReferences', 0) !== undefined || ADD_ON_LABEL in meta.labels;
  if (matchesName(HUB_ACCOUNTS, user?.username) || (isManaged && user?.username?.startsWith('system:serviceaccount:')))
    return [];
  const before = readContents(oldObject ?? object, { budget });
  return describeDirectDeletions(
    findReportableDeletions(before, isDeletion ? undefined : readContents(object, { budget }), budget),
  );
}

/** Whether the written object's own contents may delete objects. `fleet/pruned-objects` reports what a Policy prunes. */
function mayDeleteByContents(context: Context): boolean {
  const { operation, object, oldObject } = context;
  if (operation === 'DELETE' || hasSameSpec(context)) return false;
  if (isOfKind(policies, object))
    return valueAt(object, 'spec', 'disabled') !== true && listPolicyTemplates(object).some(mayDeleteObjects);
  return oldObject !== undefined && isOfKind(replicaSets, object);
}

function describePlacementLosses(context: Context): string[] {
  const { object, oldObject, cluster, budget, user } = context;
  // With no `--old`, `check` presents every stored object as a creation. A new cluster has nothing to lose yet.
  if (context.operation === 'CREATE' && (!user || isOfKind(clusters, object))) return [];
  if (isOfKind(policies, object) && hasSameSpec(context)) return [];
  const hasOwnDeletions = mayDeleteByContents(context);
  const write = readWrite(PLACING_RESOURCES, context);
  if (!write) return [];
  const { resource, oldItem, newItem } = write;
  const isStillPlaced =
    resource === policies ? valueAt(newItem, 'disabled') === false || !oldItem : jsonEqual(oldItem, newItem);
  if (isStillPlaced && !hasOwnDeletions) return [];

  const writeContext = createWriteContext(context);
  const versions: Record<'before' | 'after', JsonObject> = { before: oldObject ?? object, after: object };
  const result = compareWrite(
    writeContext,
    write,
    hasOwnDeletions
      ? (version, isOverridden) =>
          readContents(versions[version], { budget, templating: context.templating, isOverridden })
      : undefined,
  );
  const { messages, hasUnknown } = describeDeletions(
    result,
    (policy) => hasOwnDeletions || writeContext.summaries.isKnown(policy),
  );
  const allMessages = [...describeWithdrawals(result), ...messages];
  if (hasUnknown && allMessages.length === 0) {
    // Either way the rule is reported as skipped, and not as passed. The store's own error would fail `check`.
    if (!user) throw NO_SUMMARY;
    cluster.list(templateDeletions);
  }
  return allMessages;
}

export const losses = defineRule({
  id: 'fleet/losses',
  summary: 'A write should not take a Policy, an add-on, a workload or an object from clusters unless that is meant.',
  why: 'A cluster that leaves a Placement, or whose Placement is no longer bound, at once loses all that the Placement delivered. A cluster that an enforced mustnothave reaches loses what that names.',
  subject,
  severity: 'warn',
  requiredPack: 'ocm',
  operations: ['CREATE', 'UPDATE', 'DELETE'],
  reportsLoss: true,
  reads: [...PLACING_RESOURCES, ...POLICY_SUMMARIES, scores, installedAddOns],
  check: (object, _at, context) => {
    // Such as the taint on a cluster that is unreachable. No person would read the warning.
    if (matchesName(HUB_CONTROLLERS, context.user?.username) || context.meta.deleting || object === context.oldObject)
      return [];
    const isDirect = isOfKind(WORK, object) || isOfKind(MANAGED_CLUSTER_ADD_ON, object);
    const describeLosses = isDirect
      ? describeDirectLosses
      : isOfKind(NAMESPACE, object)
        ? describeNamespaceLosses
        : describePlacementLosses;
    const effects = describeLosses(context);
    if (effects.length === 0) return [];
    const message = `this ${context.operation === 'DELETE' ? 'deletion' : 'change'} ${effects.join(', and ')}; fleetgate plan names them`;
    return [{ ...warning(findChangedField(context), message), dependsOn: DEPENDENCY_PATHS }];
  },
  examples: {
    failing: {
      oldObject: createExamplePlacement({ env: 'prod' }),
      object: createExamplePlacement({ region: 'eu' }),
      state: EXAMPLE_HUB,
    },
    passing: {
      oldObject: createExamplePlacement({ region: 'eu' }),
      object: createExamplePlacement({ env: 'prod' }),
      state: EXAMPLE_HUB,
    },
  },
});
