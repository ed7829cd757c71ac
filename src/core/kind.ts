import { stringAt, valueAt, type JsonObject } from './json.ts';
import { getGroupVersionKind } from './object.ts';

/** A type of object in the Kubernetes API. */
export interface Kind {
  /** '' for the core group. */
  readonly group: string;
  /** The current version first. Rules match an object of any version. */
  readonly versions: readonly [string, ...string[]];
  /** A trailing `*` matches every kind of the group with that prefix; `plural` is then `*` too. */
  readonly kind: string;
  readonly plural: string;
  /** Undefined for a `*` kind, which has members of both scopes. */
  readonly namespaced?: boolean;
  /** For a `*` kind, the plurals that are usually installed. RBAC cannot match by prefix, so it names these. */
  readonly members?: readonly string[];
  /** By list field name, the dotted path of the field that identifies an item, if that is not `name` or `key`. */
  readonly listKeys?: Readonly<Record<string, string>>;
  /** Set if an object of this kind embeds others, for delivery to another cluster. */
  readonly embeds?: Embedding;
  readonly references?: readonly Reference[];
  /** The label that contains the name of a controller's copy of another object. Objects that have it are not cached. */
  readonly copyLabel?: string | undefined;
  /** Set together with `copyLabel`. */
  readonly copyNamespace?: CopyNamespace | undefined;
  /**
   * The objects that the platform creates, which a repository need not define: NAME, NAMESPACE/NAME or a name pattern.
   */
  readonly builtIn?: readonly (string | RegExp)[];
  /** Whether other well-known projects have a kind of this name, so that the name alone does not identify the group. */
  readonly hasAmbiguousName?: boolean;
  /** Returns a remediation if the API server rejects `name` for this kind. Absent if the naming rule is not known. */
  readonly getNameError?: (name: string) => string | undefined;
}

export interface CopyNamespace {
  /** The label that contains a copy's namespace. */
  readonly label: string;
  /** The controller creates copies in the namespaces that are named after the objects of this kind. */
  readonly owner: Kind;
}

/**
 * How a kind embeds objects. `manifests` are listed at `path`, and their update strategies at `configsPath`. The other
 * two formats are a Policy's and a ConfigurationPolicy's fields of those names.
 */
export type Embedding =
  | { readonly format: 'manifests'; readonly path: readonly string[]; readonly configsPath: readonly string[] }
  | { readonly format: 'policy-templates' | 'object-templates' };

/** A field that contains the name of another object. */
export interface Reference {
  /** `*` matches every item of a list. */
  readonly path: readonly string[];
  /** Whether the path leads to a map whose keys are the names. */
  readonly isInKeys?: boolean;
  readonly to: Kind;
  /** Where the name is looked up. A rule that knows the namespace may narrow `any-namespace` to it. */
  readonly in: 'cluster' | 'own-namespace' | 'any-namespace';
  /** Resolves `name` using its sibling fields in `parent`. Returns undefined if they do not refer to the kind `to`. */
  readonly resolveTarget?: (name: string, parent: unknown) => { name: string; namespace?: string } | undefined;
}

/**
 * Returns whether `object` is a controller's copy: its name has the form NAMESPACE.NAME, and its labels repeat its name
 * and namespace. The presence of the labels is not sufficient, since a manifest exported from a copy keeps them.
 */
export function isCopy(
  { copyLabel, copyNamespace }: Pick<Kind, 'copyLabel' | 'copyNamespace'>,
  object: JsonObject,
): boolean {
  if (copyLabel === undefined || copyNamespace === undefined) return false;
  const name = stringAt(object, 'metadata', 'name');
  return (
    name.includes('.') &&
    valueAt(object, 'metadata', 'labels', copyLabel) === name &&
    valueAt(object, 'metadata', 'labels', copyNamespace.label) === stringAt(object, 'metadata', 'namespace')
  );
}

export function hasCopyLabel({ copyLabel }: Kind, object: JsonObject): boolean {
  return copyLabel !== undefined && valueAt(object, 'metadata', 'labels', copyLabel) !== undefined;
}

export function getApiVersion({ group, versions }: Kind, version = versions[0]): string {
  return group === '' ? version : `${group}/${version}`;
}

/** Returns the group-qualified plural that kubectl accepts, such as `widgets.acme.dev`. */
export function getResourceName({ plural, group }: Pick<Kind, 'plural' | 'group'>): string {
  return group === '' ? plural : `${plural}.${group}`;
}

export function matchesKind({ group, kind }: Kind, objectGroup: string, objectKind: string): boolean {
  return group === objectGroup && (kind.endsWith('*') ? objectKind.startsWith(kind.slice(0, -1)) : kind === objectKind);
}

export function isOfKind(kind: Kind, object: unknown): boolean {
  const type = getGroupVersionKind(object);
  return matchesKind(kind, type.group, type.kind);
}

/** Returns the entry of `kinds` that matches `group` and `kind`. An exact match takes precedence over a `*` kind. */
export function findKind<K extends Kind>(kinds: readonly K[], group: string, kind: string): K | undefined {
  return (
    kinds.find((candidate) => candidate.group === group && candidate.kind === kind) ??
    kinds.find((candidate) => matchesKind(candidate, group, kind))
  );
}
