// Computes the output of a PolicyGenerator, limited to the fields that references need. The input is not validated.
import { getListAt, stringAt, type JsonObject } from '../../core/json.ts';
import { getApiVersion, type Kind } from '../../core/kind.ts';
import { getGroupVersionKind } from '../../core/object.ts';
import type { ObjectLoader } from '../container.ts';
import { PLACEMENT } from '../../kinds/ocm.ts';
import { listPlacedSubjects, listGeneratedSets, type PlacedSubject } from './placements.ts';
import {
  CONFIGURATION_POLICY,
  PLACEMENT_BINDING,
  PLACEMENT_RULE,
  POLICY,
  POLICY_GROUP,
  POLICY_SET,
} from '../../kinds/policy.ts';

export const GENERATED_KINDS: readonly Kind[] = [POLICY, POLICY_SET, PLACEMENT, PLACEMENT_RULE, PLACEMENT_BINDING];

/**
 * Returns the binding name derived from a single subject, or undefined if the plugin uses `placementBindingDefaults`.
 */
export function deriveBindingName([first, second]: readonly PlacedSubject[]): string | undefined {
  return first && !second ? `binding-${first.name}` : undefined;
}

/**
 * Returns every template that `policy` may get. The plugin passes a policy kind through unchanged, and wraps other
 * objects in ConfigurationPolicies, which are named after their manifest or the policy, with a numeric suffix from the
 * second on.
 */
function listPolicyTemplates(policy: unknown, loadObjects: ObjectLoader): JsonObject[] {
  const counts = new Map<string, number>();
  return getListAt(policy, 'manifests').flatMap((manifest) =>
    // An unreadable manifest counts as one object.
    (loadObjects(stringAt(manifest, 'path'), POLICY_GROUP) ?? [{}]).map((object) => {
      if (getGroupVersionKind(object).group === POLICY_GROUP && stringAt(object, 'kind').endsWith('Policy'))
        return { objectDefinition: object };
      const base = stringAt(manifest, 'name') || stringAt(policy, 'name');
      const count = (counts.get(base) ?? 0) + 1;
      counts.set(base, count);
      const metadata = { name: count > 1 ? `${base}${count}` : base };
      return { objectDefinition: { kind: CONFIGURATION_POLICY.kind, metadata } };
    }),
  );
}

export function listGeneratedObjects(generator: JsonObject, loadObjects: ObjectLoader): JsonObject[] {
  const namespace = stringAt(generator, 'policyDefaults', 'namespace');
  const createObject = (kind: Kind, name: string, body?: JsonObject): JsonObject => ({
    apiVersion: getApiVersion(kind),
    kind: kind.kind,
    metadata: { name, namespace },
    ...body,
  });
  const getPlacementKind = ({ option }: PlacedSubject): Kind => option?.kind ?? PLACEMENT;
  const getPlacementName = (subject: PlacedSubject): string => {
    if (subject.option?.valueType !== 'path') return subject.placement;
    const inFile = loadObjects(subject.placement, getPlacementKind(subject).kind)?.find(
      ({ kind }) => kind === getPlacementKind(subject).kind,
    );
    return stringAt(inFile, 'metadata', 'name');
  };
  const placed = listPlacedSubjects(generator);
  const defaultName = stringAt(generator, 'placementBindingDefaults', 'name');
  let numberedCount = 0;
  const bindings = [...Map.groupBy(placed, getPlacementName)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([placement, subjects]) => {
      const { group, kind } = getPlacementKind(subjects[0]);
      // Before ACM 5.1, a PolicySet's binding always takes the default name.
      const derivedName = subjects[0].kind === POLICY || defaultName === '' ? deriveBindingName(subjects) : undefined;
      const name = derivedName ?? (++numberedCount > 1 ? `${defaultName}${numberedCount}` : defaultName);
      return createObject(PLACEMENT_BINDING, name, {
        placementRef: { apiGroup: group, kind, name: placement },
        subjects: subjects.map((subject) => ({
          apiGroup: subject.kind.group,
          kind: subject.kind.kind,
          name: subject.name,
        })),
      });
    });
  return [
    ...getListAt(generator, 'policies').map((policy) =>
      createObject(POLICY, stringAt(policy, 'name'), {
        spec: { 'policy-templates': listPolicyTemplates(policy, loadObjects) },
      }),
    ),
    ...listGeneratedSets(generator).map(({ name, policies }) =>
      createObject(POLICY_SET, name, { spec: { policies: [...policies] } }),
    ),
    ...placed.filter(({ isNew }) => isNew).map((subject) => createObject(getPlacementKind(subject), subject.placement)),
    ...bindings,
  ];
}
