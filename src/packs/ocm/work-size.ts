import { asWarning, tooLong } from '../../core/finding.ts';
import type { JsonObject } from '../../core/json.ts';
import { defineRule, type Rule } from '../../core/rule.ts';
import { formatCount } from '../../core/text.ts';
import { createExampleManifest, createExampleManifestWork } from './examples.ts';
import { workManifests, type Manifest } from './subjects.ts';

/** The API server rejects a larger object, so with a higher `limit` this rule has no failing example. */
const MAX_OBJECT_BYTES = 3 * 2 ** 20;
const ESCAPED_BY_GO = /[<>&\u2028\u2029]/g;

/** Returns the size of `manifest` in bytes as OCM computes it: the API server's JSON, encoded as one protobuf field. */
function getManifestSize(manifest: Manifest): number {
  const bytes = Buffer.byteLength(JSON.stringify(manifest).replace(ESCAPED_BY_GO, '\\u0000'));
  const lengthBytes = Math.ceil((32 - Math.clz32(bytes)) / 7);
  return 1 + lengthBytes + bytes;
}

function getTotalSize(manifests: readonly Manifest[]): number {
  return manifests.reduce((total, manifest) => total + getManifestSize(manifest), 0);
}

export function createWorkSizeRule(limit: number): Rule<readonly Manifest[]> {
  const createWorkWithPage = (page: string): JsonObject =>
    createExampleManifestWork([{ ...createExampleManifest('site'), data: { page } }]);
  return defineRule({
    id: 'ocm/work-size',
    summary: "A ManifestWork's manifests must fit in the size limit, packs.ocm.manifestLimit.",
    why: 'OCM rejects a larger ManifestWork, to leave room for its status in the same object.',
    subject: workManifests,
    check: (manifests, at, context) => {
      const size = getTotalSize(manifests);
      if (size <= limit) return [];
      const remediation = `the manifests take ${formatCount(size, 'byte')}, and the limit is ${formatCount(limit, 'byte')}; split them among several works, or raise packs.ocm.manifestLimit if the hub allows more`;
      const isShrinking = size < getTotalSize(context.previous(workManifests) ?? []);
      const finding = { ...tooLong(at, remediation), value: size };
      return [isShrinking ? asWarning(finding) : finding];
    },
    examples:
      limit > MAX_OBJECT_BYTES
        ? undefined
        : { failing: { object: createWorkWithPage('x'.repeat(limit)) }, passing: { object: createWorkWithPage('x') } },
  });
}
