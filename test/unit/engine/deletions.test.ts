import { expect, test } from 'vitest';
import { Unknown } from '../../../src/core/cluster.ts';
import { forbidden, warning } from '../../../src/core/finding.ts';
import { Store } from '../../../src/core/state.ts';
import { Engine } from '../../../src/engine/engine.ts';
import { createReview, createRule, shelves, createWidget } from './fixtures.ts';

const denyDeletionRule = createRule('kept', {
  operations: ['DELETE'],
  check: (_spec, at) => [forbidden(at, 'keep it')],
});
const DENY_BY_RULE_ID = { modes: { 'test/kept': 'deny' } };
const createAcknowledgement = (ids: string) => ({ annotations: { 'fleetgate.dev/acknowledge': ids } });
const unreadableState = { getStore: () => new Store<any>([], new Unknown('unreadable', 'down')) };

async function getFindings(rules: any[], enforcement: any, request: any) {
  const pack = { name: 'test', rules, controllers: ['operator'], failurePolicy: 'Fail' as const };
  return (await new Engine([pack], enforcement).validate(request, unreadableState)).findings;
}
const createDeletionReview = (metadata = {}, username = 'alice') =>
  createReview(createWidget({}, metadata), undefined, { operation: 'DELETE', user: { username } });

test.each<[string, object, any, string]>([
  ['by default', {}, createDeletionReview(), 'warn'],
  ['under a wildcard', { mode: 'deny', modes: { 'test/*': 'deny' } }, createDeletionReview(), 'warn'],
  ['under its id', DENY_BY_RULE_ID, createDeletionReview(), 'deny'],
  [
    'that is acknowledged',
    DENY_BY_RULE_ID,
    createDeletionReview(createAcknowledgement('test/other, test/kept')),
    'warn',
  ],
  [
    'that acknowledges another rule',
    DENY_BY_RULE_ID,
    createDeletionReview(createAcknowledgement('test/other')),
    'deny',
  ],
  ['that has begun', DENY_BY_RULE_ID, createDeletionReview({ deletionTimestamp: '2026-01-01T00:00:00Z' }), 'warn'],
  ['by a controller', DENY_BY_RULE_ID, createDeletionReview({}, 'operator'), 'warn'],
  [
    'by the garbage collector',
    DENY_BY_RULE_ID,
    createDeletionReview({}, 'system:serviceaccount:kube-system:generic-garbage-collector'),
    'warn',
  ],
  [
    'with its namespace',
    DENY_BY_RULE_ID,
    createDeletionReview({}, 'system:serviceaccount:kube-system:namespace-controller'),
    'warn',
  ],
])('assigns the severity for a deletion %s', async (_, enforcement, request, severity) => {
  expect(await getFindings([denyDeletionRule], enforcement, request)).toMatchObject([{ severity }]);
});

test('the message explains why a deletion is allowed, or how to acknowledge it', async () => {
  expect((await getFindings([denyDeletionRule], {}, createDeletionReview()))[0]?.message).toContain(
    '(allowed, as a deletion',
  );
  expect((await getFindings([denyDeletionRule], DENY_BY_RULE_ID, createDeletionReview()))[0]?.message).toContain(
    'fleetgate.dev/acknowledge=test/kept',
  );
});

test('allows a deletion that cannot be validated, even if the pack fails closed', async () => {
  const readingRule = {
    ...denyDeletionRule,
    reads: [shelves],
    check: (_spec: any, _at: any, { cluster }: any) => cluster.list(shelves),
  };
  expect(await getFindings([readingRule], DENY_BY_RULE_ID, createDeletionReview())).toEqual([]);
});

test.each([
  [true, 'warn'],
  [false, 'deny'],
])('on CREATE, the annotation applies only if reportsLoss is true (%s)', async (reportsLoss, severity) => {
  const lossRule = createRule('kept', { severity: 'warn', reportsLoss, check: (_spec, at) => [warning(at, 'gone')] });
  expect(
    await getFindings([lossRule], DENY_BY_RULE_ID, createReview(createWidget({}, createAcknowledgement('test/kept')))),
  ).toMatchObject([{ severity }]);
});
