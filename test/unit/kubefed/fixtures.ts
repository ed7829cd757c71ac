import { kubefedPack } from '../../../src/packs/kubefed/index.ts';
import { createPackTester } from '../../support/pack-tester.ts';

export const pack = kubefedPack.create({ federatedGroups: ['types.example.com'] });
export const runPack = createPackTester(pack);

export const mergeMetadata = (object: any, metadata: object) => ({
  ...object,
  metadata: { ...object.metadata, ...metadata },
});
export const moveToNamespace = (namespace: string, ...objects: any[]) =>
  objects.map((object) => mergeMetadata(object, { namespace }));
export const markDeleting = (object: any) => mergeMetadata(object, { deletionTimestamp: '2026-03-01T10:00:00Z' });

/** Returns a copy of `object` in the kubefed.k8s.io API groups, which KubeFed used in mid-2019. */
export const toLegacyApiGroup = (object: any) =>
  JSON.parse(JSON.stringify(object).replaceAll('kubefed.io', 'kubefed.k8s.io'));
