import { escapeControlCharacters } from '../core/text.ts';
import { escapeCiCommands } from './ci-commands.ts';
import { formatScannedObjectName, type CheckedObject, type ScanFinding } from './result.ts';
import { formatCause, LEVELS, formatLocation, formatSkipped, type Format } from './format.ts';

/**
 * Matches the `##` of CI runner commands, markup, and the characters invalid in XML 1.0 that `escapeControlCharacters` does not
 * escape.
 */
const SPECIAL = /(?<=#)#|[<>&"\uFFFE\uFFFF\p{Cs}]/gu;
const ENTITIES: Readonly<Record<string, string>> = {
  '<': '&lt;',
  '>': '&gt;',
  '&': '&amp;',
  '"': '&quot;',
  '#': '&#35;',
};

/** Yields a JUnit report with a test case per object, per group of skips and per failure. */
export const format: Format = function* ({ checked, skipped, errors }, { strict }) {
  const isFailure = ({ severity }: ScanFinding): boolean => severity === 'deny' || (strict && severity === 'warn');
  const tests = checked.length + skipped.length + errors.length;
  const failures = checked.filter(({ findings }) => findings.some(isFailure)).length;
  const totals = `name="fleetgate" tests="${tests}" failures="${failures}" errors="${errors.length}"`;

  yield '<?xml version="1.0" encoding="UTF-8"?>';
  yield `<testsuites ${totals}>`;
  yield `  <testsuite ${totals} skipped="${skipped.length}">`;
  for (const checkedObject of checked) yield formatObjectCase(checkedObject, checkedObject.findings.find(isFailure));
  for (const skipGroup of skipped)
    yield formatTestCase('skipped', formatSkipped(skipGroup), `<skipped message="${escapeXml(skipGroup.reason)}"/>`);
  for (const { message, location } of errors) {
    yield formatTestCase(
      'incomplete',
      location ? formatLocation(location) : message,
      `<error message="${escapeXml(message)}"/>`,
    );
  }
  yield '  </testsuite>\n</testsuites>';
};

function formatObjectCase({ object, findings }: CheckedObject, failure: ScanFinding | undefined): string {
  const lines = findings.map((finding) => escapeCiCommands(escapeXml(formatFinding(finding)))).join('\n');
  const body = failure
    ? `<failure type="${escapeXml(failure.rule)}" message="${escapeXml(formatCause(failure))}">${lines}</failure>`
    : lines && `<system-out>${lines}</system-out>`;
  return formatTestCase(object.file ?? object.apiVersion, formatScannedObjectName(object), body);
}

function formatFinding(finding: ScanFinding): string {
  const { location, severity, rule } = finding;
  return `${location ? `${formatLocation(location)}: ` : ''}${LEVELS[severity]}: ${formatCause(finding)} [${rule}]`;
}

function formatTestCase(group: string, name: string, body: string): string {
  return `    <testcase classname="${escapeXml(group)}" name="${escapeXml(name)}"${body === '' ? '/>' : `>${body}</testcase>`}`;
}

function escapeXml(text: string): string {
  return escapeControlCharacters(text).replace(SPECIAL, (char) => ENTITIES[char] ?? '\uFFFD');
}
