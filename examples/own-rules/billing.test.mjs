import assert from 'node:assert/strict';
import { test } from 'node:test';
import { testRule } from 'fleetgate/testing';
import { costCentre } from './billing.mjs';

const object = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web', namespace: 'shop' } };
const shop = (labels) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop', labels } });

test('a cost centre on the namespace is enough', async () => {
  assert.equal((await testRule(costCentre, { object, state: [shop({})] })).allowed, false);
  assert.equal((await testRule(costCentre, { object, state: [shop({ 'cost-centre': '42' })] })).allowed, true);
});
