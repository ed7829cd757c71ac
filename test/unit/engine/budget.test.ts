import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { WEBHOOK_LIMITS } from '../../../src/core/budget.ts';
import { MAX_FINDINGS } from '../../../src/core/finding-limit.ts';
import { asWarning, forbidden, required, warning } from '../../../src/core/finding.ts';
import { Path } from '../../../src/core/path.ts';
import { Store } from '../../../src/core/state.ts';
import { createCrate, createEngineWithCrates } from './embedded-fixtures.ts';
import {
  createLiveCluster,
  EMPTY_STATE,
  createEngine,
  validateAndSummarize,
  createReview,
  createRule,
  shelves,
  sizeRule,
  specSubject,
  createOversizedWidget,
  createWidget,
} from './fixtures.ts';

const TOO_MANY_STEPS = WEBHOOK_LIMITS.steps + 1;
const chargingRule = createRule('charges', { check: ({ steps = 0 }, _at, { budget }) => (budget.charge(steps), []) });
const expensiveWidget = createWidget({ steps: TOO_MANY_STEPS, size: 10 });

describe('a rule that exceeds the budget', () => {
  test('is skipped, and the next rule still denies', async () => {
    expect(await validateAndSummarize(createEngine([chargingRule, sizeRule]), createReview(expensiveWidget))).toEqual([
      'deny spec.size',
      'skip test/charges: budget',
    ]);
  });

  test('keeps the findings that it returns', async () => {
    const partial = createRule('partial', {
      check: (_spec, at, { budget }) => (budget.tryCharge(TOO_MANY_STEPS), [forbidden(at, 'remove it')]),
    });
    expect(await validateAndSummarize(createEngine([partial]), createReview(createWidget({})))).toEqual([
      'deny spec',
      'skip test/partial: budget',
    ]);
  });

  test.each(['file', 'audit'] as const)('has a larger budget when source is "%s"', async (source) => {
    expect(
      await validateAndSummarize(createEngine([chargingRule]), createReview(expensiveWidget, undefined, { source })),
    ).toEqual([]);
  });

  test('keeps its cause in an embedded object', async () => {
    expect(
      await validateAndSummarize(createEngineWithCrates([chargingRule]), createReview(createCrate(expensiveWidget))),
    ).toEqual(['skip test/charges: budget']);
  });
});

describe('a rule that the budget skips', () => {
  // The object's size is charged by its estimated heap bytes.
  const padding = Array.from({ length: 400_000 }, () => ({}));
  const widgetAtLimit = createWidget({ steps: WEBHOOK_LIMITS.steps - 500 });
  const cases = [
    { name: 'while it runs', review: createReview(createWidget({ steps: TOO_MANY_STEPS })) },
    { name: 'with the whole object', review: createReview(createWidget({ padding }), undefined, { isLarge: true }) },
    { name: 'with the whole host', review: createReview({ ...createCrate(), padding }, undefined, { isLarge: true }) },
    { name: 'on an embedded object', review: createReview(createCrate(widgetAtLimit, createWidget({}))) },
    { name: 'on a nested object', review: createReview(createCrate(widgetAtLimit, createCrate(createWidget({})))) },
  ];

  test.each(cases)('$name fails closed only if it could deny under failurePolicy Fail', async ({ review }) => {
    const listDenials = async (failurePolicy, enforcement = {}, overrides = {}) => {
      const engine = createEngineWithCrates([chargingRule], { failurePolicy }, enforcement);
      const { findings, skipped } = await engine.validate({ ...review, ...overrides }, EMPTY_STATE);
      return { denials: findings.map(({ severity, rule, reason }) => `${severity} ${rule} ${reason}`), skipped };
    };
    expect(await listDenials('Fail')).toMatchObject({ denials: ['deny test/charges InternalError'] });
    expect(await listDenials('Ignore')).toMatchObject({ denials: [], skipped: [{ cause: 'budget' }] });
    for (const enforcement of [
      { mode: 'warn' },
      { exemptions: [{ users: ['alice'] }] },
      { restoreAccounts: ['alice'] },
    ])
      expect(await listDenials('Fail', enforcement)).toMatchObject({ denials: [] });
    const unchanged = { operation: 'UPDATE', oldObject: review.object };
    expect(await listDenials('Fail', {}, unchanged)).toMatchObject({ denials: [] });
  });
});

test('every rule about a subject that exceeded the budget is skipped', async () => {
  const subject = {
    ...specSubject,
    locate: (context) => (context.budget.tryCharge(TOO_MANY_STEPS), specSubject.locate(context)),
  };
  const rules = ['first', 'second'].map((name) => createRule(name, { subject, check: () => [] }));
  expect(await validateAndSummarize(createEngine(rules), createReview(createWidget({})))).toEqual([
    'skip test/first: budget',
    'skip test/second: budget',
  ]);
});

test.each(['charge', 'tryCharge'] as const)(
  'a violation only warns when %s fails on the stored object, which may have it too',
  async (method) => {
    const guardedSize = createRule('size', {
      check: (value, at, context) =>
        context.budget[method](value.steps ?? 0) === false ? [] : sizeRule.check!(value, at, context),
    });
    expect(
      await validateAndSummarize(createEngine([guardedSize]), createReview(createOversizedWidget(), expensiveWidget)),
    ).toEqual(['warn spec.size', 'skip test/size: budget']);
    expect(
      await validateAndSummarize(createEngine([guardedSize]), createReview(createOversizedWidget(), createWidget({}))),
    ).toEqual(['deny spec.size']);
  },
);

test('the runs before and after a live read share one budget', async () => {
  const liveReadRule = createRule('confirms', {
    reads: [shelves],
    check: (_spec, at, { budget, cluster }) => {
      budget.charge(WEBHOOK_LIMITS.steps * 0.6);
      return cluster.get(shelves, 'top', 'shop') ? [] : [forbidden(at, 'create the shelf')];
    },
  });
  expect(
    await validateAndSummarize(
      createEngine([liveReadRule]),
      createReview(createWidget({})),
      createLiveCluster(EMPTY_STATE, []),
    ),
  ).toEqual(['skip test/confirms: budget']);
});

test('embedded objects past the budget are skipped, and the first is named', async () => {
  const items = [
    createOversizedWidget(),
    createWidget({ steps: WEBHOOK_LIMITS.steps - 1000 }),
    createOversizedWidget(),
    createOversizedWidget(),
  ];
  const { findings, skipped } = await createEngineWithCrates([chargingRule, sizeRule]).validate(
    createReview(createCrate(...items)),
    EMPTY_STATE,
  );
  expect(findings.map(({ at }) => String(at))).toEqual(['items[0].spec.size']);
  expect(skipped.map(({ rule, cause, at }) => `${rule} ${cause} ${at}`)).toEqual(['fleetgate/limits budget items[2]']);
});

test('the rules that follow uncharged work past the CPU limit are skipped', async () => {
  let timeMs = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => timeMs);
  vi.spyOn(process, 'threadCpuUsage').mockImplementation(() => ({ user: timeMs * 1000, system: 0 }));
  onTestFinished(() => void vi.restoreAllMocks());
  const slowRules = ['first', 'second'].map((name) =>
    createRule(name, { check: () => ((timeMs += WEBHOOK_LIMITS.cpuMs), []) }),
  );
  expect(
    await validateAndSummarize(
      createEngine([...slowRules, sizeRule]),
      createReview(createOversizedWidget(), undefined, { isLarge: true }),
    ),
  ).toEqual(['skip test/size: budget']);
});

describe("a stored object that exceeds its store's limit", () => {
  const createItem = (name: string, namespace: string, length = 2e6) => ({
    name,
    namespace,
    deleting: false,
    text: 'a'.repeat(length),
  });
  const createStore = () =>
    new Store(
      [createItem('kept', 'depot'), createItem('omitted', 'shop'), createItem('small', 'shop', 9)],
      undefined,
      3e6,
    );

  test.each([
    { name: 'get of it', read: (cluster) => cluster.get(shelves, 'omitted', 'shop'), isSkipped: true },
    { name: 'list of its namespace', read: (cluster) => cluster.list(shelves, 'shop'), isSkipped: true },
    { name: 'list of all', read: (cluster) => cluster.list(shelves), isSkipped: true },
    { name: 'find with no match', read: (cluster) => cluster.find(shelves, () => false), isSkipped: true },
    { name: 'known', read: (cluster) => cluster.known(shelves), isSkipped: true },
    { name: 'get of a missing name', read: (cluster) => cluster.get(shelves, 'other', 'shop'), isSkipped: false },
    { name: 'list of another namespace', read: (cluster) => cluster.list(shelves, 'depot'), isSkipped: false },
    { name: 'find with a match', read: (cluster) => cluster.find(shelves, () => true), isSkipped: false },
  ])('is unknown, and not absent: $name', async ({ read, isSkipped }) => {
    const reader = createRule('reader', { reads: [shelves], check: (_spec, _at, { cluster }) => (read(cluster), []) });
    expect(
      await validateAndSummarize(createEngine([reader]), createReview(createWidget({})), {
        getStore: createStore,
      } as any),
    ).toEqual(isSkipped ? ['skip test/reader: budget'] : []);
  });

  test('is retained when it is put again after another is removed', () => {
    const store = createStore();
    expect(() => store.list()).toThrow('budget');
    store.remove('kept', 'depot');
    store.put(createItem('omitted', 'shop'));
    expect(store.list().map(({ name }) => name)).toEqual(['small', 'omitted']);
  });
});

describe('a rule with a finding for each list item', () => {
  const createFindings = (count: number, create: (index: number) => any) =>
    Array.from({ length: count }, (_, index) => create(index));

  test('keeps no more distinct findings than the limit, and one for each severity', async () => {
    let distinctCount = 0;
    const perItem = createRule('per-item', {
      check: (_spec, at) => {
        const findings = createFindings(50_000, (index) => required(at.child('items', index), 'set it'));
        distinctCount = new Set(findings).size;
        return findings;
      },
    });
    expect(await validateAndSummarize(createEngine([perItem]), createReview(createWidget({})))).toEqual([
      'deny spec.items[0]',
    ]);
    expect(distinctCount).toBe(MAX_FINDINGS + 1);
  });

  test.each([
    { name: 'warning', create: (at) => warning(at, 'check it') },
    { name: 'asWarning', create: (at) => asWarning(required(at, 'set it')) },
  ])('does not deny for any number of findings from $name', async ({ create }) => {
    const floodRule = createRule('warns', { check: (_spec, at) => createFindings(MAX_FINDINGS + 9, () => create(at)) });
    expect(await validateAndSummarize(createEngine([floodRule]), createReview(createWidget({})))).toEqual([
      'warn spec',
      'skip test/warns: budget',
    ]);
  });

  test('denies for a violation that follows more warnings than the limit', async () => {
    const late = createRule('late', {
      check: (_spec, at) => [
        ...createFindings(MAX_FINDINGS + 9, () => warning(at, 'check it')),
        forbidden(at.child('last'), 'no'),
      ],
    });
    expect(await validateAndSummarize(createEngine([late]), createReview(createWidget({})))).toEqual([
      'deny spec.last',
    ]);
  });

  test('is summarized when its paths do not derive from the one that it received', async () => {
    const detached = createRule('detached', {
      check: () => createFindings(MAX_FINDINGS + 1, () => required(Path.of('a'), 'set it')),
    });
    expect(await validateAndSummarize(createEngine([detached]), createReview(createWidget({})))).toEqual(['deny a']);
  });

  test('is stopped if it never ends', async () => {
    const endless = createRule('endless', {
      check: (_spec, at) => {
        for (;;) required(at, 'set it');
      },
    });
    expect(await validateAndSummarize(createEngine([endless]), createReview(createWidget({})))).toEqual([
      'skip test/endless: budget',
    ]);
  });
});
