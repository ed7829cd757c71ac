import { defineResource, type ClusterView, type Item } from '../../core/cluster.ts';
import { groupByEach } from '../../core/group-by.ts';
import { getListAt, stringAt, valueAt } from '../../core/json.ts';
import { PLACEMENT_BINDING, POLICY, POLICY_SET } from '../../kinds/policy.ts';

export function formatKindAndName(kind: unknown, name: string): string {
  return `${stringAt(kind)}/${name}`;
}

const getSubjectKey = (named: unknown): string => formatKindAndName(valueAt(named, 'kind'), stringAt(named, 'name'));

export const policies = defineResource({
  ...POLICY,
  keep: ({ spec }) => ({
    /** The KIND/NAME of each template. */
    templates: getListAt(spec, 'policy-templates').map((template) =>
      formatKindAndName(
        valueAt(template, 'objectDefinition', 'kind'),
        stringAt(template, 'objectDefinition', 'metadata', 'name'),
      ),
    ),
  }),
});

type KnownPolicy = Item<ReturnType<typeof policies.keep>>;

/** Keyed by list identity: a store returns the same list until one of its objects changes. */
const byTemplate = new WeakMap<readonly KnownPolicy[], Map<string, KnownPolicy[]>>();

/** Returns the known Policies, indexed by the KIND/NAME of each of their templates. */
export function indexPoliciesByTemplate(
  cluster: ClusterView,
  namespace?: string,
): ReadonlyMap<string, readonly KnownPolicy[]> {
  const known = cluster.known(policies, namespace);
  return byTemplate.getOrInsertComputed(known, () => groupByEach(known, ({ templates }) => new Set(templates)));
}

export const policySets = defineResource({ ...POLICY_SET, keep: () => ({}) });

export const bindings = defineResource({
  ...PLACEMENT_BINDING,
  keep: (binding) => ({
    /** The KIND/NAME of each subject. */
    subjects: getListAt(binding, 'subjects').map(getSubjectKey),
    /** A restricted binding only applies overrides: it adds no clusters. */
    restricted: binding.subFilter === 'restricted',
  }),
});
