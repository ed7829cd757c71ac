import { expect, test } from 'vitest';
import type { ReviewResult } from '../../../src/engine/review.ts';
import { buildReports } from '../../../src/commands/audit/open-reports.ts';
import { ResultCollector } from '../../../src/report/result-collector.ts';
import { createRuleFinding, createScannedObject } from './fixtures.ts';

const ETCD_LIMIT = 1.5 * 2 ** 20;

const createRuleLookup =
  (...rules: string[]) =>
  () =>
    new Set(rules);
const getBothRules = createRuleLookup('acme/size', 'acme/b');

function createCheckedObjects(validationResults: Partial<ReviewResult>[]) {
  const collector = new ResultCollector({ listAudited: true });
  validationResults.forEach((validationResult, index) =>
    collector.add(createScannedObject(`w${index}`), { findings: [], skipped: [], ...validationResult }),
  );
  return collector.getResult().checked;
}

test('splits a report so that each part fits the etcd limit, even with text that the API server escapes', () => {
  const findings = [createRuleFinding('deny', '<'.repeat(50_000))];
  const reports = buildReports(
    createCheckedObjects([{}, ...Array(1000).fill({ findings })]),
    [],
    createRuleLookup('acme/size'),
  );
  const sumSummaryField = (key: string) => reports.reduce((sum, { summary }) => sum + Number(summary![key]), 0);
  for (const report of reports)
    expect(JSON.stringify(report).replaceAll('<', '\\u003c').length).toBeLessThan(ETCD_LIMIT);
  expect(new Set(reports.map(({ metadata }) => metadata.name)).size).toBe(reports.length);
  expect(reports.flatMap(({ results }) => results)).toHaveLength(1000);
  expect([sumSummaryField('pass'), sumSummaryField('fail')]).toEqual([1, 1000]);
});

test('keeps the previous result of a rule that is skipped, and only of that rule', () => {
  const previous = buildReports(
    createCheckedObjects([
      { findings: [createRuleFinding('deny', 'a'), createRuleFinding('deny', 'b', 'acme/b')] },
      {},
    ]),
    [],
    getBothRules,
  );
  const skipped = [{ rule: 'acme/size', cause: 'unreadable', detail: 'cannot list' } as const];
  expect(buildReports(createCheckedObjects([{ skipped }, { skipped }]), previous, getBothRules)).toMatchObject([
    {
      summary: { pass: 0, fail: 1, error: 1 },
      results: [
        { policy: 'acme/size', result: 'fail', resources: [{ name: 'w0' }] },
        { policy: 'acme/size', result: 'error', message: 'cannot list', resources: [{ name: 'w1' }] },
      ],
    },
  ]);
});

test('keeps the results of a rule that was not run, even if their objects are deleted', () => {
  const findings = [createRuleFinding('deny', 'a'), createRuleFinding('warn', 'b', 'acme/b')];
  const previous = buildReports(createCheckedObjects([{ findings }, {}]), [], getBothRules);
  expect(
    buildReports(createCheckedObjects([{ findings: [findings[0]] }, {}]), previous, createRuleLookup('acme/size')),
  ).toEqual(previous);
  expect(
    buildReports(createCheckedObjects([{ findings: [findings[1]] }, {}]), previous, createRuleLookup('acme/b')),
  ).toEqual(previous);
  expect(buildReports(createCheckedObjects([{}, {}]), previous, createRuleLookup('acme/size'))).toMatchObject([
    { summary: { pass: 1, fail: 0, warn: 1 }, results: [{ policy: 'acme/b' }] },
  ]);
  expect(buildReports([], previous, createRuleLookup('acme/size'))).toMatchObject([
    { results: [{ policy: 'acme/b' }] },
  ]);
  expect(buildReports([], previous, getBothRules)).toEqual([]);
});
