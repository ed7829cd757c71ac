import { expect, test } from 'vitest';
import { StaticState } from '../../../src/cluster/static-state.ts';
import type { Access } from '../../../src/core/cluster.ts';
import { Draft, type Segment } from '../../../src/core/json.ts';
import { metaOf, getGroupVersionKind } from '../../../src/core/object.ts';
import { Engine } from '../../../src/engine/engine.ts';
import {
  createExampleSetBinding,
  createExampleManagedCluster,
  createExampleManifest,
  createExampleManifestWork,
} from '../../../src/packs/ocm/examples.ts';
import { ocmPack } from '../../../src/packs/ocm/index.ts';
import { SET_LABEL } from '../../../src/kinds/ocm.ts';
import { runPack } from './fixtures.ts';

const engine = new Engine([ocmPack.create()]);

/** Validates a write while denying every access review. Returns the access reviews, and whether the write is denied. */
async function validateWrite(object: any, oldObject?: any, username = 'alice') {
  const accessReviews: string[] = [];
  const files = new StaticState([]);
  const authorize = async (_user: unknown, { verb, resource, subresource, namespace, name }: Access) => {
    accessReviews.push([verb, resource, subresource, namespace, name].filter(Boolean).join(' '));
    return false;
  };
  const { findings } = await engine.validate(
    {
      ...getGroupVersionKind(object),
      source: 'admission',
      operation: oldObject ? 'UPDATE' : 'CREATE',
      namespace: metaOf(object).namespace,
      object,
      oldObject,
      user: { username },
    },
    {
      getStore: (resource) => files.getStore(resource),
      live: { read: async ({ resource }) => files.getStore(resource), authorize },
    },
  );
  return { accessReviews, isDenied: findings.some(({ severity }) => severity === 'deny') };
}

const createClusterWithAcceptance = (hubAcceptsClient: boolean) => createExampleManagedCluster({ hubAcceptsClient });
const createClusterInSet = (set: string) => createExampleManagedCluster({}, { [SET_LABEL]: set });
const createWorkWithExecutor = (name: string, manifest = 'a') =>
  createExampleManifestWork([createExampleManifest(manifest)], {
    executor: { subject: { type: 'ServiceAccount', serviceAccount: { namespace: 'shop', name } } },
  });
const ACCEPT = 'update managedclusters accept east';
const JOIN = 'create managedclustersets join';
const EXECUTE = 'execute-as manifestworks east system:serviceaccount:shop';

test.each([
  ['an agent registers', createClusterWithAcceptance(false), undefined, []],
  ['a cluster is created accepted', createClusterWithAcceptance(true), undefined, [ACCEPT]],
  ['a cluster is accepted', createClusterWithAcceptance(true), createClusterWithAcceptance(false), [ACCEPT]],
  ['a cluster stays accepted', createClusterWithAcceptance(true), createClusterWithAcceptance(true), []],
  ['a cluster is no longer accepted', createClusterWithAcceptance(false), createClusterWithAcceptance(true), []],
  ['a cluster is created in a set', createClusterInSet('a'), undefined, [`${JOIN} a`]],
  ['a cluster moves', createClusterInSet('b'), createClusterInSet('a'), [`${JOIN} a`, `${JOIN} b`]],
  ['a cluster leaves', createClusterInSet(''), createClusterInSet('a'), [`${JOIN} a`]],
  ['a cluster stays in its set', createClusterInSet('a'), createClusterInSet('a'), []],
  ['a set is bound', createExampleSetBinding('a'), undefined, ['create managedclustersets bind a']],
  ['a binding is updated', createExampleSetBinding('a'), createExampleSetBinding('a'), []],
  ['an executor is set', createWorkWithExecutor('x'), undefined, [`${EXECUTE}:x`]],
  ['an executor changes', createWorkWithExecutor('y'), createWorkWithExecutor('x'), [`${EXECUTE}:y`]],
  ['an executor stays', createWorkWithExecutor('x', 'b'), createWorkWithExecutor('x'), []],
  ['an executor is removed', createExampleManifestWork([createExampleManifest('a')]), createWorkWithExecutor('x'), []],
])('requests the same access reviews as OCM when %s', async (_, object, oldObject, accessReviews) => {
  expect(await validateWrite(object, oldObject)).toEqual({ accessReviews, isDenied: accessReviews.length > 0 });
});

test("never denies the hub's controllers, and trusts no other account of that name", async () => {
  const isDeniedForNamespace = async (namespace: string) =>
    (
      await validateWrite(
        createExampleManifestWork([]),
        undefined,
        `system:serviceaccount:${namespace}:work-controller-sa`,
      )
    ).isDenied;
  expect([await isDeniedForNamespace('open-cluster-management-hub'), await isDeniedForNamespace('shop')]).toEqual([
    false,
    true,
  ]);
});

function listPaths(value: unknown, at: Segment[] = []): Segment[][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => {
    const path = [...at, Array.isArray(value) ? Number(key) : key];
    return [path, ...listPaths(child, path)];
  });
}

test('no rule throws or is skipped for a value of the wrong type at any path', async () => {
  for (const { examples } of ocmPack.create({ manifestLimit: 1000 }).rules) {
    const { failing } = examples!;
    const objectKey = failing.object ? 'object' : 'oldObject';
    for (const path of listPaths(failing[objectKey])) {
      for (const invalidValue of [null, 7, 'text', [], [null], {}]) {
        const draft = new Draft(failing[objectKey]);
        draft.set(path, invalidValue);
        const { summaries } = await runPack({ ...failing, permitted: true, [objectKey]: draft.root });
        expect(summaries.filter((summary) => summary.startsWith('skipped '))).toEqual([]);
      }
    }
  }
});
