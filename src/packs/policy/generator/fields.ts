import { DURATION_REMEDIATION, parseDuration } from '../../../core/duration.ts';
import {
  asWarning,
  forbidden,
  invalid,
  restingOn,
  UNKNOWN_FIELD,
  warning,
  type Finding,
} from '../../../core/finding.ts';
import { getListAt, valueAt, type JsonObject, type Segment } from '../../../core/json.ts';
import type { Path } from '../../../core/path.ts';
import { defineRule } from '../../../core/rule.ts';
import { didYouMean } from '../../../core/text.ts';
import { POLICY_GENERATOR } from '../../../kinds/policy-generator.ts';
import type { JsonSchema } from '../../../schema/json-schema.ts';
import { JSON_SCHEMA_ACCESSOR, MisplacedFields } from '../../../schema/misplaced-fields.ts';
import { validateDependencyType } from '../dependencies.ts';
import { listGeneratorDependencies, createExampleGenerator, generator, listPolicySettings } from './subject.ts';

function getSchemaProperties(segments: readonly Segment[]): NonNullable<JsonSchema['properties']> {
  const getChildSchema = (schema: JsonSchema | undefined, segment: Segment): JsonSchema | undefined =>
    typeof segment === 'number' ? schema?.items : schema?.properties?.[segment];
  return segments.reduce(getChildSchema, POLICY_GENERATOR.schema)?.properties ?? {};
}

/** Rewrites an unknown-field `finding` as a denial. For a misplaced key, it gives the correct path. */
function toUnknownKeyDenial(finding: Finding, misplacedFields: MisplacedFields<JsonSchema>): Finding {
  if (finding.code !== UNKNOWN_FIELD) return finding;
  const { segments } = finding.at;
  const knownKeys = Object.keys(getSchemaProperties(segments.slice(0, -1)));
  const move = misplacedFields.getRemediation(segments);
  const suggestion = move === undefined ? didYouMean(String(segments.at(-1)), knownKeys) : `; ${move}`;
  return {
    ...forbidden(finding.at, `the plugin stops at a field that it does not know${suggestion || '; remove it'}`),
    code: UNKNOWN_FIELD,
  };
}

function validateEvaluationInterval(interval: { compliant?: string; noncompliant?: string }, at: Path): Finding[] {
  return (['compliant', 'noncompliant'] as const).flatMap((key) => {
    const value = interval[key] ?? '';
    if (['', 'never', 'watch'].includes(value) || parseDuration(value) !== undefined) return [];
    return invalid(at.child(key), value, `${DURATION_REMEDIATION}, or "watch" or "never"`);
  });
}

/** The plugin tests `compliant` where it should test `noncompliant`, and then parses "watch" as a duration. */
const NONCOMPLIANT_WATCH_MESSAGE =
  'the plugin takes "watch" here only if compliant is "watch" too; leave it out, as "watch" is the default';

/** Returns whether `at` is within a setting of `policyDefaults` that every policy overrides. The plugin never validates it. */
function isOverriddenDefault({ segments }: Path, config: JsonObject): boolean {
  const [section, key = '', subkey = ''] = segments;
  const field = key === 'evaluationInterval' ? [key, subkey] : [key];
  return (
    section === 'policyDefaults' &&
    getListAt(config, 'policies').every((policy) => valueAt(policy, ...field) !== undefined)
  );
}

export const generatorFields = defineRule({
  id: 'policy/generator-fields',
  summary: 'A PolicyGenerator must have only the fields that the plugin knows, with values that it can use.',
  why: 'The plugin reads its config strictly. At an unknown key or a wrong type it stops, and the whole kustomize build fails.',
  subject: generator,
  filesOnly: true,
  check: (value, _at, context) => {
    const { violations = [], getUnknownKeyWarnings } = context.locate(generator) ?? {};
    const misplacedFields = new MisplacedFields(JSON_SCHEMA_ACCESSOR, POLICY_GENERATOR.schema, context.object);
    const fallback = value.policyDefaults?.evaluationInterval?.compliant;
    const valueFindings = [
      ...listGeneratorDependencies(value).flatMap(validateDependencyType),
      ...listPolicySettings(value).flatMap(({ item: { evaluationInterval: interval }, at: item }) => {
        const at = item.child('evaluationInterval');
        if (!interval) return [];
        const isOnlyNoncompliantWatch =
          interval.noncompliant === 'watch' && (interval.compliant ?? fallback) !== 'watch';
        if (!isOnlyNoncompliantWatch || item.segments.includes('manifests'))
          return validateEvaluationInterval(interval, at);
        const watchWarning = restingOn(
          warning(at.child('noncompliant'), NONCOMPLIANT_WATCH_MESSAGE),
          at.child('compliant'),
        );
        return [...validateEvaluationInterval(interval, at), watchWarning];
      }),
    ];
    return [
      // The plugin treats an empty enum value as unset.
      ...violations.filter(({ severity, reason }) => severity === 'deny' || reason !== 'FieldValueRequired'),
      ...(getUnknownKeyWarnings?.() ?? []).map((finding) => toUnknownKeyDenial(finding, misplacedFields)),
      ...valueFindings.map((finding) =>
        isOverriddenDefault(finding.at, context.object) ? asWarning(finding) : finding,
      ),
    ];
  },
  examples: {
    failing: { object: createExampleGenerator([{ placementPath: 'placement.yaml' }]) },
    passing: { object: createExampleGenerator([{ controls: ['CM-2'] }]) },
  },
});
