import { describe, expect, test } from 'vitest';
import { Unknown, type ClusterView } from '../../../src/core/cluster.ts';
import { forbidden, invalid } from '../../../src/core/finding.ts';
import {
  createLiveCluster,
  EMPTY_STATE,
  createEngine,
  validateAndSummarize,
  createReview,
  createRule,
  createShelf,
  shelves,
  createState,
  createWidget,
} from './fixtures.ts';

const request = createReview(createWidget({}));
const createNameMatcher = (expectedName: string) => (item: { name: string }) => item.name === expectedName;

type ClusterQuery = (cluster: ClusterView) => unknown;

test.each<[string, ClusterQuery, unknown, unknown, string]>([
  ['get an existing object', (view) => view.get(shelves, 'top', 'shop')?.name, 'top', 'top', 'shop/top'],
  ['get a missing object', (view) => view.get(shelves, 'low', 'shop'), undefined, 'no-state', 'shop/low'],
  ['find an existing object', (view) => view.find(shelves, createNameMatcher('low'))?.name, 'low', 'low', '*/*'],
  [
    'find a missing object',
    (view) => view.find(shelves, createNameMatcher('low'), 'shop'),
    undefined,
    'no-state',
    'shop/*',
  ],
  ['list', (view) => view.list(shelves, 'shop').length, 1, 'no-state', 'shop/*'],
  ['known', (view) => view.known(shelves, 'shop').length, 1, 1, 'shop/*'],
])(
  'partial state proves presence and never absence: %s',
  async (_name, runQuery, expectedComplete, expectedPartial, expectedRead) => {
    const queryRule = createRule('asks', {
      reads: [shelves],
      check: (_spec, at, { cluster }) => [invalid(at, runQuery(cluster), 'no')],
    });
    const queryState = async (state: typeof EMPTY_STATE) => {
      const { findings, skipped } = await createEngine([queryRule], { failurePolicy: 'Fail' }).validate(request, state);
      return [...findings.map(({ value }) => value), ...skipped.map(({ cause }) => cause)];
    };
    const objects = [createShelf('top'), createShelf('low', 'depot')];
    expect(await queryState(createState(objects, new Unknown('no-state', 'only files')))).toEqual([expectedPartial]);
    const cluster = createLiveCluster(EMPTY_STATE, objects);
    expect(await queryState(cluster)).toEqual([expectedComplete]);
    expect(cluster.calls).toEqual([`shelves ${expectedRead}`]);
  },
);

test('an unknown namespace skips the rules that need it', async () => {
  const queryRule = createRule('asks', { check: (_spec, at, { namespace }) => [invalid(at, namespace, 'no')] });
  expect(await createEngine([queryRule]).validate({ ...request, namespace: undefined }, EMPTY_STATE)).toMatchObject({
    findings: [],
    skipped: [{ cause: 'no-namespace', detail: 'the object names no namespace' }],
  });
});

describe('permissions', () => {
  const createPermissionRule = (verbs: string[], overrides = {}) =>
    createRule('may', {
      asksPermission: true,
      check: (_spec, at, { cluster }) =>
        verbs.flatMap((verb) =>
          cluster.allows({ verb, group: '', resource: 'shelves' }) ? [] : [forbidden(at.child(verb), 'no')],
        ),
      ...overrides,
    });

  test.each(['deny', 'warn'])('are queried once each by a rule with severity %s', async (severity) => {
    const cluster = createLiveCluster(EMPTY_STATE, [], ['bind']);
    const engine = createEngine([createPermissionRule(['bind', 'bind', 'join'], { severity })]);
    expect(await validateAndSummarize(engine, request, cluster)).toEqual([`${severity} spec.join`]);
    expect(cluster.calls).toEqual(['may alice bind', 'may alice join']);
  });

  test('are unknown without a cluster or a user', async () => {
    const skipped = [{ cause: 'no-authorizer', detail: expect.stringContaining('only a live admission request') }];
    const engine = createEngine([createPermissionRule(['bind'])], { failurePolicy: 'Fail' });
    expect(await engine.validate(request, EMPTY_STATE)).toMatchObject({ findings: [], skipped });
    const anonymous = { ...request, user: undefined };
    expect(await engine.validate(anonymous, createLiveCluster(EMPTY_STATE, []))).toMatchObject({
      findings: [],
      skipped,
    });
  });

  test('that cannot be checked skip the rule', async () => {
    const cluster = createLiveCluster(EMPTY_STATE, new Error('connection refused'));
    expect(await createEngine([createPermissionRule(['bind'])]).validate(request, cluster)).toMatchObject({
      findings: [],
      skipped: [{ cause: 'unreadable', detail: 'cannot check permissions: connection refused' }],
    });
    expect(cluster.calls).toHaveLength(1);
  });

  test('must be declared, since RBAC is derived from the declaration', async () => {
    const { skipped } = await createEngine([createPermissionRule(['bind'], { asksPermission: false })]).validate(
      request,
      EMPTY_STATE,
    );
    expect(skipped).toMatchObject([{ cause: 'crash', detail: expect.stringContaining('"asksPermission"') }]);
  });

  test('are queried for a bounded number of rounds', async () => {
    const verbs = Array.from({ length: 100 }, (_, index) => `verb${index}`);
    const cluster = createLiveCluster(EMPTY_STATE, [], verbs);
    expect(await createEngine([createPermissionRule(verbs)]).validate(request, cluster)).toMatchObject({
      findings: [],
      skipped: [{ cause: 'unreadable', detail: 'the permission check was not made in time' }],
    });
    expect(cluster.calls).toHaveLength(16);
  });
});
