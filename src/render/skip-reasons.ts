import type { UnknownFieldCause } from '../core/unknown-fields.ts';

const RENDER_EXAMPLE = 'as in: helm template CHART | fleetgate check -';
const BUILD_EXAMPLE = 'kustomize build OVERLAY | fleetgate check -';

/** Messages that explain why an input was skipped, and how to validate it. */
export const SKIP_REASONS = {
  patch: `kustomize patches are not objects; check what they build: ${BUILD_EXAMPLE}`,
  data: 'a kustomization makes these files the data of a ConfigMap or a Secret; to validate one, pipe it into fleetgate check -',
  template: `these templates cannot be read until they are rendered; check what they render, ${RENDER_EXAMPLE}`,
  type: `the apiVersion or kind of an object is not known until it is rendered; check what is rendered, ${RENDER_EXAMPLE}`,
  link: 'these symbolic links are broken; restore or remove them',
};

/** The reason why a readable text was not validated. */
export type SkipCause = Exclude<keyof typeof SKIP_REASONS, 'link'>;

/** Messages that explain why a field was not validated, and how to validate it. */
export const UNVALIDATED_REASONS: Record<UnknownFieldCause, string> = {
  placeholder: `fields that depend on a placeholder or a template were not validated; check what is rendered, ${RENDER_EXAMPLE}`,
  template:
    "the output of a policy's templates was not validated; check what they render: policytools template-resolver FILE | fleetgate check -",
  patch: `fields that a patch sets were not validated; check what is built: ${BUILD_EXAMPLE}`,
};
