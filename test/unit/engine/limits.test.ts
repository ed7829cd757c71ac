import { describe, expect, test } from 'vitest';
import { MAX_FINDINGS } from '../../../src/core/finding-limit.ts';
import { forbidden, required, tooMany, warning } from '../../../src/core/finding.ts';
import { Path } from '../../../src/core/path.ts';
import type { Enforcement } from '../../../src/engine/enforcement.ts';
import { createCrate, createEngineWithCrates } from './embedded-fixtures.ts';
import {
  summarizeFindings,
  EMPTY_STATE,
  createEngine,
  validateAndSummarize,
  createReview,
  createRule,
  sizeRule,
  specSubject,
  createOversizedWidget,
  createWidget,
} from './fixtures.ts';

const createArray = <T>(count: number, createItem: () => T) => Array.from({ length: count }, createItem);
const repeatingRule = createRule('many', {
  check: ({ violationCount = 0 }, at) => createArray(violationCount, () => required(at, 'set it')),
});
const createWidgetWithViolations = (violationCount: number) => createWidget({ violationCount });

describe('a rule with too many violations', () => {
  const overLimit = createWidgetWithViolations(MAX_FINDINGS + 1);

  test('is stopped with one finding, and the next rule runs as usual', async () => {
    const request = createReview(createWidget({ violationCount: 200_000, size: 10 }));
    const { findings } = await createEngine([repeatingRule, sizeRule]).validate(request, EMPTY_STATE);
    expect(findings).toMatchObject([
      {
        severity: 'deny',
        code: 'too-many-violations',
        message: expect.stringContaining('one of them is: Required value'),
      },
      { rule: 'test/size' },
    ]);
    expect(() => createArray(MAX_FINDINGS + 1, () => required(Path.root, 'set it'))).not.toThrow();
  });

  test('does not lose a denial among warnings', async () => {
    const warningFloodRule = createRule('noisy', {
      check: (_spec, at) => [forbidden(at, 'no'), ...createArray(MAX_FINDINGS, () => warning(at, 'odd'))],
    });
    expect(await validateAndSummarize(createEngine([warningFloodRule]), createReview(createWidget({})))).toEqual([
      'deny spec',
    ]);
    expect(
      await validateAndSummarize(
        createEngine([{ ...warningFloodRule, severity: 'warn' }]),
        createReview(createWidget({})),
      ),
    ).toEqual(['warn spec']);
  });

  test('allows labeling a stored object, but not changing it, since a new violation would be undetected', async () => {
    const labeled = { ...overLimit, metadata: { labels: { a: 'b' } }, status: { ready: true } };
    expect(await validateAndSummarize(createEngine([repeatingRule]), createReview(labeled, overLimit))).toEqual([
      'warn spec',
    ]);
    expect(
      await validateAndSummarize(
        createEngine([repeatingRule]),
        createReview(createWidgetWithViolations(MAX_FINDINGS + 2), overLimit),
      ),
    ).toEqual(['deny spec']);
  });

  test('is not charged for the violations of a subject that it locates, and keeps its own limit', async () => {
    const createViolations = () => createArray(MAX_FINDINGS + 1, () => required(Path.root, 'set it'));
    const other = { ...specSubject, locate: () => ({ value: {}, at: Path.root, violations: createViolations() }) };
    const locatingRule = createRule('locates', {
      check: (...args) => (args[2].locate(other), repeatingRule.check!(...args)),
    });
    expect(
      await validateAndSummarize(createEngine([locatingRule]), createReview(createWidgetWithViolations(0))),
    ).toEqual([]);
    expect((await createEngine([locatingRule]).validate(createReview(overLimit), EMPTY_STATE)).findings.length).toBe(1);
  });
});

describe('nesting', () => {
  const createNestedCrates = (levels: number, ...items: object[]): ReturnType<typeof createCrate> =>
    levels === 1 ? createCrate(...items) : createCrate(createNestedCrates(levels - 1, ...items));
  const formatNestedPath = (levels: number) => createArray(levels, () => 'items[0]').join('.');
  const validateSizes = (...request: Parameters<typeof createReview>) =>
    validateAndSummarize(createEngineWithCrates([sizeRule]), createReview(...request));

  test('is validated to four levels', async () =>
    expect(await validateSizes(createNestedCrates(4, createOversizedWidget()))).toEqual([
      `deny ${formatNestedPath(4)}.spec.size`,
    ]));

  test('is denied past four levels, once', async () => {
    const { findings } = await createEngineWithCrates([sizeRule]).validate(
      createReview(
        createCrate(createNestedCrates(4, createOversizedWidget()), createNestedCrates(4, createOversizedWidget())),
      ),
      EMPTY_STATE,
    );
    expect(summarizeFindings({ findings })).toEqual([`deny ${formatNestedPath(5)}`]);
    expect(findings[0].message).toContain('past the limit of 4 levels');
  });

  test('is reported together with other violations', async () =>
    expect(await validateSizes(createCrate(createOversizedWidget(), createNestedCrates(4, createWidget({}))))).toEqual([
      'deny items[0].spec.size',
      `deny items[1].${formatNestedPath(4)}`,
    ]));

  test('past the limit passes only while it is unchanged', async () => {
    expect(
      await validateSizes(
        createNestedCrates(5, createOversizedWidget()),
        createNestedCrates(5, createOversizedWidget()),
      ),
    ).toEqual([]);
    expect(
      await validateSizes(createNestedCrates(5, createOversizedWidget()), createNestedCrates(5, createWidget({}))),
    ).toEqual([`deny ${formatNestedPath(5)}`]);
  });
});

describe('an object that exceeds a limit before the rules run', () => {
  const reportLimit = (enforcement: Enforcement, request = createReview(createCrate())) =>
    createEngineWithCrates([sizeRule], {}, enforcement).reportLimitExceeded(
      tooMany(Path.of('spec'), 'too deep'),
      request,
    );

  test.each<[Enforcement, string[]]>([
    [{}, ['deny spec']],
    [{ packModes: { crates: 'warn' } }, ['warn spec (would refuse)']],
    [{ modes: { 'fleetgate/*': 'off' } }, []],
    [{ restoreAccounts: ['alice'] }, ['warn spec']],
    [{ exemptions: [{ users: ['alice'] }] }, []],
  ])('is enforced like any violation under %j', (enforcement, expected) =>
    expect(summarizeFindings(reportLimit(enforcement))).toEqual(expected),
  );

  test('is recorded when an exemption allows it', () =>
    expect(reportLimit({ exemptions: [{ users: ['alice'] }] }).exempted).toMatchObject([
      { suppressedDenials: [{ rule: 'fleetgate/limits' }] },
    ]));

  test("is only a warning for the platform's controller", () =>
    expect(
      summarizeFindings(reportLimit({}, createReview(createCrate(), undefined, { user: { username: 'packer' } }))),
    ).toEqual(['warn spec']));

  test('has the mode of the fleetgate pack when no rule covers its kind', () =>
    expect(
      summarizeFindings(reportLimit({ packModes: { fleetgate: 'audit' } }, createReview({ kind: 'Gadget' }))),
    ).toEqual(['audit spec (would refuse)']));
});
