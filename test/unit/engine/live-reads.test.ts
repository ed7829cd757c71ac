import { describe, expect, test } from 'vitest';
import { Unknown, type Resource } from '../../../src/core/cluster.ts';
import { forbidden, notFound } from '../../../src/core/finding.ts';
import { Path } from '../../../src/core/path.ts';
import type { Context } from '../../../src/core/rule.ts';
import {
  createUnreadableState,
  createLiveCluster,
  EMPTY_STATE,
  createEngine,
  validateAndSummarize,
  createReview,
  createRule,
  createShelf,
  shelves,
  sizeRule,
  specSubject,
  createState,
  createOversizedWidget,
  createWidget,
} from './fixtures.ts';

const boxes: Resource = { ...shelves, kind: 'Box', plural: 'boxes' };
const request = createReview(createWidget({}));

/** Returns a rule that denies each `name` or `name@namespace` that does not exist in the cluster. */
const createReferenceRule = (names: string[], resource = shelves) =>
  createRule(`needs-${names}`, {
    reads: [resource],
    check: (_spec, at, { cluster }) =>
      names.flatMap((qualifiedName) => {
        const [name, namespace = 'shop'] = qualifiedName.split('@');
        return cluster.get(resource, name, namespace) ? [] : [notFound(at.child(namespace, name), name, 'make it')];
      }),
  });

/** Returns the summarized result, followed by each call to the API server. */
async function validateAndTrace(
  engine: ReturnType<typeof createEngine>,
  cluster: ReturnType<typeof createLiveCluster>,
  reviewRequest = request,
) {
  return [...(await validateAndSummarize(engine, reviewRequest, cluster)), ...cluster.calls];
}

test('returns synchronously for a cache hit and a denial that needs no state', () => {
  const cluster = createLiveCluster(createState([createShelf('top')]), []);
  const result = createEngine([createReferenceRule(['top']), sizeRule]).validate(
    createReview(createOversizedWidget()),
    cluster,
  );
  expect(result).toMatchObject({ findings: [{ rule: 'test/size' }], skipped: [] });
  expect(cluster.calls).toEqual([]);
});

test('makes a live read for a would-be denial, but not for a warning', async () => {
  const warningEngine = createEngine([{ ...createReferenceRule(['top']), severity: 'warn' }]);
  expect(await validateAndTrace(warningEngine, createLiveCluster(EMPTY_STATE, [createShelf('top')]))).toEqual([
    'warn spec.shop.top',
  ]);
  const warnModeEngine = createEngine([createReferenceRule(['top'])], {}, { mode: 'warn' });
  expect(await validateAndTrace(warnModeEngine, createLiveCluster(EMPTY_STATE, [createShelf('top')]))).toEqual([
    'shelves shop/top',
  ]);
});

test('confirms a new violation although the rule also finds a stored one', async () => {
  const listRule = createRule('listed', {
    reads: [shelves],
    check: (...args) => createReferenceRule(args[0].names).check!(...args),
  });
  const update = createReview(createWidget({ names: ['old', 'new'] }), createWidget({ names: ['old'] }));
  expect(
    await validateAndTrace(createEngine([listRule]), createLiveCluster(EMPTY_STATE, [createShelf('new')]), update),
  ).toEqual(['warn spec.shop.old', 'shelves shop/*']);
});

test.each([
  ['a stale cache', [['top']], ['shelves shop/top']],
  ['a current cache', [['low']], ['deny spec.shop.low', 'shelves shop/low']],
  ['one name twice', [['top'], ['top']], ['shelves shop/top']],
  ['two names', [['low', 'top']], ['deny spec.shop.low', 'shelves shop/*']],
  ['two rules', [['top'], ['low']], ['deny spec.shop.low', 'shelves shop/*']],
  ['one name in two namespaces', [['top', 'top@depot']], ['deny spec.depot.top', 'shelves */top']],
  ['two names in two namespaces', [['top', 'low@depot']], ['shelves */*']],
])('one live read resolves %s', async (_name, names, expected) => {
  const cluster = createLiveCluster(EMPTY_STATE, [createShelf('top'), createShelf('low', 'depot')]);
  expect(
    await validateAndTrace(createEngine(names.map((ruleNames) => createReferenceRule(ruleNames))), cluster),
  ).toEqual(expected);
});

test('5,000 unknown names make one read', async () => {
  const cluster = createLiveCluster(EMPTY_STATE, []);
  const names = Array.from({ length: 5000 }, (_, index) => `shelf${index}`);
  const { findings } = await createEngine([createReferenceRule(names)]).validate(request, cluster);
  expect([findings.length, cluster.calls.length]).toEqual([5000, 1]);
});

test('each resource has a read of its own', async () =>
  expect(
    await validateAndTrace(
      createEngine([createReferenceRule(['top']), createReferenceRule(['top'], boxes)]),
      createLiveCluster(EMPTY_STATE, [createShelf('top')]),
    ),
  ).toEqual(['deny spec.shop.top', 'shelves shop/top', 'boxes shop/top']));

test.each([
  ['name', 'low', createShelf('low')],
  ['namespace', 'top@depot', createShelf('top', 'depot')],
])('does not reuse a live result for an object of another %s', async (_name, other, stored) => {
  const cluster = createLiveCluster(createState([stored]), [stored]);
  expect(
    await validateAndTrace(createEngine([createReferenceRule(['top']), createReferenceRule([other])]), cluster),
  ).toEqual(['deny spec.shop.top', 'shelves shop/top']);
});

describe('a query made by a subject', () => {
  const locate = ({ cluster }: Context) => ({ value: cluster.get(shelves, 'top', 'shop'), at: Path.of('spec') });
  const subject = { ...specSubject, reads: [shelves], locate };
  const passingRule = createRule('quiet', { subject, check: () => [] });
  const denyingRule = createRule('refuses', {
    subject,
    check: (found, at) => (found ? [] : [forbidden(at, 'no shelf')]),
  });

  test.each([
    ['first', [denyingRule, passingRule]],
    ['second', [passingRule, denyingRule]],
  ])('is confirmed when the %s of its rules denies', async (_name, rules) =>
    expect(await validateAndTrace(createEngine(rules), createLiveCluster(EMPTY_STATE, [createShelf('top')]))).toEqual([
      'shelves shop/top',
    ]),
  );

  test('is confirmed with what the rule read before locating it', async () => {
    const twoResourceRule = createRule('both', {
      reads: [shelves, boxes],
      check: (_spec, at, context) =>
        context.cluster.get(boxes, 'big') || context.locate(subject)?.value ? [] : [forbidden(at, 'no room')],
    });
    expect(
      await validateAndTrace(createEngine([twoResourceRule]), createLiveCluster(EMPTY_STATE, [createShelf('top')])),
    ).toEqual(['boxes */big', 'shelves shop/top']);
  });

  test('must be declared by every rule that locates the subject, even if it is cached', async () => {
    const undeclaredReadRule = createRule('borrows', { check: (_spec, _at, context) => (context.locate(subject), []) });
    expect(await validateAndSummarize(createEngine([passingRule, undeclaredReadRule]), request)).toEqual([
      'skip test/borrows: crash',
    ]);
  });
});

test('an undeclared read fails the rule, even where another rule declares it', async () => {
  const { skipped } = await createEngine([
    createReferenceRule(['a']),
    { ...createReferenceRule(['b']), reads: [boxes] },
  ]).validate(request, EMPTY_STATE);
  expect(skipped).toMatchObject([{ detail: 'the rule failed: it reads shelves, which its "reads" does not list' }]);
});

describe('with an unreadable cache', () => {
  test('one read of the namespace resolves every name', async () =>
    expect(
      await validateAndTrace(
        createEngine([createReferenceRule(['top', 'low'])]),
        createLiveCluster(createUnreadableState(), [createShelf('top')]),
      ),
    ).toEqual(['deny spec.shop.low', 'shelves shop/*']));

  test('a rule that only warns is skipped with no read', async () =>
    expect(
      await validateAndTrace(
        createEngine([{ ...createReferenceRule(['top']), severity: 'warn' }]),
        createLiveCluster(createUnreadableState(), []),
      ),
    ).toEqual(['skip test/needs-top: unreadable']));

  test.each([
    ['Ignore', []],
    ['Fail', ['deny spec']],
  ] as const)('a failed read is not repeated, and failurePolicy %s applies', async (failurePolicy, findings) => {
    const engine = createEngine([createReferenceRule(['top'])], { failurePolicy });
    const cluster = createLiveCluster(createUnreadableState(), new Error('connection refused'));
    expect(await validateAndTrace(engine, cluster)).toEqual([
      ...findings,
      'skip test/needs-top: unreadable',
      'shelves shop/*',
    ]);
    expect((await engine.validate(request, cluster)).skipped[0].detail).toBe('cannot read shelves: connection refused');
  });
});

test('skips a rule whose denial cannot be confirmed', async () =>
  expect(
    await validateAndTrace(
      createEngine([createReferenceRule(['top'])]),
      createLiveCluster(EMPTY_STATE, new Error('connection refused')),
    ),
  ).toEqual(['skip test/needs-top: unreadable', 'shelves shop/top']));

test('aborts a live read after timeoutMs', async () => {
  const cluster = createLiveCluster(EMPTY_STATE, []);
  cluster.live.read = (_query, signal) => new Promise((_, reject) => (signal.onabort = () => reject(signal.reason)));
  const shortTimeoutReview = createReview(createWidget({}), undefined, { timeoutMs: 1 });
  expect(await validateAndSummarize(createEngine([createReferenceRule(['top'])]), shortTimeoutReview, cluster)).toEqual(
    ['skip test/needs-top: unreadable'],
  );
}, 5000);

test('an out-of-scope resource is never read, and never fails closed', async () => {
  const cluster = createLiveCluster(createState([], new Unknown('out-of-scope', 'another namespace')), [
    createShelf('top'),
  ]);
  const denyingRule = createRule('refuses', {
    reads: [shelves],
    check: (_spec, at, { cluster }) => (cluster.known(shelves).length > 0 ? [] : [forbidden(at.child('room'), 'no')]),
  });
  expect(
    await validateAndTrace(
      createEngine([createReferenceRule(['top']), denyingRule], { failurePolicy: 'Fail' }),
      cluster,
    ),
  ).toEqual(['deny spec.room', 'skip test/needs-top: out-of-scope']);
});
