import { stringAt } from '../../core/json.ts';
import type { Labels } from '../../core/object.ts';
import { unmetRequirement, type Requirement } from '../../core/selector.ts';

/** The attributes by which kustomize selects an object at one stage of a build. */
export interface ObjectIdentity {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  /**
   * The current name, then the earlier names. A target may also select by a name that an earlier kustomization changed.
   */
  readonly names: readonly [string, ...string[]];
  readonly namespaces: readonly [string, ...string[]];
  readonly labels: Labels;
  readonly annotations: Labels;
  /** The metadata keys that a patch has changed. The corresponding values above may be stale. */
  readonly patched?: readonly string[];
}

const LITERAL_NAME = /^[\w-]*$/;
/**
 * Matches a pattern with a repeated group, which can take exponential time in JavaScript. Such a pattern is not
 * executed.
 */
const REPEATED_GROUP = /\)[*+{]/;
const REQUIREMENT = /(!?)\s*([^\s,!=()]+)\s*(?:(!=|==?)\s*([^\s,]*)|(in|notin)\s*\(([^()]*)\))?/g;

/** Returns whether `target`, a patch's `target` or a replacement's `select`, may match the given identity. */
export function matchesTarget(
  target: unknown,
  { group, version, kind, names, namespaces, ...meta }: ObjectIdentity,
): boolean {
  const isPatched = (key: string): boolean => meta.patched?.includes(key) ?? false;
  const matchesField = (key: string, values: readonly string[]): boolean =>
    isPatched(key) || values.some((value) => matchesPattern(stringAt(target, key), value));
  const matchesSelector = (key: string, map: 'labels' | 'annotations'): boolean =>
    isPatched(map) || !unmetRequirement({ matchExpressions: parseSelector(stringAt(target, key)) }, meta[map]);
  return (
    matchesField('kind', [kind]) &&
    matchesField('name', names) &&
    matchesField('group', [group]) &&
    matchesField('version', [version]) &&
    matchesField(
      'namespace',
      namespaces.map((namespace) => namespace || 'default'),
    ) &&
    matchesSelector('labelSelector', 'labels') &&
    matchesSelector('annotationSelector', 'annotations')
  );
}

/** Returns the literal name that `target` selects, or '' if it has a pattern or no name. */
export function getLiteralTargetName(target: unknown): string {
  const name = stringAt(target, 'name');
  return LITERAL_NAME.test(name) ? name : '';
}

function matchesPattern(pattern: string, value: string): boolean {
  if (pattern === '' || pattern === value) return true;
  if (LITERAL_NAME.test(pattern)) return false;
  try {
    return REPEATED_GROUP.test(pattern) || new RegExp(`^(?:${pattern})$`).test(value);
  } catch {
    // The pattern uses Go's own syntax or has a placeholder, so it may match.
    return true;
  }
}

/** Parses a label selector such as `app=web,tier notin (a,b),!legacy`. */
function parseSelector(selector: string): Requirement[] {
  return [...selector.matchAll(REQUIREMENT)].map(
    ([, negation, key, equalityOperator, value = '', setOperator, list = '']) => {
      if (equalityOperator) return { key, operator: equalityOperator === '!=' ? 'NotIn' : 'In', values: [value] };
      if (setOperator)
        return {
          key,
          operator: setOperator === 'in' ? 'In' : 'NotIn',
          values: list.split(',').map((item) => item.trim()),
        };
      return { key, operator: negation ? 'DoesNotExist' : 'Exists' };
    },
  );
}
