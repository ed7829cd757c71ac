import { formatCount, escapeControlCharacters } from '../../core/text.ts';
import type { Deletion } from '../../fleet/contents/model.ts';
import { escapeCiCommands } from '../../report/ci-commands.ts';
import type { DeliveredObject, PlanItem } from './plan-item.ts';
import type { Plan } from './plan.ts';
import { PlanFormatter, type Paragraph } from './formatter.ts';

/** GitHub limits a comment to 65,536 characters. */
const MAX_COMMENT_LENGTH = 60_000;

function* formatText(plan: Plan): Generator<string> {
  const formatter = new PlanFormatter(escapeControlCharacters);
  const toLines = ({ heading, lines }: Paragraph): string[] =>
    [heading, ...lines.map((line) => `  ${line}`)].map(escapeCiCommands);
  for (const entry of plan.entries) yield* toLines(formatter.formatItem(entry, plan.cluster));
  if (plan.entries.length > 0) yield '';
  yield formatter.formatSummary(plan);
  for (const caveat of formatter.formatCaveats(plan)) yield* toLines(caveat);
}

/** Wraps `text` in a code span, so that it cannot render as a link, a mention, an image or HTML. */
function formatCodeSpan(text: string): string {
  const maxBacktickCount = (text.match(/`+/g) ?? []).reduce((max, { length }) => Math.max(max, length), 0);
  const [fence, padding] = ['`'.repeat(maxBacktickCount + 1), maxBacktickCount > 0 ? ' ' : ''];
  return `${fence}${padding}${escapeControlCharacters(text)}${padding}${fence}`;
}

function* formatMarkdown(plan: Plan): Generator<string> {
  const formatter = new PlanFormatter(formatCodeSpan);
  let remainingLength = MAX_COMMENT_LENGTH;
  /** Yields the blocks of `items` while `reservedLength` characters remain, then a count of the omitted items. */
  function* takeFittingBlocks<T>(
    items: readonly T[],
    formatBlock: (item: T) => string[],
    noun: string,
    reservedLength = 0,
  ): Generator<string> {
    for (const [index, item] of items.entries()) {
      const lines = formatBlock(item).map(escapeCiCommands);
      const size = lines.join('\n').length + 1;
      if (remainingLength - size < reservedLength) {
        yield `- and ${formatCount(items.length - index, `more ${noun}`)}; \`-o text\` lists them all`;
        return;
      }
      remainingLength -= size;
      yield* lines;
    }
  }
  yield* ['### fleetgate plan', '', `**${formatter.formatSummary(plan)}**`, ''];
  for (const { heading, lines } of formatter.formatCaveats(plan)) {
    yield* [heading, ''];
    yield* takeFittingBlocks(lines, (line) => [`- ${line}`], 'file', MAX_COMMENT_LENGTH * 0.8);
    if (lines.length > 0) yield* ['', '---', ''];
  }
  const formatBlock = (entry: PlanItem): string[] => {
    const { heading, lines } = formatter.formatItem(entry, plan.cluster);
    return [`- ${heading}`, ...lines.map((line) => `  - ${line}`)];
  };
  yield* takeFittingBlocks(plan.entries, formatBlock, 'placement');
}

const sortNames = (names: ReadonlySet<string>): string[] => [...names].sort();

function formatDeletionJson({ kind, namespace, name, cause, isCertain, dependsOn }: Deletion): object {
  return { kind, namespace, name, cause, certain: isCertain, dependsOn };
}

function toDeliveredObjectJson({
  kind,
  namespace,
  name,
  remediation,
  lost,
  gained,
  update,
  deletions = [],
}: DeliveredObject): object {
  return {
    kind,
    namespace,
    name,
    ...(remediation && {
      remediation: remediation.enforces ? 'enforce' : 'inform',
      prunes: remediation.pruning ?? 'none',
    }),
    loses: sortNames(lost.certain),
    mayLose: sortNames(lost.maybe),
    gains: sortNames(gained.certain),
    mayGain: sortNames(gained.maybe),
    update: update && {
      clusters: sortNames(update.clusters.certain),
      maybe: sortNames(update.clusters.maybe),
      deletes: deletions.flatMap((group) =>
        group.trigger === 'update' ? group.deletions.map(formatDeletionJson) : [],
      ),
    },
    deletions: deletions.map((group) => ({
      trigger: group.trigger,
      clusters: sortNames(group.clusters.certain),
      maybe: sortNames(group.clusters.maybe),
      objects: group.deletions.map(formatDeletionJson),
    })),
  };
}

function toPlanItemJson(
  { kind, namespace, name, change, before, after, deliveredObjects, rejection }: PlanItem,
  cluster: string | undefined,
): object {
  const selected = rejection ? (rejection.isCertain ? 'no' : 'maybe') : 'yes';
  return {
    kind,
    namespace,
    name,
    change,
    before: sortNames(before.certain),
    maybeBefore: sortNames(before.maybe),
    after: sortNames(after.certain),
    maybe: sortNames(after.maybe),
    note: after.note,
    carries: deliveredObjects.map(toDeliveredObjectJson),
    cluster: cluster === undefined ? undefined : { name: cluster, selected, reason: rejection?.getReason() },
  };
}

/** Yields `plan` as JSON, with one line per placement. */
function* formatJson(plan: Plan): Generator<string> {
  const { entries, placements, changed, losing, gaining, updating, filesOnly, incomplete, faults, cluster } = plan;
  const serializeLine = (value: object): string => escapeCiCommands(escapeControlCharacters(JSON.stringify(value)));
  const summary = {
    placements,
    changed,
    losing: losing.minCount,
    losingAtMost: losing.maxCount,
    gaining: gaining.minCount,
    gainingAtMost: gaining.maxCount,
    updating: updating.minCount,
    updatingAtMost: updating.maxCount,
    filesOnly,
    incomplete,
    faults,
  };
  yield '{"placements": [';
  for (const [index, entry] of entries.entries())
    yield `  ${serializeLine(toPlanItemJson(entry, cluster))}${index < entries.length - 1 ? ',' : ''}`;
  yield `], "summary": ${serializeLine(summary)}}`;
}

export const FORMATS = { text: formatText, markdown: formatMarkdown, json: formatJson };
