// Compares namespace and label selectors without the namespaces and objects of a managed cluster, which are unknown.
import { findKind } from '../../core/kind.ts';
import { KUBERNETES_KINDS } from '../../kinds/kubernetes.ts';
import type { Requirements } from '../requirements.ts';

/** The namespaces that match a pattern of `include`, no pattern of `exclude`, and `labels`. */
export interface NamespaceScope {
  readonly include: readonly string[];
  readonly exclude: readonly string[];
  readonly labels: Requirements;
  /** The templates in a `namespaceSelector`. */
  readonly condition?: string;
  /** Set if the scope is a `namespaceSelector`, which a cluster-scoped kind ignores, and the kind may be one. */
  readonly mayBeIgnored?: boolean;
}

export const NO_NAMESPACE = createLiteralScope('');

const CLUSTER_SCOPED_KINDS = new Set([
  ...['CustomResourceDefinition', 'APIService', 'Node', 'PersistentVolume', 'StorageClass', 'PriorityClass'],
  ...['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration', 'SecurityContextConstraints'],
  ...['MachineConfig', 'MachineConfigPool', 'KubeletConfig', 'ContainerRuntimeConfig'],
]);

/** Returns undefined if the scope of `kind` is not known. */
export function isNamespacedKind(group: string, kind: string): boolean | undefined {
  if (group === 'config.openshift.io' || CLUSTER_SCOPED_KINDS.has(kind)) return false;
  return findKind(KUBERNETES_KINDS, group, kind)?.namespaced;
}

export function createLiteralScope(namespace: string): NamespaceScope {
  return { include: [namespace], exclude: [], labels: [] };
}

export function isLiteralName(pattern: string): boolean {
  return !/[*?[\\{]/.test(pattern);
}

/** Returns true only if `outer` matches every name that `inner` matches. */
export function coversPattern(outer: string, inner: string): boolean {
  if (outer === inner || outer === '*') return true;
  const [prefix = '', suffix, ...rest] = outer.split('*');
  if (suffix === undefined || rest.length > 0 || !isLiteralName(prefix + suffix)) return false;
  return inner.length >= prefix.length + suffix.length && inner.startsWith(prefix) && inner.endsWith(suffix);
}

/** Returns false only if no name matches both patterns. */
function mayOverlap(first: string, second: string): boolean {
  if (isLiteralName(first) && isLiteralName(second)) return first === second;
  const [firstParts, secondParts] = [first.split(/[*?[\]\\{}]/), second.split(/[*?[\]\\{}]/)];
  const [firstPrefix = '', secondPrefix = ''] = [firstParts[0], secondParts[0]];
  const [firstSuffix = '', secondSuffix = ''] = [firstParts.at(-1), secondParts.at(-1)];
  return (
    (firstPrefix.startsWith(secondPrefix) || secondPrefix.startsWith(firstPrefix)) &&
    (firstSuffix.endsWith(secondSuffix) || secondSuffix.endsWith(firstSuffix))
  );
}

/** Returns true only if `outer` has every namespace of `inner` that matches `pattern`, one of `inner.include`. */
export function coversNamespaces(outer: NamespaceScope, inner: NamespaceScope, pattern: string): boolean {
  const isHarmless = (excluded: string): boolean =>
    !mayOverlap(excluded, pattern) || inner.exclude.some((own) => coversPattern(own, excluded));
  return (
    outer.include.some((included) => coversPattern(included, pattern)) &&
    outer.exclude.every(isHarmless) &&
    coversLabels(outer.labels, inner.labels)
  );
}

/** Returns false only if `scope` has no namespace that matches `pattern`. */
export function mayContainNamespace({ include, exclude }: NamespaceScope, pattern: string): boolean {
  return (
    include.some((included) => mayOverlap(included, pattern)) &&
    !exclude.some((excluded) => coversPattern(excluded, pattern))
  );
}

/** Returns true only if all labels that meet `inner` also meet `outer`. */
export function coversLabels(outer: Requirements, inner: Requirements): boolean {
  return outer.every(({ key, operator, values }) =>
    inner.some((given) => {
      if (given.key !== key) return false;
      const [expectedValues, givenValues] = [new Set(values), new Set(given.values)];
      if (given.operator === 'In') {
        if (operator === 'In') return givenValues.isSubsetOf(expectedValues);
        return operator === 'Exists' || (operator === 'NotIn' && givenValues.isDisjointFrom(expectedValues));
      }
      if (given.operator === 'DoesNotExist' && operator === 'NotIn') return true;
      return given.operator === operator && expectedValues.isSubsetOf(givenValues);
    }),
  );
}
