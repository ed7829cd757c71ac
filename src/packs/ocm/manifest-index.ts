import { notFound, restingOn, type Finding } from '../../core/finding.ts';
import { valueAt } from '../../core/json.ts';
import { findKind } from '../../core/kind.ts';
import { getGroupVersionKind } from '../../core/object.ts';
import { Path } from '../../core/path.ts';
import { didYouMean } from '../../core/text.ts';
import { KINDS } from '../../kinds/index.ts';
import { IDENTITY_FIELDS, type Manifest } from './subjects.ts';

/** A reference from a work's settings to one of its manifests. */
export type ResourceIdentifier = Partial<Record<'group' | 'resource' | 'namespace' | 'name', string>>;

const WILDCARD = '*';
/** A suggestion compares the resource with every plural, so none is computed above this number of plurals. */
const MAX_SUGGESTION_CANDIDATES = 50;

/**
 * An index of manifests, used to find identifiers that match none. Only the managed cluster knows the plural and the
 * scope of a custom kind, so an identifier is assumed to match when those are unknown. A part that contains `*` always
 * matches.
 */
export class ManifestIndex {
  /** The possible plurals of the manifests, keyed by group, namespace and name. Namespace and name may be `*`. */
  readonly #plurals = new Map<string, Set<string>>();
  /**
   * The path of the first missing identity field. If the object is partial, the complete object may set it and match.
   */
  #missingFieldPath: Path | undefined;

  constructor(manifests: readonly Manifest[], at: Path) {
    for (const [index, manifest] of manifests.entries()) {
      const missing = IDENTITY_FIELDS.find((field) => valueAt(manifest, ...field) === undefined);
      this.#missingFieldPath ??= missing && at.child(index, ...missing);
      const { group, kind } = getGroupVersionKind(manifest);
      const { name = '', namespace = '' } = manifest.metadata ?? {};
      // The agent drops the namespace of a cluster-scoped object.
      const namespaced = findKind(KINDS, group, kind)?.namespaced;
      const namespaces = [WILDCARD, ...(namespaced === false ? [] : [namespace]), ...(namespaced === true ? [] : [''])];
      for (const key of namespaces.flatMap((candidate) => [
        getIndexKey(group, candidate, name),
        getIndexKey(group, candidate, WILDCARD),
      ])) {
        const plurals = this.#plurals.getOrInsertComputed(key, () => new Set<string>());
        for (const plural of guessPlurals(kind)) plurals.add(plural);
      }
    }
  }

  /**
   * Returns a finding if the identifier matches no manifest.
   * @param effect The consequence of the mismatch, for the message.
   */
  validateIdentifier(
    { group = '', resource = '', namespace = '', name = '' }: ResourceIdentifier,
    at: Path,
    effect: string,
  ): Finding[] {
    if (resource === '' || name === '') return [];
    const [namespaceKey = '', nameKey = ''] = [namespace, name].map((part) =>
      part.includes(WILDCARD) ? WILDCARD : part,
    );
    const reportMismatch = (field: string, value: string, remediation: string): Finding[] => [
      restingOn(
        notFound(at.child(field), value, `this matches no manifest, so ${effect}; ${remediation}`),
        at,
        this.#missingFieldPath ?? at,
      ),
    ];
    const plurals = this.#plurals.get(getIndexKey(group, namespaceKey, nameKey));
    if (plurals) {
      if (plurals.has(resource) || mayBeIrregular(group, resource, plurals)) return [];
      return reportMismatch(
        'resource',
        resource,
        `write the plural of its kind in lower case${didYouMean(resource, plurals.size > MAX_SUGGESTION_CANDIDATES ? [] : plurals)}`,
      );
    }
    if (this.#plurals.has(getIndexKey(group, WILDCARD, nameKey)))
      return reportMismatch('namespace', namespace, "give the manifest's namespace, or none if it is cluster-scoped");
    if (this.#plurals.has(getIndexKey(group, WILDCARD, WILDCARD)))
      return reportMismatch('name', name, 'give the name and the group of one');
    return reportMismatch('group', group, 'give the group of its apiVersion, with no version, and none for "v1"');
  }
}

function getIndexKey(group: string, namespace: string, name: string): string {
  return `${group} ${namespace} ${name}`;
}

function guessPlurals(kind: string): string[] {
  const lower = kind.toLowerCase();
  // A kind that is already plural, such as Endpoints.
  if (/[^s]s$/.test(lower)) return [lower, `${lower}es`];
  if (/(?:[sxz]|[cs]h)$/.test(lower)) return [`${lower}es`];
  return [`${lower.replace(/(?<=[^aeiou])y$/, 'ie')}s`];
}

/**
 * Returns whether `resource` may be the irregular plural of a custom kind. A CRD can declare any lowercase plural, but
 * is assumed not to use its kind's singular.
 */
function mayBeIrregular(group: string, resource: string, plurals: ReadonlySet<string>): boolean {
  const isCustom = group.includes('.') && !group.endsWith('.k8s.io');
  return (
    isCustom && resource === resource.toLowerCase() && !guessPlurals(resource).some((plural) => plurals.has(plural))
  );
}
