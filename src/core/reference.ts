// References between objects. A rule that uses `findUnresolvedReferences`, `findUnresolvedNames` or
// `requireMatchingObject` also runs in `check` with no cluster state, against the repository index. A rule that calls
// `cluster.get` or `cluster.find` is skipped there.
import type { Item, Resource } from './cluster.ts';
import { discloseNames } from './disclosure.ts';
import { notFound, type Finding } from './finding.ts';
import { isObject, getListAt, valueAt } from './json.ts';
import type { Kind, Reference } from './kind.ts';
import { Path } from './path.ts';
import type { Context } from './rule.ts';
import { didYouMean } from './text.ts';

/** The name in a reference field, and the path of that field. */
export interface ReferencedName {
  readonly name: string;
  readonly at: Path;
  /** Set if the reference specifies the target's namespace. */
  readonly namespace?: string;
  /** The other fields that determine the target, or whether it is missing. */
  readonly dependsOn?: readonly Path[];
}

export interface LookupOptions {
  /** The remediation for a name that is not found. */
  readonly remediation: string;
  /** Narrows a reference to `any-namespace`. */
  readonly namespace?: string | undefined;
  /** Set to false if even an authenticated user may lack permission to list the names. */
  readonly shouldSuggest?: boolean;
}

/** The code of a finding that is based on repository files instead of cluster state. It is never a denial. */
export const NOT_IN_REPOSITORY = 'not-in-repository';

/** The sibling fields of a name that a reference's `resolveTarget` may read. */
const QUALIFIER_KEYS = ['apiVersion', 'kind', 'namespace'];

/** Each suggestion costs a pass over every name. */
const MAX_SUGGESTIONS = 3;

/** Returns the names of objects of `kind` in the declared reference fields of `context.object`. */
export function listReferencedNames(kind: Kind, context: Context): ReferencedName[] {
  return getReferencesToKind(kind, context).flatMap((reference) => collectReferencedNames(reference, context.object));
}

/** Returns a finding for each declared reference to `resource` whose target does not exist. */
export function findUnresolvedReferences(resource: Resource, context: Context, options: LookupOptions): Finding[] {
  return getReferencesToKind(resource, context).flatMap((reference) => {
    const referencedNames = collectReferencedNames(reference, context.object);
    if (referencedNames.length === 0) return [];
    const namespace = reference.in === 'own-namespace' ? context.namespace : options.namespace;
    return findUnresolvedNames(
      referencedNames,
      resource,
      context,
      { ...options, namespace },
      reference.in !== 'cluster',
    );
  });
}

/** Returns a finding for each of `referencedNames` that does not exist in `namespace`, or in any if it is undefined. */
export function findUnresolvedNames(
  referencedNames: readonly ReferencedName[],
  resource: Resource,
  context: Context,
  { remediation, namespace, shouldSuggest = true }: LookupOptions,
  isNamespaced = resource.namespaced !== false,
): Finding[] {
  if (referencedNames.length === 0) return [];
  const { cluster } = context;
  const { repository } = cluster;
  const isAnyNamespace = !repository && isNamespaced && namespace === undefined;
  const names = isAnyNamespace ? new Set(cluster.list(resource).map(({ name }) => name)) : undefined;
  const isMissing = ({ name, namespace: targetNamespace = namespace }: ReferencedName): boolean =>
    repository?.isNameMissing(resource, name, targetNamespace) ??
    !(names?.has(name) ?? cluster.get(resource, name, targetNamespace));
  const listKnownNames = ({ namespace: targetNamespace = namespace }: ReferencedName): Iterable<string> =>
    repository?.listNames(resource, targetNamespace) ??
    cluster.known(resource, targetNamespace).map(({ name }) => name);
  return referencedNames
    .filter(isMissing)
    .map((referencedName, index) =>
      createNotFoundFinding(
        shouldSuggest && index < MAX_SUGGESTIONS ? discloseNames(context, listKnownNames(referencedName)) : [],
        referencedName,
        remediation,
      ),
    )
    .map((finding) => markRepositoryFinding(finding, context));
}

/**
 * Returns the result of `createFinding`, unless an object of `resource` satisfies `test`.
 * @param namespace The namespace to search. Default: all namespaces.
 */
export function requireMatchingObject<T extends object>(
  resource: Resource<T>,
  context: Context,
  { test, namespace }: { readonly test: (item: Item<T>) => boolean; readonly namespace?: string | undefined },
  createFinding: () => Finding,
): Finding[] {
  const { cluster } = context;
  const isMissing =
    cluster.repository?.isMatchMissing(resource, test, namespace) ?? !cluster.find(resource, test, namespace);
  return isMissing ? [markRepositoryFinding(createFinding(), context)] : [];
}

function markRepositoryFinding(finding: Finding, { cluster }: Context): Finding {
  return cluster.repository ? { ...finding, code: NOT_IN_REPOSITORY } : finding;
}

/**
 * Returns a not-found finding that suggests the closest of `candidates`. Pass cluster names through `discloseNames`.
 */
export function createNotFoundFinding(
  candidates: Iterable<string>,
  { name, at, dependsOn }: ReferencedName,
  remediation: string,
): Finding {
  return { ...notFound(at, name, remediation + didYouMean(name, candidates)), dependsOn };
}

function getReferencesToKind({ group, kind }: Kind, { definition }: Context): Reference[] {
  return (definition.references ?? []).filter(({ to }) => to.group === group && to.kind === kind);
}

function collectReferencedNames({ path, isInKeys, resolveTarget }: Reference, object: unknown): ReferencedName[] {
  const referencedNames: ReferencedName[] = [];
  const visitValue = (value: unknown, at: Path, depth: number, parent?: unknown): void => {
    const segment = path[depth];
    if (segment === '*') getListAt(value).forEach((item, index) => visitValue(item, at.child(index), depth + 1));
    else if (segment !== undefined) visitValue(valueAt(value, segment), at.child(segment), depth + 1, value);
    else if (!isInKeys && typeof value === 'string' && value !== '') {
      const resolved = resolveTarget ? resolveTarget(value, parent) : { name: value };
      const dependsOn = resolveTarget && QUALIFIER_KEYS.map((key) => Path.of(...at.segments.slice(0, -1), key));
      if (resolved) referencedNames.push({ ...resolved, at, dependsOn });
    }
    // In a map keyed by name, `*` is the default entry and not a reference.
    else if (isInKeys && isObject(value))
      for (const name in value) if (name !== '*') referencedNames.push({ name, at: at.child(name) });
  };
  visitValue(object, Path.root, 0);
  return referencedNames;
}
