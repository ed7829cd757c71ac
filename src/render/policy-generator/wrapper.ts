// A PolicyGenerator wraps each of its manifests in a ConfigurationPolicy, in which `{{ … }}` is a policy template.
import type { FieldPath } from '../../core/field-set.ts';
import type { Finding } from '../../core/finding.ts';
import type { JsonObject } from '../../core/json.ts';
import { getApiVersion } from '../../core/kind.ts';
import { getGroupVersionKind } from '../../core/object.ts';
import { CONFIGURATION_POLICY } from '../../kinds/policy.ts';
import { isBareSpec, type SourceObject } from '../source-objects.ts';

/** The object that is applied in place of a manifest. */
export interface Wrapper {
  readonly wrapObject: (manifest: JsonObject) => JsonObject;
  /** The path of the manifest in the wrapper. */
  readonly path: FieldPath;
  /** Returns whether a finding under `path` holds for every wrapper that the generator may create. */
  readonly concernsManifest: (finding: Pick<Finding, 'at' | 'offset' | 'dependsOn'>) => boolean;
  /** Whether the manifest is a complete object, whose own review reports what is skipped or not validated. */
  readonly wrapsCompleteObject: boolean;
}

function createPolicy(spec: JsonObject): JsonObject {
  const { kind } = CONFIGURATION_POLICY;
  return { apiVersion: getApiVersion(CONFIGURATION_POLICY), kind, metadata: { name: 'generated' }, spec };
}

const SPEC_WRAPPER: Wrapper = {
  wrapObject: createPolicy,
  path: ['spec'],
  // A generator may set the policy's `namespaceSelector`.
  concernsManifest: ({ at, offset, dependsOn = [] }) =>
    (offset !== undefined || at.segments[1] === 'object-templates') &&
    !dependsOn.some(({ segments }) => segments[1] === 'namespaceSelector'),
  wrapsCompleteObject: false,
};

const OBJECT_WRAPPER: Wrapper = {
  // `mustnothave` prevents the rules for the manifest's kind from running a second time.
  wrapObject: (objectDefinition) =>
    createPolicy({ 'object-templates': [{ complianceType: 'mustnothave', objectDefinition }] }),
  path: ['spec', 'object-templates', 0, 'objectDefinition'],
  concernsManifest: ({ offset }) => offset !== undefined,
  wrapsCompleteObject: true,
};

/**
 * Returns the wrapper of a bare spec, or of an object that has templates and that a generator lists. Policies are never
 * wrapped, and Gatekeeper objects may not be.
 */
export function findWrapper({ object, applyMode, outer, locator }: SourceObject): Wrapper | undefined {
  if (outer) return undefined;
  if (isBareSpec(object)) return SPEC_WRAPPER;
  if (applyMode === undefined) return undefined;
  const { group, kind } = getGroupVersionKind(object);
  const isPlain = kind !== '' && group !== CONFIGURATION_POLICY.group && !group.endsWith('.gatekeeper.sh');
  return isPlain && locator.document.text.includes('{{') ? OBJECT_WRAPPER : undefined;
}
