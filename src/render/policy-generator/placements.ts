// Resolves the placement of each Policy and PolicySet of a PolicyGenerator, with the plugin's defaults and naming. The
// input is not validated.
import { isObject, getListAt, stringAt, valueAt } from '../../core/json.ts';
import type { Kind } from '../../core/kind.ts';
import { Path } from '../../core/path.ts';
import { PLACEMENT } from '../../kinds/ocm.ts';
import { PLACEMENT_RULE, POLICY, POLICY_SET } from '../../kinds/policy.ts';

/**
 * The keys that specify a placement, in the plugin's order of precedence. Its newer releases do not support
 * PlacementRule.
 */
const PLACEMENT_OPTIONS = [
  { key: 'placementPath', valueType: 'path', kind: PLACEMENT },
  { key: 'placementName', valueType: 'name', kind: PLACEMENT },
  { key: 'labelSelector', valueType: 'selector', kind: PLACEMENT },
  { key: 'placementRulePath', valueType: 'path', kind: PLACEMENT_RULE },
  { key: 'placementRuleName', valueType: 'name', kind: PLACEMENT_RULE },
  { key: 'clusterSelectors', valueType: 'selector', kind: PLACEMENT_RULE },
  { key: 'clusterSelector', valueType: 'selector', kind: PLACEMENT_RULE },
] as const;

export type PlacementOption = (typeof PLACEMENT_OPTIONS)[number] & { readonly value: unknown; readonly at: Path };

/** A Policy or a PolicySet that the generator outputs. */
export interface GeneratedSubject {
  readonly kind: Kind;
  readonly name: string;
  /**
   * The path of its item in `policies` or `policySets`. For a set that only a policy references, the path of that
   * reference.
   */
  readonly at: Path;
}

export interface GeneratedSet extends GeneratedSubject {
  readonly policies: Set<string>;
}

export interface PlacedSubject extends GeneratedSubject {
  /** Undefined if no placement is specified, which selects every cluster. */
  readonly option: PlacementOption | undefined;
  /** The name of its placement, or the path of the file that defines it. */
  readonly placement: string;
  /** Whether the plugin generates that placement for this subject. */
  readonly isNew: boolean;
}

/** Returns the paths of the items of `generator` that may have a `placement`. */
export function listPlacementParentPaths(generator: unknown): Path[] {
  const listItemPaths = (key: string): Path[] => getListAt(generator, key).map((_, index) => Path.of(key, index));
  return [
    Path.of('policyDefaults'),
    ...listItemPaths('policies'),
    Path.of('policySetDefaults'),
    ...listItemPaths('policySets'),
  ];
}

/** Returns the options that are set in the `placement` of the item at the path `item`. */
export function listPlacementOptions(generator: unknown, item: Path): PlacementOption[] {
  return PLACEMENT_OPTIONS.flatMap((option) => {
    const at = item.child('placement', option.key);
    const value = valueAt(generator, ...at.segments);
    const isSet =
      option.valueType === 'selector' ? isObject(value) && Object.keys(value).length > 0 : stringAt(value) !== '';
    return isSet ? { ...option, value, at } : [];
  });
}

/** Returns the PolicySets of `generator`: those in `policySets`, and those that only a policy references. */
export function listGeneratedSets(generator: unknown): GeneratedSet[] {
  const sets = new Map<string, GeneratedSet>();
  const addToSet = (name: string, at: Path, policies: readonly unknown[]): void => {
    const set = sets.get(name) ?? { kind: POLICY_SET, name, at, policies: new Set() };
    sets.set(name, set);
    for (const policy of policies) set.policies.add(stringAt(policy));
  };
  getListAt(generator, 'policySets').forEach((set, index) =>
    addToSet(stringAt(set, 'name'), Path.of('policySets', index), getListAt(set, 'policies')),
  );
  getListAt(generator, 'policies').forEach((policy, index) => {
    const at = valueAt(policy, 'policySets') ? Path.of('policies', index) : Path.of('policyDefaults');
    getListAt(generator, ...at.segments, 'policySets').forEach((name, setIndex) =>
      addToSet(stringAt(name), at.child('policySets', setIndex), [stringAt(policy, 'name')]),
    );
  });
  return [...sets.values()].filter(({ name }) => name !== '');
}

/** Returns the subjects that get a PlacementBinding, in the order in which the plugin names their placements. */
export function listPlacedSubjects(generator: unknown): PlacedSubject[] {
  const sets = listGeneratedSets(generator);
  const inSets = new Set(sets.flatMap(({ policies }) => [...policies]));
  const getDefaultsPath = ({ kind }: GeneratedSubject): Path =>
    Path.of(kind === POLICY ? 'policyDefaults' : 'policySetDefaults');
  const getSetting = (subject: GeneratedSubject, key: string): unknown =>
    valueAt(generator, ...subject.at.segments, key) ?? valueAt(generator, ...getDefaultsPath(subject).segments, key);
  const policies = getListAt(generator, 'policies')
    .map((policy, index) => ({ kind: POLICY, name: stringAt(policy, 'name'), at: Path.of('policies', index) }))
    .filter(
      (policy) =>
        getSetting(policy, 'generatePlacementWhenInSet') === true ||
        (getSetting(policy, 'generatePolicyPlacement') !== false && !inSets.has(policy.name)),
    );
  const getPlacementName = (item: Path): string => stringAt(generator, ...item.segments, 'placement', 'name');
  const bySelector = new Map<string, string>();

  return [...policies, ...sets.filter((set) => getSetting(set, 'generatePolicySetPlacement') !== false)].map(
    (subject) => {
      const option =
        listPlacementOptions(generator, subject.at)[0] ?? listPlacementOptions(generator, getDefaultsPath(subject))[0];
      if (option && option.valueType !== 'selector')
        return { ...subject, option, placement: stringAt(option.value), isNew: false };
      // With a default name, subjects with equal selectors share a placement, and each further selector gets a numeric
      // suffix.
      const selector = JSON.stringify(option?.value ?? null, sortObjectKeys);
      const [explicitName, defaultName] = [
        getPlacementName(subject.at),
        getPlacementName(getDefaultsPath(subject)) || getPlacementName(Path.of('policyDefaults')),
      ];
      const shared = !explicitName && defaultName ? bySelector.get(selector) : undefined;
      const numbered = defaultName && bySelector.size > 0 ? `${defaultName}${bySelector.size + 1}` : defaultName;
      const placement = shared ?? (explicitName || numbered || `placement-${subject.name}`);
      bySelector.set(selector, placement);
      return { ...subject, option, placement, isNew: shared === undefined };
    },
  );
}

function sortObjectKeys(_key: string, value: unknown): unknown {
  return isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}
