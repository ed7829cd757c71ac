import { getGroupVersionKind } from '../core/object.ts';
import { hasPathPrefix } from '../core/field-set.ts';
import { Path } from '../core/path.ts';
import type { Wrapper } from '../render/policy-generator/wrapper.ts';
import { OTHER_CLUSTER_STATE } from './embedded.ts';
import type { Admitter, ManifestReview } from './manifest-review.ts';
import type { ReviewResult } from './review.ts';

/** Validates the object that `wrapper` builds around the manifest. The result's paths are relative to the manifest. */
export async function admitWrappedManifest(
  review: ManifestReview,
  wrapper: Wrapper,
  admit: Admitter,
): Promise<ReviewResult> {
  const object = wrapper.wrapObject(review.object);
  const oldObject = review.oldObject && wrapper.wrapObject(review.oldObject);
  const { findings, skipped, unvalidated } = await admit(
    {
      ...review,
      ...getGroupVersionKind(object),
      object,
      oldObject,
      operation: 'CREATE',
      embedded: true,
      partial: false,
    },
    OTHER_CLUSTER_STATE,
  );
  const isInside = ({ segments }: Path): boolean => hasPathPrefix(segments, wrapper.path);
  const unwrapPath = ({ segments }: Path): Path => Path.of(...segments.slice(wrapper.path.length));
  return {
    findings: findings
      .filter((finding) => isInside(finding.at) && wrapper.concernsManifest(finding))
      .map((finding) => ({
        ...finding,
        at: unwrapPath(finding.at),
        dependsOn: finding.dependsOn?.filter(isInside).map(unwrapPath),
      })),
    skipped: skipped.filter(({ cause }) => !wrapper.wrapsCompleteObject && cause === 'schema'),
    unvalidated: unvalidated?.map((field) => ({ ...field, path: field.path.slice(wrapper.path.length) })),
  };
}
