// Formats a plan as sentences, for both text and Markdown output.
import { formatNumber, formatCount } from '../../core/text.ts';
import type { Remediation } from '../../fleet/effects.ts';
import type { Named } from '../../fleet/hub.ts';
import { maySelect, listSelectedNames, isSameSelection, toUncertain, type Selection } from '../../fleet/selection.ts';
import { formatDeletions } from './deletion-text.ts';
import type { DeliveredObject, DeletionGroup, PlanItem, FileNote } from './plan-item.ts';
import type { Plan } from './plan.ts';

/** Escapes untrusted `text` from files or from the hub for display. */
export type Escape = (text: string) => string;

export interface Paragraph {
  readonly heading: string;
  readonly lines: readonly string[];
}

const MAX_NAME_COUNT = 3;
const MAX_LINE_COUNT = 10;

/** By kind: the display name, the verb for removal from a cluster, and the verb for delivery to one. */
const KIND_TERMS = new Map([
  ['Policy', ['Policy', 'withdraw', 'apply']],
  ['ManifestWorkReplicaSet', ['ManifestWorkReplicaSet', 'remove', 'deploy']],
  ['ClusterManagementAddOn', ['add-on', 'uninstall', 'install']],
  ['ApplicationSet', ['ApplicationSet', 'remove', 'deploy']],
  ['Subscription', ['Subscription', 'remove', 'deploy']],
  ['GitOpsCluster', ['GitOpsCluster', 'disconnect', 'connect']],
]);
const PRUNING_SUFFIXES = { all: '; prunes every object that it names', created: '; prunes what it created' };

const CAVEATS = {
  filesOnly:
    'Planned from the files alone, so only the clusters in them count. Give --state or --kubeconfig to plan against the hub.',
  deletions: 'Give --old to see what is deleted: without it, a file that is gone goes unnoticed.',
  'deletions-and-edits':
    'Give --old to see what is deleted, and what is edited inside a Policy: a snapshot does not save its contents.',
  incomplete: 'This plan is incomplete, because these could not be evaluated:',
  faults:
    'The hub may reject these files. The plan shows what happens if it accepts them, without their unknown fields:',
};

const formatObjectName = ({ namespace, name }: Named): string => (namespace === '' ? name : `${namespace}/${name}`);

function formatCountRange({ minCount, maxCount }: Selection): string {
  return minCount === maxCount
    ? formatNumber(minCount)
    : minCount === 0
      ? `up to ${formatNumber(maxCount)}`
      : `${formatNumber(minCount)} to ${formatNumber(maxCount)}`;
}

function formatClusterCount(selection: Selection): string {
  return `${formatCountRange(selection)} ${selection.maxCount === 1 ? 'cluster' : 'clusters'}`;
}

/** @param oldRemediation The value before the change, if it may differ from `remediation`. */
function formatRemediation(remediation: Remediation | undefined, oldRemediation = remediation): string {
  if (!remediation) return '';
  const { enforces, pruning } = remediation;
  const before = oldRemediation?.enforces === enforces ? '' : enforces ? 'inform -> ' : 'enforce -> ';
  return ` (${before}${enforces ? `enforce${pruning ? PRUNING_SUFFIXES[pruning] : ''}` : 'inform'})`;
}

export class PlanFormatter {
  readonly #escape: Escape;

  constructor(escape: Escape) {
    this.#escape = escape;
  }

  formatItem(entry: PlanItem, cluster: string | undefined): Paragraph {
    const title = `${this.#escape(entry.kind)} ${this.#escape(formatObjectName(entry))}`;
    const { change, before, after, lost, gained, deliveredObjects } = entry;
    if (entry.isDirect) return this.#formatDirectItem(title, entry);
    if (cluster !== undefined) return this.#formatClusterResult(title, entry, cluster);
    const parts = [
      this.#formatNames(`-${formatNumber(lost.certain.size)}`, lost.certain),
      this.#formatNames(`+${formatNumber(gained.certain.size)}`, gained.certain),
      this.#formatNames(`${formatNumber(after.maybe.size)} maybe`, after.maybe),
    ].filter((part) => part !== '');
    const from = change === 'unchanged' ? '' : `${formatCountRange(before)} -> `;
    const status = change === 'changed' ? '' : `, ${change}`;
    const heading = `${title}: ${from}${formatClusterCount(after)}${status}${parts.length > 0 ? ` (${parts.join('; ')})` : ''}`;
    const isStale =
      change === 'unchanged' && after.maybe.size + before.maybe.size === 0 && !isSameSelection(before, after);
    const lines = [
      ...(after.note === undefined ? [] : [this.#escape(after.note)]),
      ...(isStale ? [`the hub's decisions differ: they have ${formatClusterCount(before)}`] : []),
      ...summarizeObjects(
        deliveredObjects.filter((delivered) => delivered.lost.maxCount > 0),
        (delivered) => this.#formatLossOrGain(delivered, 'lost', entry),
        'removal',
      ),
      ...summarizeObjects(
        deliveredObjects.filter((delivered) => delivered.update),
        (delivered) => this.#formatUpdate(delivered),
        'update',
      ),
      ...summarizeObjects(
        deliveredObjects.filter((delivered) => delivered.gained.maxCount > 0),
        (delivered) => [
          this.#formatLossOrGain(delivered, 'gained', entry),
          ...this.#formatGroups(delivered, 'arrival', delivered.gained),
        ],
        'addition',
      ),
      ...summarizeObjects(
        change === 'unchanged' ? deliveredObjects : [],
        (delivered) => `delivers ${this.#formatObject(delivered)}`,
        'object',
      ),
    ];
    return { heading, lines };
  }

  /** Returns one paragraph for each limitation of the plan. */
  formatCaveats({ filesOnly, unseen, incomplete, faults }: Plan): Paragraph[] {
    const formatNotes = (heading: string, notes: readonly FileNote[]): Paragraph[] =>
      notes.length === 0
        ? []
        : [{ heading, lines: notes.map(({ file, reason }) => `${this.#escape(file)}: ${this.#escape(reason)}`) }];
    return [
      ...(filesOnly ? [{ heading: CAVEATS.filesOnly, lines: [] }] : []),
      ...(unseen ? [{ heading: CAVEATS[unseen], lines: [] }] : []),
      ...formatNotes(CAVEATS.incomplete, incomplete),
      ...formatNotes(CAVEATS.faults, faults),
    ];
  }

  formatSummary({ placements, changed, directCount, losing, gaining, updating, incomplete }: Plan): string {
    const placementCount = placements - directCount;
    const prefix = incomplete.length > 0 ? 'Incomplete plan. In the part that was evaluated, ' : '';
    if (changed === 0) {
      const verbs = placementCount === 1 ? 'selects or delivers' : 'select or deliver';
      return `${prefix ? `${prefix}nothing changes in` : 'No change to'} what ${formatCount(placementCount, 'placement')} ${verbs}.`;
    }
    const formatAffected = (selection: Selection, verb: string): string => {
      if (selection.maxCount === 0) return `no cluster ${verb}s anything`;
      if (selection.minCount === 0) return `${formatCount(selection.maxCount, 'cluster')} may ${verb} something`;
      return `${formatClusterCount(selection)} ${verb}${selection.maxCount === 1 ? 's' : ''} something`;
    };
    const subjects = `${formatNumber(changed - directCount)} of ${formatCount(placementCount, 'placement')}${directCount > 0 ? ` and ${formatCount(directCount, 'other object')}` : ''}`;
    const updates = updating.maxCount === 0 ? '' : ` Something is updated on ${formatClusterCount(updating)}.`;
    return `${prefix}${subjects} changed: ${formatAffected(losing, 'lose')}, and ${formatAffected(gaining, 'gain')}.${updates}`;
  }

  #formatDirectItem(title: string, { change, before, after, deliveredObjects }: PlanItem): Paragraph {
    const cluster = this.#escape(listSelectedNames(before.maxCount > 0 ? before : after).join());
    const lines = deliveredObjects.flatMap(({ deletions = [] }) =>
      deletions.flatMap((group) => formatDeletions(group.deletions, this.#escape)),
    );
    return {
      heading: `${title}: ${change}, for cluster ${cluster}`,
      lines: change === 'deleted' && lines.length === 0 ? ['deletes nothing there'] : lines,
    };
  }

  #formatClusterResult(title: string, { before, rejection, deliveredObjects }: PlanItem, cluster: string): Paragraph {
    const name = this.#escape(cluster);
    const wasSelected = before.certain.has(cluster);
    const result = rejection
      ? `${rejection.isCertain ? (wasSelected ? 'drops' : 'leaves out') : 'may select'} ${name}: ${this.#escape(rejection.getReason())}`
      : `${maySelect(before, cluster) ? 'selects' : 'gains'} ${name}`;
    const getVerb = ({ lost, excluded, update }: DeliveredObject): string => {
      if (lost.certain.has(cluster)) return 'withdraws';
      if (excluded?.includes(cluster)) return 'by the exclusions of its PolicySet, withholds';
      return update?.clusters.certain.has(cluster) ? 'updates' : 'delivers';
    };
    return {
      heading: `${title} ${result}`,
      lines: deliveredObjects.map((delivered) => `${getVerb(delivered)} ${this.#formatObject(delivered)}`),
    };
  }

  #formatUpdate(delivered: DeliveredObject): string[] {
    if (!delivered.update) return [];
    const { clusters, remediation } = delivered.update;
    const description =
      this.#formatObject({ ...delivered, remediation: undefined }) +
      formatRemediation(remediation?.after, remediation?.before);
    return [
      `${clusters.minCount === 0 ? 'may affect' : 'updates'} ${description} on ${this.#formatClusters(clusters)}`,
      ...this.#formatGroups(delivered, 'update', clusters),
    ];
  }

  /** A group's clusters are given only where they differ from `lineClusters`, those of the line above. */
  #formatGroups(
    { deletions = [] }: DeliveredObject,
    trigger: DeletionGroup['trigger'],
    lineClusters: Selection,
  ): string[] {
    const groups = deletions.filter((group) => group.trigger === trigger);
    return [...Map.groupBy(groups, ({ clusters }) => clusters)].flatMap(([clusters, sameGroups]) => {
      const isSame = isSameSelection(toUncertain(clusters), toUncertain(lineClusters));
      const lines = formatDeletions(
        sameGroups.flatMap((group) => group.deletions),
        this.#escape,
      );
      return lines.map((line) => `that ${line}${isSame ? '' : `, on ${this.#formatClusters(clusters)}`}`);
    });
  }

  #formatObject(delivered: DeliveredObject): string {
    const noun = KIND_TERMS.get(delivered.kind)?.[0] ?? this.#escape(delivered.kind);
    const contents = delivered.kind === 'Namespace' && delivered.lost.maxCount > 0 ? ' (with all that is in it)' : '';
    return `${noun} ${this.#escape(formatObjectName(delivered))}${formatRemediation(delivered.remediation)}${contents}`;
  }

  /** Formats the loss or gain of `delivered`. Lists the clusters only if they differ from those of `entry`. */
  #formatLossOrGain(delivered: DeliveredObject, direction: 'lost' | 'gained', entry: PlanItem): string {
    const clusters = delivered[direction];
    const [, removalVerb = 'delete', deliveryVerb = 'create'] = KIND_TERMS.get(delivered.kind) ?? [];
    const verb = direction === 'lost' ? removalVerb : deliveryVerb;
    const conjugatedVerb = clusters.minCount === 0 ? `may ${verb}` : `${verb}s`.replace('applys', 'applies');
    const where = isSameSelection(clusters, entry[direction])
      ? ''
      : ` ${direction === 'lost' ? 'from' : 'on'} ${this.#formatClusters(clusters)}`;
    return `${conjugatedVerb} ${this.#formatObject(delivered)}${where}`;
  }

  /** Returns the size of `clusters`, with the names if all are certain. */
  #formatClusters(clusters: Selection): string {
    return formatClusterCount(clusters) + (clusters.maybe.size > 0 ? '' : this.#formatNames('', clusters.certain));
  }

  #formatNames(label: string, names: ReadonlySet<string>): string {
    if (names.size === 0) return '';
    const first = [...names].sort().slice(0, MAX_NAME_COUNT).map(this.#escape).join(', ');
    return `${label}: ${first}${names.size > MAX_NAME_COUNT ? ` and ${formatNumber(names.size - MAX_NAME_COUNT)} more` : ''}`;
  }
}

/**
 * Formats at most `MAX_LINE_COUNT` of `objects` and counts the rest. Those that delete come first, then enforced ones,
 * so that they are not truncated.
 */
function summarizeObjects(
  objects: readonly DeliveredObject[],
  formatLine: (delivered: DeliveredObject) => string | string[],
  noun: string,
): string[] {
  const getPriority = ({ remediation, deletions = [] }: DeliveredObject): number =>
    deletions.some(({ trigger }) => trigger !== 'withdrawal')
      ? 3
      : remediation?.pruning
        ? 2
        : remediation?.enforces === false
          ? 0
          : 1;
  const lines = objects
    .toSorted((a, b) => getPriority(b) - getPriority(a))
    .slice(0, MAX_LINE_COUNT)
    .flatMap(formatLine);
  return objects.length > MAX_LINE_COUNT
    ? [...lines, `and ${formatCount(objects.length - MAX_LINE_COUNT, `more ${noun}`)}`]
    : lines;
}
