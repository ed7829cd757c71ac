// Formats deletions as predicates, such as "deletes Namespace shop, which the Policy no longer names".
import { formatCount, truncateText } from '../../core/text.ts';
import type { Deletion } from '../../fleet/contents/model.ts';

const MAX_LINE_COUNT = 3;

const CAUSES: Record<Deletion['cause'], string> = {
  pruned: ', which the Policy no longer names',
  'pruned-if-created': ', which the Policy no longer names, wherever the Policy created it',
  mustnothave: ', which is under mustnothave, wherever it matches',
  recreated: ', in order to update it, as recreateOption allows',
  removed: '',
  destroyed: ', with its machines and volumes',
};
const UNCERTAINTY_REASONS: Record<NonNullable<Deletion['dependsOn']>, string> = {
  dependency: ', while a dependency of its template is unmet',
  'hub-template': ', since a hub template reads a changed label or object',
  snapshot: ': the snapshot lacks what decides that; give its file with --old, a newer snapshot, or --kubeconfig',
};

/** Returns one line for each of the first deletions, certain ones first, and a count of the rest. */
export function formatDeletions(deletions: readonly Deletion[], escape: (text: string) => string): string[] {
  const sorted = deletions.toSorted((first, second) => Number(second.isCertain) - Number(first.isCertain));
  const lines = [...new Set(sorted.map((deletion) => formatDeletion(deletion, escape)))];
  if (lines.length <= MAX_LINE_COUNT) return lines;
  const verb = sorted.at(-1)?.isCertain ? 'deletes' : 'may delete';
  return [...lines.slice(0, MAX_LINE_COUNT), `${verb} ${formatCount(lines.length - MAX_LINE_COUNT, 'more object')}`];
}

function formatDeletion(deletion: Deletion, escape: (text: string) => string): string {
  const { kind, namespace, name, cause, isCertain, isUnlisted, dependsOn, object } = deletion;
  if (kind === 'ManagedCluster' && cause === 'removed' && deletion.set.kind === kind)
    return 'detaches the cluster from the hub';
  const verb =
    isCertain || (cause === 'mustnothave' && object.condition === undefined && !dependsOn) ? 'deletes' : 'may delete';
  const path = escape(truncateText([namespace, name].filter(Boolean).join('/')));
  const subject = isUnlisted
    ? `objects of ${escape(kind)} ${path}`
    : name === ''
      ? `${escape(kind)} objects${namespace === '' ? '' : ` in ${path}`}`
      : `${escape(kind)} ${path}`;
  if (dependsOn === 'dependency' && cause === 'mustnothave')
    return `${verb} ${subject} under mustnothave, if its template was waiting for a dependency`;
  if (dependsOn) return `${verb} ${subject}${UNCERTAINTY_REASONS[dependsOn]}`;
  if (isUnlisted)
    return `${verb} ${subject}${cause === 'mustnothave' ? ' under mustnothave' : ''}, which cannot be listed here`;
  return `${verb} ${subject}${isCertain ? CAUSES[cause] : CAUSES[cause].replace('no longer names', 'may no longer name')}`;
}
