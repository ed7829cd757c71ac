import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createExampleManagedCluster } from '../../../src/packs/ocm/examples.ts';
import { isAllowed, runPack } from './fixtures.ts';

const ORIGINAL_VALUE_ANNOTATION = 'fleetgate.dev/original-name-label';
const RESTORE_LABEL = 'velero.io/restore-name';
const WARNED = ['warn name-label metadata.labels.name'];

const createClusterWithMetadata = (metadata: object) => ({ ...createExampleManagedCluster(), metadata });
const createCluster = (labels?: object, annotations?: object) =>
  createClusterWithMetadata({ name: 'east', ...(labels && { labels }), ...(annotations && { annotations }) });
const matching = createCluster({ name: 'east' });
const mismatched = createCluster({ name: 'claim' });
const rewritten = createCluster({ name: 'east' }, { [ORIGINAL_VALUE_ANNOTATION]: 'claim' });
const createRestoredCluster = (name: string, restore = 'monday') => createCluster({ name, [RESTORE_LABEL]: restore });

test.each([
  ['a create with no labels', undefined, createCluster(), matching, []],
  ['a create with another value', undefined, mismatched, rewritten, WARNED],
  [
    'a create with an empty value',
    undefined,
    createCluster({ name: '' }),
    createCluster({ name: 'east' }, { [ORIGINAL_VALUE_ANNOTATION]: '' }),
    WARNED,
  ],
  ['a removal', matching, createCluster(), matching, WARNED],
  ['the removal of a stored mismatched value', mismatched, createCluster(), rewritten, WARNED],
  ['an update of a cluster that never had it', createCluster(), createCluster(), matching, []],
  [
    'the annotated value again',
    rewritten,
    createCluster({ name: 'claim' }, { [ORIGINAL_VALUE_ANNOTATION]: 'claim' }),
    rewritten,
    WARNED,
  ],
  ['the annotated value again, by replace', rewritten, mismatched, rewritten, WARNED],
  ['the value from Git, which ACM has overwritten in the stored cluster', matching, mismatched, rewritten, WARNED],
  ['a change from one mismatched value to another', createCluster({ name: 'x' }), mismatched, rewritten, WARNED],
  [
    "a change that adds Velero's label",
    matching,
    createRestoredCluster('claim'),
    createCluster({ name: 'east', [RESTORE_LABEL]: 'monday' }, { [ORIGINAL_VALUE_ANNOTATION]: 'claim' }),
    WARNED,
  ],
  [
    'a restore with no label',
    undefined,
    createCluster({ [RESTORE_LABEL]: 'monday' }),
    createRestoredCluster('east'),
    [],
  ],
])('sets the label on %s', async (_, oldObject, object, expected, expectedSummaries) => {
  const result = await runPack({ object, oldObject });
  expect(result.object).toEqual(expected);
  expect(result.summaries).toEqual(expectedSummaries);
});

test.each([
  ['a stored mismatched value', mismatched, createCluster({ name: 'claim', team: 'a' }), WARNED],
  ['a restore', undefined, createRestoredCluster('claim'), WARNED],
  ['a repair', mismatched, matching, []],
])('makes no edit on %s', async (_, oldObject, object, expectedSummaries) => {
  const result = await runPack({ object, oldObject });
  expect(result.object).toBe(object);
  expect(result.summaries).toEqual(expectedSummaries);
});

test('makes no edit when only a finalizer is removed, so that the update is never denied', async () => {
  const object = createClusterWithMetadata({ name: 'east' });
  const result = await runPack({
    object,
    oldObject: createClusterWithMetadata({ name: 'east', finalizers: ['example.com/hold'] }),
  });
  expect(result.object).toBe(object);
});

test('generates a name from generateName that is a valid label value', async () => {
  const short = await runPack({
    object: createClusterWithMetadata({ generateName: 'pool-', labels: { name: 'claim' } }),
  });
  const { name, labels, annotations } = short.object.metadata as any;
  expect(name).toMatch(/^pool-[a-z0-9]{5}$/);
  expect({ labels, annotations }).toEqual({ labels: { name }, annotations: { [ORIGINAL_VALUE_ANNOTATION]: 'claim' } });

  const long = await runPack({ object: createClusterWithMetadata({ generateName: 'a'.repeat(80) }) });
  expect((long.object.metadata as any).labels.name).toHaveLength(63);
  expect(long.summaries).toEqual([]);
});

test('adds no label that the API server would reject, so a cluster with too long a name can be deleted', async () => {
  const name = 'a'.repeat(64);
  const object = createClusterWithMetadata({ name });
  const result = await runPack({
    object,
    oldObject: createClusterWithMetadata({ name, finalizers: ['example.com/hold'] }),
  });
  expect(result.object).toBe(object);
  expect(isAllowed(result)).toBe(true);
});

test('leaves a label of the wrong type for validation to report', async () => {
  const object = createCluster({ name: 7 });
  expect((await runPack({ object })).object).toBe(object);
});

test('mutates idempotently', async () => {
  const value = fc.constantFrom('east', 'claim', 'other', '');
  const optionalKeys = { requiredKeys: [] };
  const cluster = fc
    .tuple(
      fc.record({ name: value, [RESTORE_LABEL]: value }, optionalKeys),
      fc.record({ [ORIGINAL_VALUE_ANNOTATION]: value }, optionalKeys),
    )
    .map(([labels, annotations]) => createCluster(labels, annotations));
  const property = fc.asyncProperty(cluster, fc.option(cluster, { nil: undefined }), async (sent, oldObject) => {
    const { object } = await runPack({ object: sent, oldObject });
    expect((await runPack({ object, oldObject })).object).toBe(object);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
