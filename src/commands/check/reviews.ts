// Builds the engine's input for a manifest, from all that its files say about how it is applied.
import { stringAt, type JsonObject } from '../../core/json.ts';
import { getGroupVersionKind } from '../../core/object.ts';
import { UnknownFields } from '../../core/unknown-fields.ts';
import type { BuiltVersion, ManifestReview } from '../../engine/manifest-review.ts';
import { POLICY_GENERATOR } from '../../kinds/policy-generator.ts';
import type { CoveredManifest, Manifest } from '../../render/manifest.ts';
import type { Wrapper } from '../../render/policy-generator/wrapper.ts';
import type { Renderer } from '../../render/renderer.ts';
import { isExternalTemplate } from '../../render/unknown/manifest-fields.ts';
import type { OldVersion } from './old-versions.ts';

const VERSION_PATTERN = /^v\d+(?:(?:alpha|beta)\d+)?$/;

/** A manifest, or the stand-in for a document that is not one. */
type FactsInput = Pick<Manifest, 'object' | 'sourceFacts'> & Partial<Pick<Manifest, 'type' | 'namespace'>>;

/** Returns the review of the source text of `input`. */
export function createSourceTextReview(
  { object, type, namespace, sourceFacts }: FactsInput,
  old: OldVersion | undefined,
): ManifestReview {
  const { group, version, kind } = getGroupVersionKind(object);
  return {
    source: 'file',
    operation: old ? 'UPDATE' : 'CREATE',
    group,
    version,
    kind: type?.kind ?? kind,
    namespace: namespace ?? (stringAt(object, 'metadata', 'namespace') || undefined),
    object,
    oldObject: old?.object,
    unknownFields: UnknownFields.none,
    sourceFacts: { ...sourceFacts, old: old?.sourceFacts },
  };
}

export function createManifestReview(
  renderer: Renderer,
  manifest: CoveredManifest,
  old: OldVersion | undefined,
  sourceText: ManifestReview | undefined,
): ManifestReview {
  const { object, type, namespace, applyMode, unknownFields } = manifest;
  const { describedKinds } = renderer;
  const { version } = getGroupVersionKind(object);
  let builds: BuiltVersion[] | undefined;
  return {
    source: 'file',
    operation: old && !applyMode ? 'UPDATE' : 'CREATE',
    group: type.covered.group,
    // A misspelled or unknown version is validated as the current version.
    version: VERSION_PATTERN.test(version) ? version : type.covered.versions[0],
    kind: type.kind,
    namespace,
    object,
    oldObject: old?.object,
    embedded: applyMode !== undefined,
    partial: applyMode === 'partial',
    schemas: describedKinds?.schemas,
    describeSchemaUncertainty: () => describedKinds?.describeUncertainty(manifest),
    unknownFields,
    oldUnknownFields: old?.unknownFields,
    isUnchanged: old?.isUnchanged,
    listBuilds: () => (builds ??= listBuiltVersions(renderer, manifest, old?.object)),
    ignoresPolicyTemplates: () => ignoresPolicyTemplates(renderer, manifest),
    sourceText,
  };
}

/** Returns the review of the ConfigurationPolicy in which a generator wraps `manifest`. */
export function createWrapperReview(
  renderer: Renderer,
  manifest: Manifest,
  wrapper: Wrapper,
  old: OldVersion | undefined,
): ManifestReview {
  return {
    source: 'file',
    operation: 'CREATE',
    ...getGroupVersionKind(manifest.object),
    namespace: undefined,
    object: manifest.object,
    oldObject: old?.object,
    schemas: renderer.describedKinds?.schemas,
    unknownFields: renderer.createUnknownFields(manifest, true),
    isUnchanged: old?.isUnchanged,
    ignoresPolicyTemplates: () => ignoresPolicyTemplates(renderer, manifest),
    wrapper,
  };
}

function ignoresPolicyTemplates(renderer: Renderer, manifest: Manifest): boolean {
  const { applyMode, locator } = manifest;
  return (
    isExternalTemplate(manifest) ||
    (applyMode !== undefined && renderer.getRole(locator.document.source).templatesDisabled === true)
  );
}

/** Returns the new and old object for each distinct build, or their source forms if there is no build. */
function listBuiltVersions(
  renderer: Renderer,
  manifest: CoveredManifest,
  oldObject: JsonObject | undefined,
): BuiltVersion[] {
  const { object, type, applyMode, outer, builds, locator } = manifest;
  if (type.covered === POLICY_GENERATOR)
    return renderer.layout
      .getGeneratedNamespaces(locator.document.source)
      .map((namespace) => ({ object, oldObject, namespace }));
  const identities = new Map(
    (outer ? undefined : builds)?.finalIdentities.map((identity) => [
      JSON.stringify([identity.names[0], identity.namespaces[0], identity.labels]),
      identity,
    ]),
  );
  if (identities.size === 0) return [{ object, oldObject, namespace: manifest.namespace }];
  return [...identities.values()].map((identity) => ({
    ...renderer.resolveMetadata(manifest, type.covered, identity),
    oldObject: oldObject && renderer.resolveMetadata({ object: oldObject, applyMode }, type.covered, identity).object,
  }));
}
