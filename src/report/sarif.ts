import { isAbsolute, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { escapeControlCharacters } from '../core/text.ts';
import { formatScannedObjectName, type ScanFinding } from './result.ts';
import type { Location } from '../core/location.ts';
import { SYNTAX_RULE } from '../core/source-facts.ts';
import { formatCause, LEVELS, formatSkipped, type Format, type RuleDescription } from './format.ts';
import { formatJsonItems, toJsonLine } from './json-lines.ts';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';

export const format: Format = function* ({ findings, skipped, errors }, { rules, version }) {
  // GitHub rejects an entire run that is marked unsuccessful, so an unparsable document is reported as a result.
  const documents = errors.flatMap(({ message, location }) => (location ? createSyntaxResult(message, location) : []));
  const failures = errors.filter(({ location }) => !location);
  const described = new Map<string, RuleDescription>([SYNTAX_RULE, ...rules].map((rule) => [rule.id, rule]));
  const ids = new Set([...(documents.length > 0 ? [SYNTAX_RULE.id] : []), ...findings.map(({ rule }) => rule)]);
  const descriptors = [...ids].map((id) => createRuleDescriptor(described.get(id) ?? { id, summary: id }));
  const driver = { name: 'fleetgate', version, rules: descriptors };
  const notifications = [
    ...failures.map(({ message }) => ({ level: 'error', message: createMessage(message) })),
    ...skipped.map((skipGroup) => ({
      level: 'note',
      message: createMessage(`Skipped ${formatSkipped(skipGroup)}: ${skipGroup.reason}`),
    })),
  ];
  const invocation = { executionSuccessful: failures.length === 0, toolExecutionNotifications: notifications };

  yield `{"$schema": "${SCHEMA}", "version": "2.1.0", "runs": [{`;
  yield `  "tool": ${toJsonLine({ driver })},`;
  yield `  "invocations": [${toJsonLine(invocation)}],`;
  yield '  "columnKind": "utf16CodeUnits",\n  "results": [';
  yield* formatJsonItems<ScanFinding | object>([...documents, ...findings], (item) =>
    'rule' in item ? createFindingResult(item) : item,
  );
  yield '  ]\n}]}';
};

function createRuleDescriptor({ id, summary, why = summary, severity = 'deny' }: RuleDescription): object {
  return {
    id,
    shortDescription: { text: summary },
    fullDescription: { text: why },
    help: { text: id.startsWith('check/') ? why : `${why} For an example, run: fleetgate explain ${id}` },
    defaultConfiguration: { level: LEVELS[severity] },
  };
}

function createSyntaxResult(message: string, location: Location): object {
  const locations = [{ physicalLocation: createPhysicalLocation(location) }];
  return { ruleId: SYNTAX_RULE.id, level: 'error', message: createMessage(message), locations };
}

function createFindingResult(finding: ScanFinding): object {
  const { rule, severity, object, location } = finding;
  const name = formatScannedObjectName(object);
  return {
    ruleId: rule,
    level: severity === 'audit' ? 'note' : LEVELS[severity],
    message: createMessage(`${name}: ${formatCause(finding)}`),
    locations: [
      {
        physicalLocation: location && createPhysicalLocation(location),
        logicalLocations: [{ name: object.name, fullyQualifiedName: name, kind: 'resource' }],
      },
    ],
  };
}

/**
 * Returns `text` as a SARIF message, in which `[text](target)` would be a link and `{0}` a placeholder unless escaped.
 */
function createMessage(text: string): object {
  return {
    text: escapeControlCharacters(text)
      .replaceAll('](', '\\](')
      .replace(/\{\d+\}/g, '{$&}'),
  };
}

function createPhysicalLocation({ file, line, column, width }: Location): object {
  const region = { startLine: line, startColumn: column, endColumn: width ? column + width : undefined };
  return { artifactLocation: { uri: toFileUri(file) }, region };
}

function toFileUri(file: string): string {
  const encodeSegment = (segment: string): string => encodeURIComponent(Buffer.from(segment).toString());
  // A file URL may keep `[`, `]`, `|` and `^`, which a URI may not.
  if (isAbsolute(file)) return pathToFileURL(file).href.replace(/[[\]|^]/g, encodeSegment);
  return file.split(sep).map(encodeSegment).join('/');
}
