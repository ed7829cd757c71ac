import { describe, expect, test } from 'vitest';
import { forbidden } from '../../../src/core/finding.ts';
import type { Pack } from '../../../src/core/pack.ts';
import { Engine } from '../../../src/engine/engine.ts';
import {
  warningRule,
  crashingRule,
  EMPTY_STATE,
  createEngine,
  validateAndSummarize,
  paintMutator,
  createReview,
  createRule,
  sizeRule,
  createOversizedWidget,
  createWidget,
} from './fixtures.ts';

const PLATFORM = { controllers: ['controller', 'agent:*'], platformAccounts: ['controller', 'agent:*', 'argo-cd'] };
const RESTORE = { restoreAccounts: ['velero'] };
const createUserReview = (username: string, object = createOversizedWidget()) =>
  createReview(object, undefined, { user: { username } });

test.each([
  ['controller', 'warn', 'deny'],
  ['agent:east', 'warn', 'deny'],
  ['velero', 'warn', 'warn'],
  ['argo-cd', 'deny', 'deny'],
  ['controller-2', 'deny', 'deny'],
])('%s gets %s, and %s from a rule that denies controllers', async (username, defaultSeverity, strictSeverity) => {
  expect(await validateAndSummarize(createEngine([sizeRule], PLATFORM, RESTORE), createUserReview(username))).toEqual([
    `${defaultSeverity} spec.size`,
  ]);
  const strictEngine = createEngine([{ ...sizeRule, deniesControllers: true }], PLATFORM, RESTORE);
  expect(await validateAndSummarize(strictEngine, createUserReview(username))).toEqual([`${strictSeverity} spec.size`]);
});

test('a restore label does not exempt an object', async () => {
  const labeled = createOversizedWidget({ labels: { 'velero.io/restore-name': 'monday' } });
  expect(
    await validateAndSummarize(createEngine([sizeRule], PLATFORM, RESTORE), createUserReview('alice', labeled)),
  ).toEqual(['deny spec.size']);
});

test("a custom pack denies neither its own controllers nor those of the kind's platform", async () => {
  const packs: Pack[] = [
    { name: 'other', rules: [], controllers: ['stranger'], platformAccounts: ['stranger'] },
    { name: 'own', rules: [sizeRule], controllers: ['operator'] },
    { name: 'platform', rules: [createRule('quiet', { check: () => [] })], ...PLATFORM },
  ];
  const engine = new Engine(packs, { modes: { 'test/quiet': 'off' } });
  expect(await validateAndSummarize(engine, createUserReview('operator'))).toEqual(['warn spec.size']);
  expect(await validateAndSummarize(engine, createUserReview('controller'))).toEqual(['warn spec.size']);
  expect(await validateAndSummarize(engine, createUserReview('stranger'))).toEqual(['deny spec.size']);
});

test('a deletion is only warned about', async () => {
  const request = createReview(createOversizedWidget(), undefined, { operation: 'DELETE' });
  expect(await validateAndSummarize(createEngine([{ ...sizeRule, operations: ['DELETE'] }]), request)).toEqual([
    'warn spec.size',
  ]);
});

describe('a finalizer', () => {
  const createFinalizerRemoval = (metadata = {}) =>
    createReview(createWidget({}, metadata), createWidget({}, { finalizers: ['a'] }));

  test('can be removed even if a rule denies that change', async () => {
    const denyChangeRule = createRule('keeps', {
      check: (_spec, at, { object, oldObject }) => (object === oldObject ? [] : [forbidden(at, 'no')]),
    });
    expect(await validateAndSummarize(createEngine([denyChangeRule]), createFinalizerRemoval())).toEqual(['warn spec']);
    expect(
      await validateAndSummarize(
        createEngine([denyChangeRule]),
        createFinalizerRemoval({ annotations: { also: 'this' } }),
      ),
    ).toEqual(['deny spec']);
  });

  test('is removed with no mutation, which would make the update deniable', () => {
    const request = createFinalizerRemoval();
    expect(createEngine([paintMutator]).mutate(request, EMPTY_STATE)).toEqual({
      object: request.object,
      findings: [],
      skipped: [],
    });
    expect(
      createEngine([paintMutator]).mutate(createFinalizerRemoval({ labels: { a: 'b' } }), EMPTY_STATE).object.spec,
    ).toHaveProperty('paint');
  });
});

describe('a rule that fails', () => {
  const SKIPPED = 'skip test/crashes: crash';
  const createFailClosedEngine = (enforcement = {}) =>
    createEngine([crashingRule], { ...PLATFORM, failurePolicy: 'Fail' }, { ...RESTORE, ...enforcement });

  test('is skipped by default, and the others still run', async () => {
    const engine = createEngine([crashingRule, sizeRule, { ...crashingRule, id: 'test/too' }, warningRule]);
    expect(await validateAndSummarize(engine, createUserReview('alice'))).toEqual([
      'deny spec.size',
      'warn spec',
      SKIPPED,
      'skip test/too: crash',
    ]);
  });

  test('denies under Fail, and names the cause', async () => {
    expect(await createFailClosedEngine().validate(createUserReview('alice'), EMPTY_STATE)).toMatchObject({
      findings: [
        {
          rule: 'test/crashes',
          reason: 'InternalError',
          message: 'Internal error: could not be checked, and the test pack fails closed: the rule failed: boom',
        },
      ],
      skipped: [{ error: new Error('boom'), audited: false }],
    });
  });

  test.each([
    ['a change of labels', createReview(createWidget({}, { labels: { a: 'b' } }), createWidget({}))],
    ['a change of the spec', createReview(createWidget({ size: 1 }), createWidget({}))],
    ['what Argo CD writes', createUserReview('argo-cd')],
  ])('denies %s under Fail', async (_name, request) =>
    expect(await validateAndSummarize(createFailClosedEngine(), request)).toEqual(['deny spec', SKIPPED]),
  );

  test.each([
    ['a controller', createUserReview('agent:east')],
    ['a restore', createUserReview('velero')],
    ['a change of annotations', createReview(createWidget({}, { annotations: { a: 'b' } }), createWidget({}))],
    ['a file', createReview(createWidget({}), undefined, { source: 'file' })],
  ])('never denies %s, even under Fail', async (_name, request) =>
    expect(await validateAndSummarize(createFailClosedEngine(), request)).toEqual([SKIPPED]),
  );

  test.each(['warn', 'audit'])('denies nothing under Fail while the mode is %s', async (mode) =>
    expect(await createFailClosedEngine({ mode }).validate(createUserReview('alice'), EMPTY_STATE)).toMatchObject({
      findings: [],
      skipped: [{ audited: mode === 'audit' }],
    }),
  );
});
