import { createRequire } from 'node:module';
import { stripVTControlCharacters } from 'node:util';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';
import * as fc from 'fast-check';
import { SaxesParser } from 'saxes';
import { describe, expect, test } from 'vitest';
import { formatExcerpt } from '../../../src/report/excerpt.ts';
import { format as github } from '../../../src/report/github.ts';
import { format as json } from '../../../src/report/json.ts';
import { format as junit } from '../../../src/report/junit.ts';
import { format as sarif } from '../../../src/report/sarif.ts';
import { format as text } from '../../../src/report/text.ts';
import { ResultCollector } from '../../../src/report/result-collector.ts';
import {
  createRuleFinding,
  SAMPLE_LOCATION,
  renderReport,
  createSampleResult,
  createResultWithText,
  createScannedObject,
} from './fixtures.ts';

const SPECIAL_STRINGS = [
  ...['\u001b[2J', '\u009b', '\u202e', '\u2028', '\r', '\n', '\t', '\0', '\ud800', '\uffff', '😀'],
  ...['##[error]', '##vso[task.complete]', '#', '[', '--- ', '\u00a0'],
  ...['::error::', '%0A', ',', ':', '<a>', ']]>', '&', '"', '\\', '/', '#', '?', ' ', '[x](y)', '{0}', '|^`', 'name'],
];
const emptyResult = new ResultCollector().getResult();

async function assertForSpecialText(check: (text: string) => void) {
  const texts = fc
    .array(fc.constantFrom(...SPECIAL_STRINGS), { minLength: 1, maxLength: 6 })
    .map((parts) => parts.join(''));
  await fc.assert(
    fc.property(texts, (specialText) => void check(specialText)),
    { seed: 5, numRuns: 300 },
  );
}

test.each(Object.entries({ text, json, sarif, junit, github }))(
  '%s escapes line breaks and terminal control characters',
  async (_, format) => {
    const lines = renderReport(format, createResultWithText('plain')).split('\n').length;
    await assertForSpecialText((specialText) => {
      const output = renderReport(format, createResultWithText(specialText));
      expect(output.split('\n')).toHaveLength(lines);
      expect(output.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}\p{Zl}]/u);
    });
  },
);

test.each(Object.entries({ text, json, sarif, junit, github }))(
  '%s escapes CI runner commands',
  async (name, format) => {
    const findCommands = (user: string) =>
      renderReport(format, createResultWithText(user))
        .split('\n')
        .filter((line) => /^\s*(::|--- )|##\w*\[/.test(line))
        .map((line) => /^::\w+ /.test(line) && !/##\w*\[/.test(line));
    const expectedCommands = findCommands('plain');
    expect(expectedCommands).toEqual(name === 'github' ? Array(6).fill(true) : []);
    expect(findCommands('::error::x.json')).toEqual(expectedCommands);
    await assertForSpecialText((specialText) => expect(findCommands(specialText)).toEqual(expectedCommands));
  },
);

test.each([
  [text, 'audit: spec.size: big (would be denied in deny mode) [acme/size]'],
  [json, '"severity":"audit","wouldRefuse":true'],
  [sarif, '"level":"note","message":{"text":"Widget shop/a: spec.size: big (would be denied in deny mode)"}'],
  [junit, '<system-out>audit: spec.size: big (would be denied in deny mode) [acme/size]'],
  [github, '::notice title=acme/size::Widget shop/a: spec.size: big (would be denied in deny mode)'],
])('lists a finding in audit mode when asked, as no failure (%#)', (format, expected) => {
  const collector = new ResultCollector({ listAudited: true });
  collector.add(createScannedObject('a'), {
    findings: [{ ...createRuleFinding('audit', 'big'), wouldRefuse: true }],
    skipped: [],
  });
  expect(collector.getResult().counts).toMatchObject({ denied: 0, warnings: 0, audited: 1 });
  expect(renderReport(format, collector.getResult(), { strict: true })).toContain(expected);
});

describe('text', () => {
  test('uses the format of compiler diagnostics', () => {
    expect(renderReport(text, createSampleResult()).split('\n')).toEqual([
      'prod/widgets.yaml:10:9: error: spec.size: too big [acme/size]',
      '  in Widget shop/a',
      '   9 | spec:',
      '  10 |   size: huge',
      '     |         ^^^^',
      '',
      'Widget shop/b',
      '  warning: spec.size: rather big [acme/size]',
      '',
      'skipped: a Helm template; render it',
      '  chart/a.yaml',
      '',
      'skipped: the object names no namespace; give --namespace',
      '  acme/quota on 1 object',
      '',
      '3 objects checked, 1 not covered, 1 skipped: 1 error, 1 warning, 1 finding in audit mode. Incomplete: 1 failure.',
    ]);
  });

  test('color adds only escape sequences', () => {
    const colored = renderReport(text, createSampleResult(), { color: true });
    expect(colored).toContain('\u001b[31merror:');
    expect(stripVTControlCharacters(colored)).toBe(renderReport(text, createSampleResult()));
  });

  test.each([
    ['a tab and an escape', '\t\u001b: '],
    ['a megabyte', 'x'.repeat(1e6)],
  ])('keeps the caret under the violation after %s', (_, before) => {
    const location = { ...SAMPLE_LOCATION, column: before.length + 1, excerpt: [`${before}huge${'y'.repeat(1000)}`] };
    const [line, carets] = formatExcerpt(location, String, String);
    expect(carets.indexOf('^^^^')).toBe(line.indexOf('huge'));
    expect(line.length).toBeLessThan(140);
  });
});

describe('json', () => {
  test('has the documented schema', () => {
    const common = { rule: 'acme/size', kind: 'Widget', namespace: 'shop', field: 'spec.size' };
    expect(JSON.parse(renderReport(json, createSampleResult()))).toEqual({
      findings: [
        { ...common, severity: 'deny', file: 'prod/widgets.yaml', line: 10, column: 9, name: 'a', message: 'too big' },
        { ...common, severity: 'warn', file: null, line: null, column: null, name: 'b', message: 'rather big' },
      ],
      skipped: [
        { reason: 'a Helm template; render it', count: 1, files: ['chart/a.yaml'] },
        { rule: 'acme/quota', reason: 'the object names no namespace; give --namespace', count: 1 },
      ],
      summary: {
        ...{ checked: 3, partlyChecked: 0, notCovered: 1, skipped: 1, denied: 1, warnings: 1, audited: 1 },
        failures: [{ file: 'broken.yaml', line: 2, column: 1, message: 'bad indentation' }],
      },
    });
    expect(JSON.parse(renderReport(json, emptyResult))).toMatchObject({ findings: [], skipped: [] });
  });

  test('round-trips any text', async () => {
    await assertForSpecialText((name) => {
      expect(JSON.parse(renderReport(json, createResultWithText(name))).findings[0]).toMatchObject({
        name,
        file: name,
      });
    });
  });
});

describe('sarif', () => {
  // The schema is draft 4, which differs from Ajv's draft 7 here only in these two keywords.
  const schema = createRequire(import.meta.url)('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json');
  const ajv = addFormats(new Ajv({ strict: false, unicodeRegExp: false }));
  const validate = ajv.compile({ ...schema, id: undefined, $schema: undefined });
  const parseSarifRun = (output: string) => {
    const log = JSON.parse(output);
    validate(log);
    expect(validate.errors).toBeNull();
    return log.runs[0];
  };
  const getArtifactUri = (file: string) =>
    parseSarifRun(renderReport(sarif, createResultWithText(file))).results[0].locations[0].physicalLocation
      .artifactLocation.uri;

  test('is valid against the 2.1.0 schema', () => {
    const { tool, results, invocations } = parseSarifRun(renderReport(sarif, createSampleResult()));
    expect(tool.driver.rules).toMatchObject([
      { id: 'check/syntax' },
      { id: 'acme/size', shortDescription: { text: 'Widgets must be small.' } },
    ]);
    const region = { startLine: 10, startColumn: 9, endColumn: 13 };
    expect(results).toMatchObject([
      { ruleId: 'check/syntax', level: 'error', locations: [{ physicalLocation: { region: { startLine: 2 } } }] },
      {
        level: 'error',
        locations: [{ physicalLocation: { artifactLocation: { uri: SAMPLE_LOCATION.file }, region } }],
      },
      { level: 'warning', locations: [{ logicalLocations: [{ fullyQualifiedName: 'Widget shop/b' }] }] },
    ]);
    // GitHub accepts no result from an unsuccessful run.
    expect(invocations[0].executionSuccessful).toBe(true);
    expect(parseSarifRun(renderReport(sarif, emptyResult))).toMatchObject({
      results: [],
      invocations: [{ executionSuccessful: true }],
    });
  });

  test('is not successful when a path could not be read', () => {
    const collector = new ResultCollector();
    collector.addError('cannot read prod');
    expect(parseSarifRun(renderReport(sarif, collector.getResult())).invocations).toMatchObject([
      { executionSuccessful: false, toolExecutionNotifications: [{ message: { text: 'cannot read prod' } }] },
    ]);
  });

  test('makes a URI of any file name', async () => {
    await assertForSpecialText(getArtifactUri);
    expect(getArtifactUri('a b/c:d#1.yaml')).toBe('a%20b/c%3Ad%231.yaml');
    expect(getArtifactUri('/srv/[a] b.yaml')).toBe('file:///srv/%5Ba%5D%20b.yaml');
  });

  test('makes no link or placeholder of a value', () => {
    const [, { message }] = parseSarifRun(renderReport(sarif, createResultWithText('[x](y) {0}'))).results;
    expect(message.text).toContain('[x\\](y) {{0}}');
  });
});

describe('junit', () => {
  function parseElements(xml: string) {
    const elements: Record<string, string>[] = [];
    const parser = new SaxesParser();
    parser.on('opentag', ({ name, attributes }) => elements.push({ ...attributes, tag: name }));
    parser.write(xml).close();
    return elements;
  }

  test('has a case for each object, and totals that agree', () => {
    expect(parseElements(renderReport(junit, createSampleResult()))).toMatchObject([
      { tag: 'testsuites', tests: '6', failures: '1', errors: '1' },
      { tag: 'testsuite', tests: '6', failures: '1', errors: '1', skipped: '2' },
      { tag: 'testcase', classname: 'prod/widgets.yaml', name: 'Widget shop/a' },
      { tag: 'failure', type: 'acme/size', message: 'spec.size: too big' },
      { tag: 'testcase', classname: 'acme.dev/v1', name: 'Widget shop/b' },
      { tag: 'system-out' },
      { tag: 'testcase', name: 'Widget c' },
      { tag: 'testcase', name: 'chart/a.yaml' },
      { tag: 'skipped' },
      { tag: 'testcase', name: 'acme/quota on 1 object' },
      { tag: 'skipped' },
      { tag: 'testcase', name: 'broken.yaml:2:1' },
      { tag: 'error', message: 'bad indentation' },
    ]);
  });

  test('fails a warning only when strict', () => {
    const elements = parseElements(renderReport(junit, createSampleResult(), { strict: true }));
    expect(elements[0].failures).toBe('2');
    expect(elements.filter(({ tag }) => tag === 'failure')).toHaveLength(2);
  });

  test('is well formed, with the same elements, whatever the text', async () => {
    const listTags = (name: string) =>
      parseElements(renderReport(junit, createResultWithText(name))).map(({ tag }) => tag);
    await assertForSpecialText((specialText) => expect(listTags(specialText)).toEqual(listTags('plain')));
  });
});

describe('github', () => {
  test('annotates failures, findings and skips', () => {
    expect(renderReport(github, createSampleResult()).split('\n').slice(0, 4)).toEqual([
      '::error file=broken.yaml,line=2,col=1,title=fleetgate::broken.yaml:2:1: bad indentation',
      '::error file=prod/widgets.yaml,line=10,col=9,title=acme/size::prod/widgets.yaml:10:9: Widget shop/a: spec.size: too big [acme/size]',
      '::warning title=acme/size::Widget shop/b: spec.size: rather big [acme/size]',
      '::notice title=fleetgate::Skipped chart/a.yaml: a Helm template; render it',
    ]);
  });

  test('lets no file name add a property or end the command', () => {
    const [line] = renderReport(github, createResultWithText('a,line=9::%0A')).split('\n');
    expect(line).toBe(
      '::error file=a%2Cline=9%3A%3A%250A,line=1,col=2,title=fleetgate::a,line=9::%250A:1:2: a,line=9::%250A',
    );
  });
});
