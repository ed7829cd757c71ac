import { createColors, type Colors } from '../core/colors.ts';
import { escapeControlCharacters } from '../core/text.ts';
import { formatScannedObjectName, type ScanFinding, type ScanResult, type Skipped } from './result.ts';
import { escapeCiCommands } from './ci-commands.ts';
import { formatExcerpt } from './excerpt.ts';
import { formatCause, LEVELS, formatLocation, formatSkipped, formatScanSummary, type Format } from './format.ts';

const SEVERITY_COLORS = { deny: 'red', warn: 'yellow', audit: 'cyan' } as const;

export const format: Format = function* (result, { color }) {
  for (const line of formatReportLines(result, createColors(color))) yield escapeCiCommands(line);
};

function* formatReportLines(result: ScanResult, colors: Colors): Generator<string> {
  for (const { object, findings } of result.checked) {
    if (findings.length === 0) continue;
    const name = escapeControlCharacters(formatScannedObjectName(object));
    const unlocatedFindings = findings.filter(({ location }) => !location);
    if (unlocatedFindings.length > 0) {
      yield colors.bold(object.file === undefined ? name : `${escapeControlCharacters(object.file)}: ${name}`);
      for (const finding of unlocatedFindings) yield `  ${formatFindingLine(finding, colors)}`;
      yield '';
    }
    for (const finding of findings) {
      const { location, severity } = finding;
      if (!location) continue;
      yield `${colors.bold(`${escapeControlCharacters(formatLocation(location))}:`)} ${formatFindingLine(finding, colors)}`;
      yield colors.dim(`  in ${name}`);
      yield* formatExcerpt(location, colors.dim, colors[SEVERITY_COLORS[severity]]);
      yield '';
    }
  }
  yield* formatSkippedLines(result.skipped, colors);
  yield colors.bold(formatScanSummary(result));
}

export function formatFindingLine(finding: Omit<ScanFinding, 'object'>, colors: Colors): string {
  const { severity, rule } = finding;
  const level = colors.bold(colors[SEVERITY_COLORS[severity]](`${LEVELS[severity]}:`));
  return `${level} ${escapeControlCharacters(formatCause(finding))} ${colors.dim(`[${rule}]`)}`;
}

function* formatSkippedLines(skipped: readonly Skipped[], colors: Colors): Generator<string> {
  for (const [reason, group] of Map.groupBy(skipped, (skipGroup) => skipGroup.reason)) {
    yield `${colors.bold(colors.cyan('skipped:'))} ${escapeControlCharacters(reason)}`;
    for (const skipGroup of group) yield `  ${escapeControlCharacters(formatSkipped(skipGroup))}`;
    yield '';
  }
}
