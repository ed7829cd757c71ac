import type { JsonObject } from '../../../core/json.ts';
import { getApiVersion } from '../../../core/kind.ts';
import { Path } from '../../../core/path.ts';
import { defineSubject } from '../../../core/rule.ts';
import { POLICY_GENERATOR } from '../../../kinds/policy-generator.ts';
import { POLICY } from '../../../kinds/policy.ts';
import type { PolicyGenerator } from '../../../schema/generated/policy/policy-generator.ts';
import { decodeWithSchema } from '../../../schema/read.ts';
import type { Dependency } from '../dependencies.ts';

export const generator = defineSubject<PolicyGenerator>({
  name: 'policy-generator',
  kinds: [POLICY_GENERATOR],
  // The plugin accepts a number or a boolean as a string, but its keys are case-sensitive.
  locate: ({ object }) => ({
    ...decodeWithSchema(POLICY_GENERATOR.schema, object, Path.root, { lenient: true }),
    getUnknownKeyWarnings: decodeWithSchema(POLICY_GENERATOR.schema, object, Path.root).getUnknownKeyWarnings,
  }),
});

/** Returns each of `items` with its path under `at`. */
export function listItemsWithPaths<T>(items: readonly T[] | undefined, at: Path): { item: T; at: Path }[] {
  return items?.map((item, index) => ({ item, at: at.child(index) })) ?? [];
}

/** Returns each item that accepts policy settings: the defaults, the policies and their manifests. */
export function listPolicySettings({
  policyDefaults = {},
  policies,
}: PolicyGenerator): { item: GeneratorSettings; at: Path }[] {
  return [
    { item: policyDefaults, at: Path.of('policyDefaults') },
    ...listItemsWithPaths(policies, Path.of('policies')).flatMap((policy) => [
      policy,
      ...listItemsWithPaths(policy.item.manifests, policy.at.child('manifests')),
    ]),
  ];
}

/** Returns every dependency of `value`, with the plugin's default apiVersion and kind applied. */
export function listGeneratorDependencies(value: PolicyGenerator): Dependency[] {
  return listPolicySettings(value)
    .flatMap(({ item, at }) => [
      ...listItemsWithPaths(item.dependencies, at.child('dependencies')),
      ...listItemsWithPaths(item.extraDependencies, at.child('extraDependencies')),
    ])
    .map(({ item, at }) => ({
      ...item,
      apiVersion: item.apiVersion || getApiVersion(POLICY),
      kind: item.kind || POLICY.kind,
      at,
    }));
}

export type GeneratorSettings = NonNullable<PolicyGenerator['policyDefaults']>;

/**
 * Returns an example PolicyGenerator.
 * @param policies Each is merged into a valid policy.
 */
export function createExampleGenerator(policies: readonly JsonObject[], defaults: JsonObject = {}): JsonObject {
  return {
    apiVersion: getApiVersion(POLICY_GENERATOR),
    kind: POLICY_GENERATOR.kind,
    metadata: { name: 'shop' },
    policyDefaults: { namespace: 'policies', ...defaults },
    policies: policies.map((policy) => ({ name: 'web', manifests: [{ path: 'web.yaml' }], ...policy })),
  };
}
