import { structuredPatch } from 'diff';
import { dump } from 'js-yaml';
import type { Colors } from '../core/colors.ts';
import type { JsonObject } from '../core/json.ts';
import type { Rule, Scenario } from '../core/rule.ts';
import { formatCount, escapeControlCharacters, truncateText } from '../core/text.ts';
import type { ScanFinding } from './result.ts';
import { listRuleDetails, type RuleMetadata } from './rule-metadata.ts';
import { formatFindingLine } from './text.ts';

/** Matches as many whole words as fit in 100 columns, or one longer word. */
const LINE_OF_PROSE = /\S.{0,99}(?=\s|$)|\S+/g;
const MAX_STRING_LENGTH = 200;

/** The result of running a rule on its failing example. */
export interface ExampleResult {
  readonly findings: readonly Omit<ScanFinding, 'object'>[];
  /** The object after mutation. */
  readonly object: JsonObject;
}

function* formatRuleSummary(
  { id, summary, why }: Pick<RuleMetadata, 'id' | 'summary'> & { why?: string | null | undefined },
  { bold }: Colors,
): Generator<string> {
  yield bold(id);
  yield escapeControlCharacters(summary);
  if (why) yield* ['', ...(why.match(LINE_OF_PROSE) ?? []).map(escapeControlCharacters)];
}

export function* describeRule(facts: RuleMetadata, colors: Colors): Generator<string> {
  const { bold } = colors;
  yield* formatRuleSummary(facts, colors);
  yield '';
  for (const [label, joinLines] of listRuleDetails(facts))
    yield `${bold(`${label}:`.padEnd(9))}${escapeControlCharacters(joinLines)}`;
}

export function* describeExample(
  { failing, passing }: NonNullable<Rule['examples']>,
  { findings, object }: ExampleResult,
  colors: Colors,
): Generator<string> {
  const formatSection = (title: string, lines: readonly string[]): string[] =>
    lines.length === 0 ? [] : ['', colors.bold(title), ...lines.map((line) => `  ${line}`.trimEnd())];
  const edits = failing.object ? formatDiff(toYamlLines(failing.object), toYamlLines(object), colors) : [];
  const reported = findings.map((finding) => formatFindingLine(finding, colors));

  yield* formatSection('Example:', formatScenario(failing));
  yield* formatSection('fleetgate says:', reported);
  yield* formatSection('fleetgate changes it:', edits);
  if (edits.length === 0)
    yield* formatSection('Fix:', formatDiff(formatScenario(failing), formatScenario(passing), colors));
}

/** Returns the lines of a scenario as YAML documents, each preceded by a comment that states its role. */
function formatScenario({ object, oldObject, state = [], permitted }: Scenario): string[] {
  const formatDocument = (role: string | false, content: JsonObject | undefined): string[][] =>
    content ? [[...(role ? [`# ${role}`] : []), ...toYamlLines(content)]] : [];
  const documents = [
    ...state.flatMap((stateObject) => formatDocument('In the cluster', stateObject)),
    ...formatDocument(object ? 'As stored' : 'Deleted', oldObject),
    ...formatDocument(oldObject ? 'Updated to' : state.length > 0 && 'The object', object),
  ];
  const user = permitted === undefined ? [] : [`# By a user ${permitted ? 'with' : 'without'} the permission`];
  return [...user, ...documents.flatMap((lines, index) => (index === 0 ? lines : ['---', ...lines]))];
}

function toYamlLines(object: JsonObject): string[] {
  // Round-trips through JSON, as the API server does, which removes anchors and undefined values.
  const data: unknown = JSON.parse(JSON.stringify(object, truncateLongString));
  return dump(data, { lineWidth: -1 }).trimEnd().split('\n').map(escapeControlCharacters);
}

function truncateLongString(_key: string, value: unknown): unknown {
  const isTooLong = typeof value === 'string' && value.length > MAX_STRING_LENGTH;
  return isTooLong ? `${truncateText(value, 20)} (${formatCount(value.length, 'character')})` : value;
}

function formatDiff(before: readonly string[], after: readonly string[], { red, green }: Colors): string[] {
  const joinLines = (lines: readonly string[]): string => `${lines.join('\n')}\n`;
  const colorizeLine = (line: string): string =>
    (line.startsWith('-') ? red : line.startsWith('+') ? green : String)(line);
  const { hunks } = structuredPatch('', '', joinLines(before), joinLines(after), '', '', { context: 3 });
  return hunks.flatMap(({ lines }, index) => [
    ...(index === 0 ? [] : ['  …']),
    ...lines.map((line) => colorizeLine(`${line.charAt(0)} ${line.slice(1)}`)),
  ]);
}
