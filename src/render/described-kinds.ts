// Applies user-supplied schemas: recognizes the kinds that only they describe, and refines the kinds that rules cover.
import type { JsonObject } from '../core/json.ts';
import { getGroupVersionKind } from '../core/object.ts';
import { escapeControlCharacters } from '../core/text.ts';
import type { Source } from '../lang/yaml/source.ts';
import { KnownSchemas, type ClusterDefinitions } from '../schema/openapi/known-schemas.ts';
import { findMentionedTypes } from '../schema/openapi/mentions.ts';
import type { FileCrds } from './crds.ts';
import type { CoveredManifest } from './manifest.ts';
import type { RecognizedType } from './kind-recognizer.ts';

export class DescribedKinds {
  readonly schemas: KnownSchemas;
  readonly #isEmpty: boolean;
  readonly #files: FileCrds;

  constructor(cluster: ClusterDefinitions | undefined, files: FileCrds) {
    this.#files = files;
    this.schemas = new KnownSchemas(cluster, files);
    this.#isEmpty = !cluster && !files.mayApply;
  }

  /**
   * Returns the type of `object`, taking the schemas into account.
   * @param known The type that the rules recognize, if any.
   */
  recognize(object: JsonObject, known: RecognizedType | undefined): RecognizedType | undefined {
    if (this.#isEmpty || !this.schemas.hasSchema(object)) return known;
    const { group, version, kind } = getGroupVersionKind(object);
    const definition = this.schemas.getDefinition(object);
    if (known?.covered.group === group && known.kind === kind) {
      if (!definition) return known;
      // The schemas determine which versions are served, and the schema rule reports an unserved version.
      const findings = definition.getRootSchema(object)
        ? known.findings.filter(({ severity }) => severity === 'warn')
        : [];
      return { ...known, findings };
    }
    // A patch or a SOPS-encrypted object is not applied in its source form.
    if (object.$patch !== undefined || object.sops !== undefined) return undefined;
    const covered = { group, versions: [version] as const, kind, plural: '', namespaced: definition?.namespaced };
    return { covered, kind, findings: [], isOnlyDescribed: true };
  }

  /**
   * Returns whether the source is a template that may produce a kind which a schema describes, even if no rule covers
   * it.
   */
  mayBeInTemplate({ text }: Source): boolean {
    if (this.#isEmpty || !text.includes('{{')) return false;
    const { groups, kinds } = findMentionedTypes([text]);
    return [...groups].some((group) =>
      [...kinds].some((kind) => this.schemas.hasSchema({ apiVersion: `${group}/v1`, kind })),
    );
  }

  /**
   * Returns a suffix for the messages of the schema's findings if it may not apply to `manifest`, and otherwise
   * undefined. A chart often has a branch per Kubernetes or operator release, while the schemas belong to one release.
   * A CRD elsewhere in the repository may not be the installed one.
   */
  describeUncertainty({ object, inTemplate, type, locator }: CoveredManifest): string | undefined {
    const { group, kind } = getGroupVersionKind(object);
    // A platform installs the CRDs of the built-in kinds, and a CRD that lacks the object's version is from another release.
    const trustsAdjacent =
      type.isOnlyDescribed === true && this.schemas.getDefinition(object)?.getRootSchema(object) !== undefined;
    const crdFile = this.schemas.isOnCluster(object)
      ? undefined
      : this.#files.findUncertainFile(group, kind, locator.document.source, trustsAdjacent);
    if (crdFile !== undefined) return escapeControlCharacters(` (by the CRD in ${crdFile})`);
    return inTemplate ? '' : undefined;
  }
}
