import { Budget, COMMAND_LIMITS } from '../../core/budget.ts';
import type { Resource } from '../../core/cluster.ts';
import { UserError } from '../../core/errors.ts';
import { didYouMean, formatNumber, formatCount, quote } from '../../core/text.ts';
import { FEDERATIONS } from '../../fleet/federation.ts';
import { formatRefKey } from '../../fleet/fleet.ts';
import { clusters } from '../../fleet/resources.ts';
import { maySelect, toUncertain, uniteSelections, type Selection } from '../../fleet/selection.ts';
import { applyFiles } from './apply.ts';
import type { PlanItem, FileNote } from './plan-item.ts';
import { planFederatedObjects, type HubState } from './federated.ts';
import type { HubSource } from './hub-source.ts';
import { createHub, type HubObjects } from './objects.ts';
import { planOcmClusters } from './ocm.ts';
import { findOtherChanges } from './other-changes.ts';
import { NO_FILES, type PlannedFiles } from './read-files.ts';

export interface PlanRequest {
  /** Undefined to plan from the files alone. */
  readonly hub: HubSource | undefined;
  /** Undefined without `--old`. */
  readonly old: PlannedFiles | undefined;
  readonly files: PlannedFiles;
  readonly faults: readonly FileNote[];
  readonly all?: boolean | undefined;
  readonly cluster?: string | undefined;
}

export interface Plan {
  /** Sorted by the number of clusters with a loss, in descending order. */
  readonly entries: readonly PlanItem[];
  readonly placements: number;
  readonly changed: number;
  /** How many of `placements` and of `changed` are objects that apply to one cluster. */
  readonly directCount: number;
  /** The clusters with a loss, a gain and an update, respectively. */
  readonly losing: Selection;
  readonly gaining: Selection;
  readonly updating: Selection;
  readonly filesOnly: boolean;
  /** Whether the hub or the files contain any cluster. */
  readonly hasClusters: boolean;
  /** The changes that cannot be detected because files were given without `--old`. */
  readonly unseen: 'deletions' | 'deletions-and-edits' | undefined;
  readonly cluster: string | undefined;
  /** The files that could not be evaluated. */
  readonly incomplete: readonly FileNote[];
  /** The violations for which the hub may reject a file. */
  readonly faults: readonly FileNote[];
}

const OVER_BUDGET: FileNote = {
  file: '(hub)',
  reason: 'its selectors or templates exceed the budget of time and memory',
};

export async function createPlan(request: PlanRequest): Promise<Plan> {
  const { hub, old = NO_FILES, files, faults, all, cluster } = request;
  const filesOnly = hub === undefined;
  const createState = (objects: HubObjects): HubState => ({ objects, hub: createHub(objects) });
  const before = createState(hub?.objects ?? old.objects);
  const { objects, deletedNamespaces } = applyFiles(hub?.objects, old, files);
  const after = files.objects.size + old.objects.size === 0 ? before : createState(objects);

  const isOcmCluster = cluster === undefined || listClusterNames([before, after], [clusters]).has(cluster);
  const members = FEDERATIONS.map((federation) => federation.members);
  const isKubeFedCluster = cluster === undefined || listClusterNames([before, after], members).has(cluster);
  const known = listClusterNames([before, after], [clusters, ...members]);
  if (!isOcmCluster && !isKubeFedCluster) {
    const hint = filesOnly ? '; give --state or --kubeconfig' : '';
    throw new UserError(`--cluster: there is no cluster ${quote(cluster)}${didYouMean(cluster, known)}${hint}`);
  }
  const budget = new Budget(COMMAND_LIMITS);
  const others = await findOtherChanges({ hub, old: request.old, files, deletedNamespaces });
  const ocm = planOcmClusters({ hub, old, files, before, after, others, deletedNamespaces, cluster, budget });
  const federated = planFederatedObjects(before, after, cluster);
  const entries = [...ocm.entries, ...federated];
  const changed = entries.filter(({ change }) => change !== 'unchanged');
  const listClusterItems = (name: string): PlanItem[] => [
    ...(isOcmCluster
      ? ocm.entries.filter((entry) => !entry.isDirect || maySelect(entry.before, name) || maySelect(entry.after, name))
      : []),
    ...(isKubeFedCluster ? federated : []),
  ];
  const uniteChanged = (select: (entry: PlanItem) => Selection[]): Selection =>
    uniteSelections([...new Set(changed.flatMap(select))]);
  const newTexts = new Set(files.unread.map(({ source }) => source.text));
  const unread = [...files.unread, ...old.unread.filter(({ source }) => !newTexts.has(source.text))];
  const hasFiles = files.objects.size + files.otherObjects.size > 0;
  return {
    entries: sortRemovalsFirst(cluster === undefined ? (all ? entries : changed) : listClusterItems(cluster)),
    placements: entries.length,
    changed: changed.length,
    directCount: entries.filter(({ isDirect }) => isDirect).length,
    losing: uniteLosses(changed.flatMap(listLosses)),
    gaining: uniteChanged((entry) =>
      (entry.deliveredObjects.length > 0 ? entry.deliveredObjects : [entry]).map(({ gained }) => gained),
    ),
    updating: uniteChanged(({ deliveredObjects }) => deliveredObjects.flatMap(({ update }) => update?.clusters ?? [])),
    filesOnly,
    hasClusters: known.size > 0,
    unseen: request.old || !hasFiles || !hub ? undefined : hub.isSnapshot ? 'deletions-and-edits' : 'deletions',
    faults,
    cluster,
    incomplete: [
      ...unread.map(({ source, reason }) => ({ file: source.file, reason })),
      ...others.incomplete,
      ...ocm.incomplete,
      ...(budget.exceededCount > 0 ? [OVER_BUDGET] : []),
    ],
  };
}

/** Returns why `plan` fails `--max-loss`, or undefined if it passes. */
export function getMaxLossError(
  { losing: { minCount, maxCount }, incomplete, filesOnly, hasClusters }: Plan,
  maxLoss: number,
): string | undefined {
  if (filesOnly && !hasClusters)
    return 'the files contain no cluster, so --max-loss has nothing to count; give --state or --kubeconfig';
  const verb = minCount === maxCount ? 'would' : 'may';
  if (maxCount > maxLoss)
    return `${formatCount(maxCount, 'cluster')} ${verb} lose something, and --max-loss is ${formatNumber(maxLoss)}`;
  const fileCount = new Set(incomplete.map(({ file }) => file)).size;
  return fileCount > 0
    ? `--max-loss failed: the plan is incomplete, as ${formatCount(fileCount, 'file')} could not be evaluated`
    : undefined;
}

function listClusterNames(states: readonly HubState[], resources: readonly Resource[]): Set<string> {
  return new Set(
    states.flatMap(({ hub }) => resources.flatMap((resource) => hub.list(resource).map(({ name }) => name))),
  );
}

interface Loss {
  readonly clusters: Selection;
  readonly isCertain: boolean;
}

/** Returns the losses of a plan item: each withdrawal, even one that deletes no object, and each deletion. */
function listLosses({ deliveredObjects, lost }: PlanItem): Loss[] {
  // A Placement with no known deliveries may have another consumer, such as an ApplicationSet.
  if (deliveredObjects.length === 0) return [{ clusters: lost, isCertain: true }];
  return deliveredObjects.flatMap((delivered) => [
    { clusters: delivered.lost, isCertain: true },
    ...(delivered.deletions ?? []).map((group) => ({
      clusters: group.clusters,
      isCertain: group.deletions.some(({ isCertain }) => isCertain),
    })),
  ]);
}

function uniteLosses(losses: readonly Loss[]): Selection {
  const uniteBy = (isCertain: boolean): Selection =>
    uniteSelections([...new Set(losses.flatMap((loss) => (loss.isCertain === isCertain ? loss.clusters : [])))]);
  return uniteSelections([uniteBy(true), toUncertain(uniteBy(false))]);
}

function sortRemovalsFirst(entries: readonly PlanItem[]): PlanItem[] {
  const ranked = entries.map((entry) => {
    const losses = listLosses(entry);
    return {
      entry,
      key: formatRefKey(entry),
      certain: losses.reduce((max, loss) => Math.max(max, loss.isCertain ? loss.clusters.minCount : 0), 0),
      possible: losses.reduce((max, loss) => Math.max(max, loss.clusters.maxCount), entry.lost.maxCount),
      unchanged: Number(entry.change === 'unchanged'),
    };
  });
  return ranked
    .sort(
      (a, b) =>
        b.certain - a.certain || b.possible - a.possible || a.unchanged - b.unchanged || (a.key < b.key ? -1 : 1),
    )
    .map(({ entry }) => entry);
}
