import { describe, expect, test } from 'vitest';
import { invalid, required, restingOn, warning } from '../../../src/core/finding.ts';
import { Path } from '../../../src/core/path.ts';
import { createCrate, createEngineWithCrates } from './embedded-fixtures.ts';
import {
  warningRule,
  createLiveCluster,
  crashingRule,
  EMPTY_STATE,
  validateAndSummarize,
  paintMutator,
  createReview,
  createRule,
  shelves,
  sizeRule,
  specSubject,
  createOversizedWidget,
  createWidget,
  WIDGET,
} from './fixtures.ts';

const validateSizes = (...request: Parameters<typeof createReview>) =>
  validateAndSummarize(createEngineWithCrates([sizeRule]), createReview(...request));
const ownerRule = createRule('owned', {
  check: ({ owner }, at) => (owner ? [] : [required(at.child('owner'), 'set it')]),
});
const toPartial = (object: object) => ({ ...object, partial: true });

test.each(['admission', 'file', 'audit'] as const)(
  'a violation in an embedded object has its full path when source is %s',
  async (source) => {
    const object = createCrate(createWidget({}), createOversizedWidget(), createCrate(createOversizedWidget()));
    expect(await validateSizes(object, source === 'audit' ? object : undefined, { source })).toEqual([
      'deny items[1].spec.size',
      'deny items[2].items[0].spec.size',
    ]);
  },
);

test('the dependency paths of an embedded finding are prefixed too', async () => {
  const dependentRule = createRule('rests', {
    check: (_spec, at) => [restingOn(required(at, 'set it'), at.child('type'))],
  });
  const { findings } = await createEngineWithCrates([dependentRule]).validate(
    createReview(createCrate(createWidget({}))),
    EMPTY_STATE,
  );
  expect(findings[0].dependsOn?.map(String)).toEqual(['items[0].spec.type']);
});

test('does not validate the embedded objects of a deleted object', async () =>
  expect(await validateSizes(createCrate(createOversizedWidget()), undefined, { operation: 'DELETE' })).toEqual([]));

test("the controllers of the outer object's platform are only warned", async () =>
  expect(
    await validateSizes(createCrate(createOversizedWidget()), undefined, { user: { username: 'packer' } }),
  ).toEqual(['warn items[0].spec.size']));

test.each([
  [true, 'depot'],
  [false, ''],
])(
  'validates an embedded object as a CREATE with no user, in its own version and namespace (namespaced: %s)',
  async (namespaced, expectedNamespace) => {
    const contexts: unknown[] = [];
    const recordingRule = createRule('looks', {
      subject: { ...specSubject, kinds: [{ ...WIDGET, namespaced }] },
      check: (_spec, _at, { operation, version, namespace, embedded, user, oldObject }) => {
        contexts.push({ operation, version, namespace, embedded, user, oldObject });
        return [];
      },
    });
    const object = createCrate({ ...createWidget({}, { namespace: 'depot' }), apiVersion: 'example.test/v2' });
    await createEngineWithCrates([recordingRule]).validate(createReview(object, object), EMPTY_STATE);
    expect(contexts).toEqual([{ operation: 'CREATE', version: 'v2', namespace: expectedNamespace, embedded: true }]);
  },
);

test('reports a mutating-phase warning for an embedded object during validation', async () => {
  const engine = createEngineWithCrates([{ ...warningRule, warnsInMutatingPhase: true }]);
  expect(await validateAndSummarize(engine, createReview(createCrate(createWidget({}))))).toEqual([
    'warn items[0].spec',
  ]);
});

describe('ratcheting', () => {
  test('matches an object whose index changes', async () =>
    expect(
      await validateSizes(
        createCrate(createOversizedWidget({ name: 'new' }), createOversizedWidget()),
        createCrate(createOversizedWidget()),
      ),
    ).toEqual(['deny items[0].spec.size', 'warn items[1].spec.size']));

  test('applies to nested objects', async () =>
    expect(
      await validateSizes(
        createCrate(createWidget({}), createCrate(createOversizedWidget())),
        createCrate(createCrate(createOversizedWidget())),
      ),
    ).toEqual(['warn items[1].items[0].spec.size']));

  test.each([
    ['namespace', createOversizedWidget({ namespace: 'depot' })],
    ['kind', { ...createOversizedWidget(), kind: 'Gadget' }],
    ['group', { ...createOversizedWidget(), apiVersion: 'other.test/v1' }],
  ])('does not match a stored object of another %s', async (_name, other) =>
    expect(await validateSizes(createCrate(createOversizedWidget()), createCrate(other))).toEqual([
      'deny items[0].spec.size',
    ]),
  );

  test('pairs objects of one name in order, each once', async () =>
    expect(
      await validateSizes(
        createCrate(createOversizedWidget(), createOversizedWidget(), createOversizedWidget()),
        createCrate(createOversizedWidget(), createWidget({})),
      ),
    ).toEqual(['warn items[0].spec.size', 'deny items[1].spec.size', 'deny items[2].spec.size']));

  test('treats an omission as new when the object is no longer partial', async () => {
    const request = createReview(createCrate(createWidget({})), createCrate(toPartial(createWidget({}))));
    expect(await validateAndSummarize(createEngineWithCrates([ownerRule]), request)).toEqual([
      'deny items[0].spec.owner',
    ]);
  });
});

test('a partial object may omit fields, but not contain invalid values', async () =>
  expect(
    await validateAndSummarize(
      createEngineWithCrates([ownerRule, sizeRule]),
      createReview(createCrate(toPartial(createOversizedWidget()), createWidget({}, { name: 'two' }))),
    ),
  ).toEqual(['deny items[0].spec.size', 'deny items[1].spec.owner']));

describe("this cluster's state", () => {
  test.each([
    ['an object', ({ cluster }: any) => cluster.get(shelves, 'top'), createWidget({})],
    ['a namespace that the object omits', ({ namespace }: any) => namespace, createWidget({}, { namespace: '' })],
  ])('does not resolve %s: the rule is skipped once, and does not fail closed', async (_name, runQuery, object) => {
    const queryRule = createRule('asks', {
      reads: [shelves],
      check: (_spec, at, context) => [invalid(at, runQuery(context), 'no')],
    });
    const cluster = createLiveCluster(EMPTY_STATE, []);
    const result = await createEngineWithCrates([queryRule], { failurePolicy: 'Fail' }).validate(
      createReview(createCrate(createCrate(), object, object)),
      cluster,
    );
    expect(result).toMatchObject({
      findings: [],
      skipped: [{ cause: 'other-cluster', detail: expect.stringContaining('another cluster') }],
    });
    expect(String(result.skipped[0].at)).toBe('items[1]');
    expect(cluster.calls).toEqual([]);
  });

  test('is not read to confirm a denial', async () => {
    const countingRule = createRule('counts', {
      reads: [shelves],
      check: (_spec, at, { cluster }) => [invalid(at, cluster.known(shelves).length, 'no')],
    });
    const cluster = createLiveCluster(EMPTY_STATE, []);
    expect(
      await validateAndSummarize(
        createEngineWithCrates([countingRule]),
        createReview(createCrate(createWidget({}))),
        cluster,
      ),
    ).toEqual(['deny items[0].spec']);
    expect(cluster.calls).toEqual([]);
  });
});

test('a rule that fails on many embedded objects fails closed once', async () => {
  const engine = createEngineWithCrates([crashingRule], { failurePolicy: 'Fail' });
  const request = createReview(createCrate(createWidget({}), createWidget({})));
  expect(await validateAndSummarize(engine, request)).toEqual(['deny spec', 'skip test/crashes: crash']);
  expect(String((await engine.validate(request, EMPTY_STATE)).skipped[0].at)).toBe('items[0]');
});

describe('an inEveryObject rule', () => {
  const denyName = () => [invalid(Path.of('metadata', 'name'), 'one', 'rename it')];
  const genericRule = createRule('everywhere', {
    subject: { ...specSubject, kinds: [], inEveryObject: true },
    check: denyName,
  });
  const gadget = { ...createWidget({}), kind: 'Gadget' };
  const listReportingRules = async (
    specificRules: ReturnType<typeof createRule>[],
    request: ReturnType<typeof createReview>,
  ) =>
    (await createEngineWithCrates([genericRule, ...specificRules]).validate(request, EMPTY_STATE)).findings.map(
      ({ rule, at }) => `${rule} ${at}`,
    );

  test('runs on covered objects and on embedded ones of any kind, and on no others', async () => {
    expect(await listReportingRules([sizeRule], createReview(createCrate(gadget)))).toEqual([
      'test/everywhere metadata.name',
      'test/everywhere items[0].metadata.name',
    ]);
    expect(await listReportingRules([sizeRule], createReview(gadget, undefined, { embedded: true }))).toHaveLength(1);
    expect(await listReportingRules([sizeRule], createReview(gadget))).toEqual([]);
  });

  test('is suppressed by a kind-specific denial of the same field, but not by a warning', async () => {
    const denyingRules = ['a', 'b'].map((name) => createRule(name, { check: denyName }));
    expect(await listReportingRules(denyingRules, createReview(createWidget({})))).toEqual([
      'test/a metadata.name',
      'test/b metadata.name',
    ]);
    const nameWarningRule = createRule('warns', { check: () => [warning(Path.of('metadata', 'name'), 'odd')] });
    expect(await listReportingRules([nameWarningRule], createReview(createWidget({})))).toHaveLength(2);
  });
});

describe('an object that is reviewed as embedded', () => {
  const createTestEngine = () =>
    createEngineWithCrates([sizeRule, paintMutator, { ...warningRule, operations: ['UPDATE'] }]);

  test('is validated as a CREATE, and ratcheted against oldObject', async () => {
    expect(
      await validateAndSummarize(
        createTestEngine(),
        createReview(createOversizedWidget(), undefined, { embedded: true }),
      ),
    ).toEqual(['deny spec.size']);
    expect(
      await validateAndSummarize(
        createTestEngine(),
        createReview(createOversizedWidget(), createOversizedWidget(), { embedded: true }),
      ),
    ).toEqual(['warn spec.size']);
  });

  test.each([{ embedded: true }, { partial: true }])('is not mutated: %j', (flag) => {
    const request = createReview(createWidget({}), undefined, flag);
    expect(createTestEngine().mutate(request, EMPTY_STATE)).toEqual({
      object: request.object,
      findings: [],
      skipped: [],
    });
  });
});
