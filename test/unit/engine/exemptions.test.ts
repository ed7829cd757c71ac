import { afterEach, describe, expect, test, vi } from 'vitest';
import { notFound } from '../../../src/core/finding.ts';
import type { Exemption } from '../../../src/engine/exemptions.ts';
import {
  warningRule,
  createLiveCluster,
  crashingRule,
  EMPTY_STATE,
  createEngine,
  validateAndSummarize,
  paintMutator,
  createReview,
  createRule,
  shelves,
  sizeRule,
  createOversizedWidget,
  createWidget,
} from './fixtures.ts';

const createExemptingEngine = (exemptions: Exemption[], rules = [sizeRule]) => createEngine(rules, {}, { exemptions });
const DENIED = ['deny spec.size'];

afterEach(() => vi.useRealTimers());

test.each<[Exemption, boolean]>([
  [{ users: ['alice'] }, true],
  [{ users: ['ali'] }, false],
  [{ users: ['ali*'] }, true],
  [{ groups: ['developers'] }, true],
  [{ groups: ['admins'] }, false],
  [{ namespaces: ['shop'], rules: ['test/*'] }, true],
  [{ namespaces: ['depot'] }, false],
  [{ namespaces: ['shop'], users: ['bob'] }, false],
  [{ users: ['alice'], rules: ['test/other'] }, false],
  [{ kinds: ['Widget'], names: ['one'] }, true],
  [{ kinds: ['Gadget'], names: ['one'] }, false],
  [{ kinds: ['Widget'], names: ['two'] }, false],
  [{ users: [] }, false],
])('%j exempts: %s', async (exemption, isExempt) =>
  expect(await validateAndSummarize(createExemptingEngine([exemption]), createReview(createOversizedWidget()))).toEqual(
    isExempt ? [] : DENIED,
  ),
);

test.each<[Exemption, string[]]>([
  [{ users: ['*'] }, DENIED],
  [{ groups: ['*'] }, DENIED],
  [{ names: ['one'] }, []],
])('applies %j to a file, which has no user', async (exemption, expected) => {
  const request = createReview(createOversizedWidget(), undefined, { source: 'file', user: undefined });
  expect(await validateAndSummarize(createExemptingEngine([exemption]), request)).toEqual(expected);
});

test.each([
  ['2030-06-01', '2030-06-01T00:00:00Z'],
  ['2030-06-01T12:00:00+02:00', '2030-06-01T10:00:00Z'],
])('an exemption with expires %s ends at %s, with no reload', async (expires, end) => {
  const engine = createExemptingEngine([{ names: ['one'], expires }]);
  vi.setSystemTime(Date.parse(end) - 1);
  expect(await validateAndSummarize(engine, createReview(createOversizedWidget()))).toEqual([]);
  vi.setSystemTime(Date.parse(end));
  expect(await validateAndSummarize(engine, createReview(createOversizedWidget()))).toEqual(DENIED);
});

describe('an exemption use', () => {
  const listExemptionUses = async (
    exemptions: Exemption[],
    request: ReturnType<typeof createReview>,
    rules = [warningRule, sizeRule],
  ) =>
    (await createExemptingEngine(exemptions, rules).validate(request, EMPTY_STATE)).exempted?.map(
      ({ index, suppressedDenials }) => [index, ...suppressedDenials.map(({ rule }) => rule)],
    );

  test('is recorded once per write, for the first matching exemption, with the suppressed denials', async () =>
    expect(
      await listExemptionUses(
        [{ users: ['bob'] }, { users: ['alice'] }, { names: ['one'] }],
        createReview(createOversizedWidget()),
      ),
    ).toEqual([[1, 'test/size']]));

  test('is counted for each exemption that covers some rule', async () =>
    expect(
      await listExemptionUses(
        [{ rules: ['test/advice'] }, { rules: ['test/size'] }],
        createReview(createOversizedWidget()),
      ),
    ).toEqual([[0], [1, 'test/size']]));

  test('suppresses no denial for a ratcheted violation', async () =>
    expect(
      await listExemptionUses([{ users: ['alice'] }], createReview(createOversizedWidget(), createOversizedWidget())),
    ).toEqual([[0]]));

  test('is not counted when no exemption applies', async () =>
    expect(await listExemptionUses([{ users: ['bob'] }], createReview(createOversizedWidget()))).toEqual([]));

  test('does not run the rule outside the webhook, where nothing is logged', async () =>
    expect(
      await listExemptionUses(
        [{ names: ['one'] }],
        createReview(createOversizedWidget(), undefined, { source: 'file' }),
      ),
    ).toEqual([[0]]));
});

test('an exempted rule makes no live read, cannot fail closed, and leaves the other rules running', async () => {
  const readingRule = createRule('reads', {
    reads: [shelves],
    check: (_spec, at, { cluster }) => (cluster.get(shelves, 'top') ? [] : [notFound(at, 'top', 'make it')]),
  });
  const exemptions = [{ rules: ['test/reads', 'test/crashes'] }];
  const engine = createEngine([readingRule, crashingRule, sizeRule], { failurePolicy: 'Fail' }, { exemptions });
  const cluster = createLiveCluster(EMPTY_STATE, []);
  expect(await validateAndSummarize(engine, createReview(createOversizedWidget()), cluster)).toEqual(DENIED);
  expect(
    await validateAndSummarize(engine, createReview(createOversizedWidget(), undefined, { source: 'file' }), cluster),
  ).toEqual(DENIED);
  expect(cluster.calls).toEqual([]);
});

test('an exempted object is not mutated', () => {
  const engine = createExemptingEngine([{ names: ['other'] }, { names: ['one'] }], [paintMutator]);
  expect(engine.mutate(createReview(createWidget({})), EMPTY_STATE).object.spec).toEqual({});
  expect(engine.mutate(createReview(createWidget({}, { name: 'two' })), EMPTY_STATE).object.spec).toHaveProperty(
    'paint',
  );
});
