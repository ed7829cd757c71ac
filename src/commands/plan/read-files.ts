// Collects the objects that a set of files would apply to the hub, and the files that cannot be evaluated.
import type { Manifest, BuiltObject } from '../../render/manifest.ts';
import { Renderer, type RenderOptions } from '../../render/renderer.ts';
import type { SkipCause } from '../../render/skip-reasons.ts';
import { KindRecognizer } from '../../render/kind-recognizer.ts';
import { mentionsCoveredKind } from '../../render/type-detection.ts';
import { toCacheItem, type Resource } from '../../core/cluster.ts';
import { jsonEqual, stringAt, type JsonObject } from '../../core/json.ts';
import { findKind, isOfKind, type Kind } from '../../core/kind.ts';
import { hasApiVersionAndKind, metaOf, getGroupVersionKind } from '../../core/object.ts';
import { isNamespacedKind } from '../../fleet/contents/scope.ts';
import { policies, replicaSets } from '../../fleet/delivery-resources.ts';
import { FileSet } from '../../workspace/file-set.ts';
import { Source } from '../../lang/yaml/source.ts';
import { isKustomization } from '../../workspace/walk.ts';
import { KINDS } from '../../kinds/index.ts';
import { WORK } from '../../kinds/ocm.ts';
import { POLICY_GENERATOR } from '../../kinds/policy-generator.ts';
import {
  BUILD_HINT,
  findUnevaluatedChanges,
  RENDER_HINT,
  type SourceTree,
  type UnevaluatedFile,
} from './changed-files.ts';
import { Listings } from './listings.ts';
import {
  getObjectKey,
  HUB_RESOURCES,
  getHubObjectKey,
  namespaces,
  findHubResource,
  type HubObject,
  type HubObjects,
} from './objects.ts';

/** An object whose kind is not among `HUB_RESOURCES`. */
export interface FileObject {
  readonly object: JsonObject;
  readonly file: string;
  /** False if a template, a patch or a placeholder changes it before it is applied. */
  readonly isLiteral: boolean;
}

export interface PlannedFiles {
  readonly objects: HubObjects;
  /** Each version of each object, by `getObjectKey`. The directories of several hubs may define the same name. */
  readonly otherObjects: ReadonlyMap<string, readonly [FileObject, ...FileObject[]]>;
  readonly unread: readonly UnevaluatedFile[];
  /** The identities of objects that are in the files, but not in a form that can be applied. */
  readonly withheld: ReadonlySet<string>;
}

export const NO_FILES: PlannedFiles = { objects: new Map(), otherObjects: new Map(), unread: [], withheld: new Set() };

type FileOptions = Pick<RenderOptions, 'placeholders' | 'namespace'>;

const SKIP_MESSAGES: Record<SkipCause, string> = {
  patch: `it is a kustomize patch; ${BUILD_HINT}`,
  data: 'a kustomization makes it the data of a ConfigMap or a Secret',
  template: `it is a template; ${RENDER_HINT}`,
  type: `the apiVersion or kind of an object is a placeholder; ${RENDER_HINT}`,
};
export const PLANNED_KINDS: readonly Kind[] = [...HUB_RESOURCES, POLICY_GENERATOR];

export function readFiles(
  newFileSet: FileSet,
  oldFileSet: FileSet | undefined,
  options: FileOptions,
): { files: PlannedFiles; old: PlannedFiles | undefined } {
  const [newRenderer, oldRenderer] = [
    createRenderer(newFileSet, options),
    oldFileSet && createRenderer(oldFileSet, options),
  ];
  const files = new FileReader(newRenderer, oldRenderer, options);
  const oldFiles = oldRenderer && new FileReader(oldRenderer, newRenderer, options);
  const reported = new Set([...files.unread, ...(oldFiles?.unread ?? [])].map(({ source }) => source));
  files.unread.push(...findUnevaluatedChanges(files, oldFiles).filter(({ source }) => !reported.has(source)));
  // Most likely the checkout failed or the path is wrong, so every deletion would go unnoticed.
  if (oldFileSet && oldFiles?.hasManifests === false && files.hasManifests) {
    const reason = '--old has no manifests, so nothing can be compared; omit it if every file is new';
    files.unread.push({ source: new Source(oldFileSet.paths.join(', '), ''), reason });
  }
  return { files, old: oldFiles };
}

function createRenderer(files: FileSet, options: FileOptions): Renderer {
  const renderOptions = { ...options, kinds: new KindRecognizer(PLANNED_KINDS) };
  const renderer = new Renderer(files, renderOptions);
  const listed = renderer.builds.readListedFiles();
  if (listed.length === 0) return renderer;
  return new Renderer(
    new FileSet(files.workspace, files.paths, [...files.sources, ...listed], files.context),
    renderOptions,
  );
}

class FileReader implements PlannedFiles, SourceTree {
  readonly objects = new Map<string, HubObject>();
  readonly otherObjects = new Map<string, [FileObject, ...FileObject[]]>();
  readonly withheld = new Set<string>();
  readonly unread: UnevaluatedFile[] = [];
  readonly readSources = new Set<Source>();
  readonly renderer: Renderer;
  readonly #listings: Listings;
  readonly #options: FileOptions;

  constructor(renderer: Renderer, otherVersion: Renderer | undefined, options: FileOptions) {
    this.renderer = renderer;
    this.#listings = new Listings(renderer, otherVersion);
    this.#options = options;
    for (const source of renderer.files.sources) {
      for (const reason of new Set(this.#readSource(source))) if (reason) this.unread.push({ source, reason });
    }
    for (const identity of this.withheld) this.objects.delete(identity);
  }

  get hasManifests(): boolean {
    return this.renderer.files.sources.some(({ text, path }) => /kind["']?\s*:/.test(text) || isKustomization(path));
  }

  /** Records the objects of `source`, and yields a reason for each part of it that cannot be evaluated. */
  *#readSource(source: Source): Generator<string | undefined> {
    const build = this.renderer.builds.findBySource(source);
    if (build) {
      yield this.#listings.getBuildError(build);
      if (build.externalSources.some(({ text }) => mentionsCoveredKind(text, this.renderer.reader.kinds)))
        yield `it includes files from outside the given paths; ${BUILD_HINT}`;
    }
    if (build ?? this.#listings.isUnlisted(source.path)) {
      this.readSources.add(source);
      return;
    }
    let [isPlain, hasTypedObject] = [true, false];
    for (const output of this.renderer.renderSource(source)) {
      isPlain &&= output.is === 'object' && !output.inTemplate;
      hasTypedObject ||= output.is === 'object' && hasApiVersionAndKind(output.object);
      if (output.is === 'skip') yield SKIP_MESSAGES[output.cause];
      else if (output.is === 'broken')
        yield output.otherType ? undefined : `line ${output.location.line}: ${output.message}`;
      // Any other manifest is delivered to managed clusters.
      else if (output.is === 'object' && !output.applyMode && !output.outer) yield this.#readObject(output, source);
    }
    if (isPlain && hasTypedObject) this.readSources.add(source);
  }

  #readObject(manifest: Manifest, source: Source): string | undefined {
    const { type } = manifest;
    if (type?.findings.some(({ severity }) => severity === 'deny'))
      return 'an apiVersion or a kind is wrong; run fleetgate check for details';
    if (type?.kind === POLICY_GENERATOR.kind) return `a PolicyGenerator is not run; ${BUILD_HINT}`;
    const resource = findHubResource(manifest.object);
    if (!resource) {
      this.#readOtherObject(manifest, source);
      return undefined;
    }
    const built = this.#buildHubObjects(manifest, resource, source);
    if (typeof built === 'string') return resource === namespaces ? undefined : built;
    let error: string | undefined;
    for (const hubObject of built) {
      const identity = getHubObjectKey(hubObject);
      const earlier = this.objects.get(identity);
      this.objects.set(identity, hubObject);
      if (!earlier || jsonEqual(pickPlannedFields(earlier), pickPlannedFields(hubObject))) continue;
      this.withheld.add(identity);
      error = `a ${stringAt(hubObject.object, 'kind')} is in the files twice, and differs; plan one hub's files at a time`;
    }
    return error;
  }

  /** Such an object makes the plan incomplete only if it changes. */
  #readOtherObject(manifest: Manifest, source: Source): void {
    if (!hasApiVersionAndKind(manifest.object) || this.renderer.getRole(source).is === 'template') return;
    const { group, version, kind } = getGroupVersionKind(manifest.object);
    const namespaced = isNamespacedKind(group, kind) ?? findKind(KINDS, group, kind)?.namespaced ?? true;
    const definition: Kind = { group, kind, versions: [version], plural: '', namespaced };
    for (const { object, isPatched } of this.#listBuiltObjects(manifest, definition)) {
      const { name, namespace } = metaOf(object);
      const hasIdentity =
        ![name, namespace].some(this.#options.placeholders.hasPlaceholder) &&
        (namespace !== '' || !isOfKind(WORK, object));
      const fileObject = {
        object,
        file: source.file,
        isLiteral: hasIdentity && !isPatched && !manifest.inTemplate,
      };
      const versions = this.otherObjects.get(getObjectKey(object));
      if (versions) versions.push(fileObject);
      else this.otherObjects.set(getObjectKey(object), [fileObject]);
    }
  }

  #listBuiltObjects(manifest: Manifest, kind: Kind): BuiltObject[] {
    return this.renderer
      .listBuiltObjects(manifest, kind)
      .filter(({ buildDirectory = '' }) => !this.#listings.isUnlisted(buildDirectory));
  }

  /** Returns the object as each build outputs it, or the reason why that is unknown. */
  #buildHubObjects(manifest: Manifest, resource: Resource, source: Source): HubObject[] | string {
    const subject = `a ${stringAt(manifest.object, 'kind')}`;
    const built = this.#listBuiltObjects(manifest, resource);
    const findError = ({ object, namespace, isPatched }: BuiltObject): string | undefined => {
      if (manifest.inTemplate) return `${subject} is a template; ${RENDER_HINT}`;
      if (isPatched) return `a kustomization patches ${subject}; ${BUILD_HINT}`;
      if (metaOf(object).name === '') return `${subject} has no name`;
      if (this.#options.placeholders.findFields(toCacheItem(resource, object)).length > 0)
        return `${subject} has placeholders; ${RENDER_HINT}`;
      return resource.namespaced && namespace === undefined
        ? `${subject} names no namespace; give --namespace`
        : undefined;
    };
    const hubObjects = built.map(({ object }) => ({ resource, object, file: source.file }));
    const error = built.map(findError).find((message) => message !== undefined);
    if (error !== undefined) for (const hubObject of hubObjects) this.withheld.add(getHubObjectKey(hubObject));
    return error ?? hubObjects;
  }
}

/** Two versions of an object that agree in these fields give the same plan. */
function pickPlannedFields({ resource, object }: HubObject): unknown {
  return [toCacheItem(resource, object), (resource === policies || resource === replicaSets) && object.spec];
}
