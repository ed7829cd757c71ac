import { forbidden, restingOn, type Finding } from '../../../core/finding.ts';
import { isObject, jsonEqual, getListAt, stringAt, valueAt } from '../../../core/json.ts';
import { Path } from '../../../core/path.ts';
import { defineRule } from '../../../core/rule.ts';
import { createExampleGenerator, generator, listItemsWithPaths, type GeneratorSettings } from './subject.ts';

const DEFAULTS = Path.of('policyDefaults');
const PLUGIN_DEFAULTS = { remediationAction: 'inform', severity: 'low', ignorePending: false };

/** The fields that are set once per ConfigurationPolicy, and so must be equal for all manifests that share it. */
const SHARED_FIELDS = [
  ['remediationAction'],
  ['severity'],
  ['pruneObjectBehavior'],
  ['namespaceSelector'],
  ['ignorePending'],
  ['extraDependencies'],
  ...['evaluationInterval', 'customMessage'].flatMap((key) => [
    [key, 'compliant'],
    [key, 'noncompliant'],
  ]),
];

/**
 * Returns the first value of `field` that is set in `levels`. Dependencies are reduced to names, since the plugin
 * defaults their other fields.
 */
function getEffectiveSetting(field: readonly string[], ...levels: readonly unknown[]): unknown {
  const isSet = (value: unknown): boolean =>
    isObject(value) ? Object.keys(value).length > 0 : value !== undefined && value !== '';
  const value = levels.map((level) => valueAt(level, ...field)).find(isSet);
  return field[0] === 'extraDependencies' && value
    ? getListAt(value).map((dependency) => stringAt(dependency, 'name'))
    : value;
}

function createConflictFinding(at: Path, remediation: string, ...others: readonly Path[]): Finding {
  return restingOn(forbidden(at, remediation), ...others);
}

/**
 * Returns the conflicts between `settings` and the ordering options.
 * @param orderAt The path of the `orderManifests` that is enabled for `settings`, if any.
 */
function validateOrdering(
  settings: GeneratorSettings,
  at: Path,
  orderPolicies: boolean,
  orderAt: Path | undefined,
): Finding[] {
  const findings: Finding[] = [];
  if (orderPolicies && settings.dependencies?.length) {
    const remediation = 'orderPolicies sets the dependencies itself; remove one of the two';
    findings.push(createConflictFinding(at.child('dependencies'), remediation, DEFAULTS.child('orderPolicies')));
  }
  if (orderAt && settings.extraDependencies?.length) {
    const remediation = 'orderManifests sets the extraDependencies itself; remove one of the two';
    findings.push(createConflictFinding(at.child('extraDependencies'), remediation, orderAt));
  }
  if (orderAt && settings.consolidateManifests) {
    const remediation = 'orderManifests needs a template for each manifest; remove one of the two';
    findings.push(createConflictFinding(at.child('consolidateManifests'), remediation, orderAt));
  }
  return findings;
}

function validateSharedFields(
  manifest: GeneratorSettings,
  at: Path,
  policy: GeneratorSettings,
  policyAt: Path,
  defaults: GeneratorSettings,
): Finding[] {
  return SHARED_FIELDS.flatMap((field) => {
    const [manifestValue, policyValue] = [
      getEffectiveSetting(field, manifest),
      getEffectiveSetting(field, policy, defaults, PLUGIN_DEFAULTS),
    ];
    if (manifestValue === undefined || jsonEqual(manifestValue, policyValue ?? [])) return [];
    const remediation =
      "the policy's manifests share one ConfigurationPolicy; set this on the policy, or set consolidateManifests to false there";
    const others = [policyAt, DEFAULTS].flatMap((level) => [
      level.child(...field),
      level.child('consolidateManifests'),
    ]);
    return createConflictFinding(at.child(...field), remediation, ...others);
  });
}

export const generatorConflicts = defineRule({
  id: 'policy/generator-conflicts',
  summary: "A PolicyGenerator's settings for ordering and for consolidating manifests must not contradict each other.",
  why: 'The plugin rejects such a pair, and the whole kustomize build fails.',
  subject: generator,
  filesOnly: true,
  check: ({ policyDefaults: defaults = {}, policies }, root) => {
    const { orderPolicies = false } = defaults;
    const defaultOrderAt = defaults.orderManifests ? DEFAULTS.child('orderManifests') : undefined;
    return [
      ...validateOrdering(defaults, DEFAULTS, orderPolicies, defaultOrderAt),
      ...listItemsWithPaths(policies, root.child('policies')).flatMap(({ item: policy, at }) => {
        const ownOrderAt = policy.orderManifests ? at.child('orderManifests') : undefined;
        const orderAt = policy.orderManifests === undefined ? defaultOrderAt : ownOrderAt;
        const consolidates =
          policy.consolidateManifests ?? (!orderAt && (defaults.consolidateManifests ?? !defaults.orderManifests));
        const inherited = ownOrderAt && !defaultOrderAt && !policy.extraDependencies;
        return [
          ...validateOrdering(policy, at, orderPolicies, orderAt),
          ...(inherited
            ? validateOrdering({ extraDependencies: defaults.extraDependencies }, DEFAULTS, false, orderAt)
            : []),
          ...listItemsWithPaths(policy.manifests, at.child('manifests')).flatMap((manifest) => [
            ...validateOrdering(manifest.item, manifest.at, false, orderAt),
            ...(consolidates ? validateSharedFields(manifest.item, manifest.at, policy, at, defaults) : []),
          ]),
        ];
      }),
    ];
  },
  examples: {
    failing: { object: createExampleGenerator([{ manifests: [{ path: 'web.yaml', severity: 'high' }] }]) },
    passing: { object: createExampleGenerator([{ severity: 'high' }]) },
  },
});
