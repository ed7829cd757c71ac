import { basename, dirname } from 'node:path';
import { isObject, stringAt, valueAt, type JsonObject } from '../core/json.ts';
import type { Kind } from '../core/kind.ts';
import { resolveTokens, type UnknownFields } from '../core/unknown-fields.ts';
import { POLICY_GROUP } from '../kinds/policy.ts';
import type { Source } from '../lang/yaml/source.ts';
import type { ClusterDefinitions } from '../schema/openapi/known-schemas.ts';
import { computeDirectoryDigest } from '../workspace/digest.ts';
import type { FileSet } from '../workspace/file-set.ts';
import { BuildIndex } from './build-index.ts';
import { FileCrds } from './crds.ts';
import { DescribedKinds } from './described-kinds.ts';
import type { UnparsableDocument, SkippedText } from './documents.ts';
import type { KindRecognizer } from './kind-recognizer.ts';
import type { Builds } from './kustomize/builds.ts';
import type { ObjectIdentity } from './kustomize/targets.ts';
import { Layout, type FileRole } from './layout.ts';
import type { BuiltObject, Manifest, ResolvedObject } from './manifest.ts';
import { SourceInspector, type DocumentFacts } from './source-inspector.ts';
import type { SourceObject } from './source-objects.ts';
import { SourceReader } from './source-reader.ts';
import { createManifestUnknownFields } from './unknown/manifest-fields.ts';
import type { Placeholders } from './unknown/placeholders.ts';

export interface RenderOptions {
  readonly kinds: KindRecognizer;
  readonly placeholders: Placeholders;
  /** The default for objects that specify no namespace. */
  readonly namespace: string | undefined;
  /** Omits duplicate definitions and missing paths from the source facts, since they require every build. */
  readonly omitsBuildFacts?: boolean;
  /** Undefined when the schema rule is disabled. */
  readonly schemas?: { readonly cluster: ClusterDefinitions | undefined } | undefined;
}

/** Turns a set of files and their context into manifests. */
export class Renderer {
  readonly reader: SourceReader;
  readonly layout: Layout;
  readonly describedKinds: DescribedKinds | undefined;
  readonly files: FileSet;
  readonly builds: BuildIndex;
  readonly #inspector: SourceInspector;
  readonly #options: RenderOptions;

  constructor(files: FileSet, options: RenderOptions) {
    this.files = files;
    this.#options = options;
    this.layout = new Layout(files);
    this.builds = new BuildIndex(this.layout);
    const { schemas, kinds, placeholders } = options;
    this.reader = new SourceReader(this.layout, kinds, placeholders);
    this.#inspector = new SourceInspector(this.layout, placeholders);
    this.describedKinds = schemas && new DescribedKinds(schemas.cluster, new FileCrds(this.reader));
  }

  /**
   * Yields the manifests of `source`, and the parts of it that cannot be rendered, one document at a time. Call it once
   * for each source, since a repeated object is a duplicate definition.
   */
  *renderSource(source: Source): Generator<Manifest | DocumentFacts | SkippedText | UnparsableDocument> {
    const textFilter = this.describedKinds?.mayBeInTemplate(source) ? () => true : undefined;
    let builds: Builds | undefined;
    for (const input of this.reader.readObjects(source, textFilter)) {
      // A nested object directly follows its container, and belongs to the same kustomize builds.
      if (input.is === 'object' && !input.outer) builds = this.layout.getBuilds(source, input.object);
      yield input.is === 'object' ? this.#createManifest(input, builds) : input;
    }
    if (this.#options.omitsBuildFacts) return;
    const kustomizationFacts = this.#inspector.inspectKustomization(source);
    if (kustomizationFacts) yield kustomizationFacts;
  }

  getRole(source: Source): FileRole {
    return this.layout.getRole(source);
  }

  /** Returns a digest of all the files of the chart that the given source defines, or undefined if it defines none. */
  computeChartDigest({ path }: Source): string | undefined {
    return basename(path) === 'Chart.yaml' ? computeDirectoryDigest(this.files.workspace, dirname(path)) : undefined;
  }

  /** Returns `manifest` as each build outputs it, or as it is if there is no build. */
  listBuiltObjects(manifest: Manifest, kind: Kind): BuiltObject[] {
    const { finalStages = [], stages = [] } = manifest.builds ?? {};
    const isPatched = stages.some(({ patched }) => patched.length > 0);
    return (finalStages.length > 0 ? finalStages : [undefined]).map((stage) => ({
      ...this.resolveMetadata(manifest, kind, stage?.identity),
      buildDirectory: stage?.kustomization.directory,
      isPatched,
    }));
  }

  /**
   * Returns the object with its effective metadata and namespace.
   * @param built The object's identity after a kustomize build.
   */
  resolveMetadata(
    {
      object: rawObject,
      applyMode,
      unknownFields,
    }: Pick<SourceObject, 'object' | 'applyMode'> & { unknownFields?: UnknownFields },
    { namespaced }: Kind,
    built?: ObjectIdentity,
  ): ResolvedObject {
    const object = built ? mergeMetadata(rawObject, getBuiltMetadata(built, rawObject)) : rawObject;
    if (namespaced === false) return { object, namespace: '' };
    const declaredNamespace = stringAt(object, 'metadata', 'namespace');
    if (declaredNamespace !== '') {
      const isUnknown =
        this.#options.placeholders.hasPlaceholder(declaredNamespace) || unknownFields?.isCopiedInto(declaredNamespace);
      return { object, namespace: isUnknown ? undefined : declaredNamespace };
    }
    // `--namespace` does not apply to an object that is delivered to other clusters.
    const namespace = applyMode ? undefined : this.#options.namespace;
    return { object: namespace !== undefined && namespaced ? mergeMetadata(object, { namespace }) : object, namespace };
  }

  /** @param isPolicy Whether `{{ … }}` may be a policy template, which rules validate, instead of a placeholder. */
  createUnknownFields(manifest: SourceObject & Pick<Manifest, 'builds'>, isPolicy: boolean): UnknownFields {
    return createManifestUnknownFields(manifest, isPolicy, this.layout, this.#options.placeholders);
  }

  #createManifest(sourceObject: SourceObject, builds: Builds | undefined): Manifest {
    const { is, locator, path, applyMode, outer, pathInOuter } = sourceObject;
    const type = applyMode === 'absent' ? undefined : this.#recognizeType(sourceObject.object);
    const printedFields = resolveTokens(sourceObject.object, 'placeholder', locator.document.tokens);
    const { object, namespace } = type
      ? this.resolveMetadata({ object: sourceObject.object, applyMode, unknownFields: printedFields }, type.covered)
      : { object: sourceObject.object, namespace: undefined };
    const inTemplate = locator.document.isCertain !== undefined;
    const sourceFacts = this.#inspector.inspectObject(
      sourceObject,
      type,
      this.#options.omitsBuildFacts ? undefined : builds,
    );
    return {
      is,
      object,
      namespace,
      type,
      locator,
      path,
      applyMode,
      outer,
      pathInOuter,
      inTemplate,
      builds,
      unknownFields: type
        ? this.createUnknownFields({ ...sourceObject, object, builds }, type.covered.group === POLICY_GROUP)
        : printedFields,
      sourceFacts,
    };
  }

  #recognizeType(object: JsonObject): Manifest['type'] {
    const known = this.#options.kinds.recognize(object);
    return this.describedKinds ? this.describedKinds.recognize(object, known) : known;
  }
}

function getBuiltMetadata(
  { names: [name], namespaces: [namespace], labels }: ObjectIdentity,
  rawObject: JsonObject,
): JsonObject {
  const declaredLabels = valueAt(rawObject, 'metadata', 'labels') ?? {};
  return {
    ...(stringAt(rawObject, 'metadata', 'name') !== '' && { name }),
    ...(namespace !== '' && { namespace }),
    ...(isObject(declaredLabels) && Object.keys(labels).length > 0 && { labels: { ...declaredLabels, ...labels } }),
  };
}

function mergeMetadata(object: JsonObject, overrides: JsonObject): JsonObject {
  return isObject(object.metadata) ? { ...object, metadata: { ...object.metadata, ...overrides } } : object;
}
