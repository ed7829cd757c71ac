import { Path } from '../../../src/core/path.ts';
import type { RuleFinding } from '../../../src/engine/review.ts';
import type { Format, FormatOptions } from '../../../src/report/format.ts';
import type { ScannedObject, ScanResult } from '../../../src/report/result.ts';
import type { Location } from '../../../src/core/location.ts';
import { ResultCollector } from '../../../src/report/result-collector.ts';

export function createScannedObject(name: string, overrides: Partial<ScannedObject> = {}): ScannedObject {
  return { apiVersion: 'acme.dev/v1', kind: 'Widget', namespace: 'shop', name, uid: `uid-${name}`, ...overrides };
}

export function createRuleFinding(severity: RuleFinding['severity'], message: string, rule = 'acme/size'): RuleFinding {
  return { rule, severity, message, reason: 'FieldValueInvalid', at: Path.of('spec', 'size') };
}

export const SAMPLE_LOCATION: Location = {
  file: 'prod/widgets.yaml',
  line: 10,
  column: 9,
  width: 4,
  excerpt: ['spec:', '  size: huge'],
};

/** Returns a result with a denial in a file, a warning without a file, a valid object, skips and an error. */
export function createSampleResult(): ScanResult {
  const collector = new ResultCollector();
  collector.add(
    createScannedObject('a', { file: SAMPLE_LOCATION.file }),
    { findings: [createRuleFinding('deny', 'too big')], skipped: [] },
    () => SAMPLE_LOCATION,
  );
  collector.add(createScannedObject('b'), {
    findings: [createRuleFinding('warn', 'rather big'), createRuleFinding('audit', 'hidden')],
    skipped: [],
  });
  const skip = { rule: 'acme/quota', cause: 'no-namespace', detail: 'the object names no namespace' } as const;
  collector.add(createScannedObject('c', { namespace: '' }), { findings: [], skipped: [skip] });
  collector.countNotCovered();
  collector.skipInput('a Helm template; render it', 'chart/a.yaml');
  collector.addError('bad indentation', { file: 'broken.yaml', line: 2, column: 1 });
  return collector.getResult();
}

/** Returns a result with `text` in every field that can contain user input. */
export function createResultWithText(text: string): ScanResult {
  const collector = new ResultCollector();
  const location = { file: text, line: 1, column: 2, width: 3, excerpt: [text] };
  const object = { apiVersion: text, kind: text, namespace: text, name: text, file: text };
  const findings = [{ ...createRuleFinding('deny', text), at: Path.of(text) }];
  collector.add(
    object,
    { findings, skipped: [{ rule: 'acme/size', cause: 'no-state', detail: text }] },
    () => location,
  );
  collector.add(object, { findings, skipped: [] });
  collector.skipInput(text, text);
  collector.skipField(text, { object, field: text, location });
  collector.addError(text, location);
  return collector.getResult();
}

export function renderReport(format: Format, result: ScanResult, options: Partial<FormatOptions> = {}): string {
  const rules = [{ id: 'acme/size', summary: 'Widgets must be small.' }] as FormatOptions['rules'];
  return [...format(result, { strict: false, color: false, rules, version: '1.2.3', ...options })].join('\n');
}
