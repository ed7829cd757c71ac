import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Resource } from '../../../src/core/cluster.ts';
import { isOfKind } from '../../../src/core/kind.ts';
import { getGroupVersionKind } from '../../../src/core/object.ts';
import { Engine } from '../../../src/engine/engine.ts';
import { POLICY_SUMMARIES } from '../../../src/fleet/contents/policy-summary.ts';
import { losses } from '../../../src/packs/fleet/losses.ts';
import { createFileHubSource } from '../../../src/commands/plan/hub-source.ts';
import { HUB_RESOURCES } from '../../../src/commands/plan/objects.ts';
import { writeSnapshot } from '../../../src/commands/snapshot/directory.ts';
import { serializeSnapshotFile } from '../../../src/commands/snapshot/format.ts';
import { ResourceRecorder } from '../../../src/commands/snapshot/recorder.ts';
import { SavedState } from '../../../src/commands/snapshot/saved-state.ts';
import { createTempDirectory } from '../../support/processes.ts';
import {
  createBinding,
  createConfigMap,
  createNamespace,
  createPolicy,
  createReplicaSet,
  createTemplate,
  createWork,
  formatRaw,
  createMustHave,
  createMustNotHave,
  planChange,
} from './changes.ts';
import { EU, FLEET, PROD } from './hub.ts';

/** Saves a snapshot that has the fields of `HUB_RESOURCES` and `summaries`. */
function saveSnapshot(objects: any[], summaries: readonly Resource[]) {
  const files = HUB_RESOURCES.map((resource, index): [string, string] => {
    const { group, kind, copyLabel } = resource;
    const type = { ...resource, keep: (object: any) => ({ apiVersion: object.apiVersion, kind: object.kind }) };
    const recorder = new ResourceRecorder(
      [resource, type, ...summaries.filter((summary) => summary.kind === kind)],
      true,
    );
    for (const object of objects) if (isOfKind(resource, object)) recorder.add(object);
    return [
      `resources/${index}.json`,
      serializeSnapshotFile({ group, resourceKind: kind, copyLabel, ...recorder.getResult() }),
    ];
  });
  const directory = join(createTempDirectory(), 'hub');
  writeSnapshot(directory, new Map(files));
  return directory;
}

function createSnapshotSource(objects: any[], summaries: readonly Resource[]) {
  const state = new SavedState(saveSnapshot(objects, summaries));
  return createFileHubSource([], { objects: HUB_RESOURCES.flatMap((resource) => state.listObjects(resource)), state });
}

const [kept, billing] = [createConfigMap('shop/kept'), createNamespace('billing')];
const createWeb = (items: object[] | string, spec = {}) => createPolicy([createTemplate(items)], spec);

describe.each([
  { title: 'a snapshot of 0.1.0, with no summaries', summaries: [], hasSummaries: false },
  { title: 'a current snapshot', summaries: POLICY_SUMMARIES, hasSummaries: true },
])('$title', ({ summaries, hasSummaries }) => {
  const planWithSnapshot = (stored: any[], oldObjects: any[] | undefined, newObjects: any[]) =>
    planChange(createSnapshotSource([...FLEET, EU, createBinding(), ...stored], summaries), oldObjects, newObjects);

  test.each<[string, any, boolean]>([
    ['mustnothave', createWeb([createMustNotHave(billing)]), true],
    ['mustnothave in raw text', createWeb(formatRaw(createMustNotHave(billing))), true],
    [
      'a templated action',
      createPolicy([createTemplate([createMustNotHave(billing)], { remediationAction: '{{hub .x hub}}' })], {
        remediationAction: undefined,
      }),
      true,
    ],
    ['inform', createWeb([createMustNotHave(billing)], { remediationAction: 'inform' }), false],
    ['musthave', createWeb([createMustHave(kept)]), !hasSummaries],
    ['musthave in raw text', createWeb(formatRaw(createMustHave(kept))), !hasSummaries],
  ])('a wider Placement for a Policy that only it has, with %s', async (_, stored, isBlocked) => {
    const result = await planWithSnapshot([JSON.parse(JSON.stringify(stored))], [EU], [PROD]);
    expect(result.isBlocked, result.text).toBe(isBlocked);
    expect(result.json.summary.losing).toBe(0);
  });

  test.each([
    ['Policy', createWeb([createMustHave(kept), createMustHave(billing)]), createWeb([createMustHave(kept)])],
    ['ManifestWorkReplicaSet', createReplicaSet([kept, billing]), createReplicaSet([kept])],
    ['ManifestWork', createWork([kept, billing]), createWork([kept])],
  ])('compares a %s with --old, and fails --max-loss without it', async (_, large, small) => {
    expect((await planWithSnapshot([large], [large], [small])).text).toContain('deletes Namespace billing');
    expect((await planWithSnapshot([small], [small], [large])).isBlocked).toBe(false);
    expect((await planWithSnapshot([large], [large], [large])).text).toMatch(/^No change/);
    expect((await planWithSnapshot([large], undefined, [small])).isBlocked).toBe(true);
  });

  test('reports the objects of a deleted Namespace as unknown', async () => {
    expect((await planWithSnapshot([], [EU, createNamespace('apps')], [EU])).text).toContain(
      'not all of its objects are known',
    );
  });
});

test('fleet/losses is skipped, with a cause that does not fail check, where a snapshot has no summaries', async () => {
  const state = new SavedState(
    saveSnapshot([...FLEET, EU, createBinding(), createWeb([createMustNotHave(billing)])], []),
  );
  const review = {
    ...getGroupVersionKind(PROD),
    source: 'file',
    operation: 'UPDATE',
    namespace: 'shop',
    object: PROD,
    oldObject: EU,
  } as const;
  const result = await new Engine([{ name: 'fleet', rules: [losses] }]).validate(review, state);
  expect(result).toMatchObject({ findings: [], skipped: [{ rule: 'fleet/losses', cause: 'no-state' }] });
});
