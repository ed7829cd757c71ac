import { escapeControlCharacters } from '../core/text.ts';
import { escapeInlineCiCommands } from './ci-commands.ts';
import { formatScannedObjectName } from './result.ts';
import type { Location } from '../core/location.ts';
import { formatCause, LEVELS, formatLocation, formatSkipped, formatScanSummary, type Format } from './format.ts';

/** Workflow commands, which GitHub Actions turns into annotations. */
export const format: Format = function* (result) {
  // GitHub shows only the first few annotations of each level, so read errors come first.
  for (const { message, location } of result.errors) yield formatCommand('error', 'fleetgate', message, location);
  for (const finding of result.findings) {
    const { severity, rule, object, location } = finding;
    yield formatCommand(
      severity === 'audit' ? 'notice' : LEVELS[severity],
      rule,
      `${formatScannedObjectName(object)}: ${formatCause(finding)} [${rule}]`,
      location,
    );
  }
  for (const skipped of result.skipped)
    yield formatCommand('notice', 'fleetgate', `Skipped ${formatSkipped(skipped)}: ${skipped.reason}`);
  yield formatScanSummary(result);
};

function formatCommand(level: string, title: string, message: string, location?: Location): string {
  const locationProperties = location
    ? `file=${escapeProperty(location.file)},line=${location.line},col=${location.column},`
    : '';
  // The job's log shows only the message.
  const text = location ? `${formatLocation(location)}: ${message}` : message;
  return escapeInlineCiCommands(
    `::${level} ${locationProperties}title=${escapeProperty(title)}::${escapeControlCharacters(text).replaceAll('%', '%25')}`,
  );
}

function escapeProperty(text: string): string {
  return escapeControlCharacters(text).replace(/[%:,]/g, encodeURIComponent);
}
