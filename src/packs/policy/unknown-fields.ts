import { forbidden, UNKNOWN_FIELD, warning, type Finding } from '../../core/finding.ts';
import { isObject, type Segment } from '../../core/json.ts';
import { findKind } from '../../core/kind.ts';
import { getGroupVersionKind } from '../../core/object.ts';
import { Path } from '../../core/path.ts';
import type { TargetRelease } from '../../core/release.ts';
import { defineRule, type Context, type Rule } from '../../core/rule.ts';
import { didYouMean, formatList } from '../../core/text.ts';
import { multiClusterHubs } from '../../kinds/acm-release.ts';
import { createExampleHub } from '../shared/examples.ts';
import type { KindWithSchema } from '../../kinds/definition.ts';
import { POLICY, POLICY_KINDS, TEMPLATE_KINDS } from '../../kinds/policy.ts';
import type { JsonSchema } from '../../schema/json-schema.ts';
import { getSchemaAtPath } from '../../schema/messages.ts';
import { createExampleConfigurationPolicy, createExamplePolicy } from './examples.ts';
import { isReadByOperatorController } from './operator-subscription.ts';
import { omitTemplateDependentFindings, governanceObject, policyTemplates, type PolicyTemplate } from './subjects.ts';

/** Keys of the objects inside policies, which a wrong indentation moves out of them. */
const OBJECT_KEYS = new Set(['data', 'stringData', 'type', 'rules', 'roleRef']);

/** The framework addon creates templates with `fieldValidation=Strict` from this release. */
const STRICT_VALIDATION = { since: '2.15' };

/** Yields each field name of `schema` with its location, such as "in spec". */
function* listFields({ items, properties = {} }: JsonSchema, path = ''): Generator<{ key: string; location: string }> {
  if (items) yield* listFields(items, `${path}[*]`);
  for (const [key, field] of Object.entries(properties)) {
    yield { key, location: path === '' ? 'at the top level' : `in ${path}` };
    yield* listFields(field, path === '' ? key : `${path}.${key}`);
  }
}

const FIELDS_BY_KIND = new Map(
  POLICY_KINDS.map(({ kind, schema }) => [kind, Map.groupBy(listFields(schema), ({ key }) => key)]),
);

function formatLocations(key: string, kind: string): string | undefined {
  const locations = FIELDS_BY_KIND.get(kind)
    ?.get(key)
    ?.map(({ location }) => location);
  return locations && `; a ${kind} has it ${formatList(locations, 'or')}`;
}

function getSiblingKeys(at: Path, { schema }: KindWithSchema): string[] {
  return Object.keys(getSchemaAtPath(schema, at.segments.slice(0, -1))?.properties ?? {});
}

/** `isMistake` is false for a key that is neither misspelled nor misplaced, and so may belong to a newer release. */
function describeUnknownKey(at: Path, kind: KindWithSchema): { remediation: string; isMistake: boolean } {
  const key = String(at.segments.at(-1));
  const siblings = getSiblingKeys(at, kind);
  const suggestion = didYouMean(key, siblings) + (formatLocations(key, kind.kind) ?? '');
  const remediation = suggestion || formatLocations(key, POLICY.kind);
  if (remediation) return { remediation, isMistake: true };
  return {
    // Never "remove it": a selector that loses a field selects more.
    remediation: `; the fields here are ${formatList(siblings, 'and')}`,
    isMistake: OBJECT_KEYS.has(key) || FIELDS_BY_KIND.values().some((fields) => fields.has(key)),
  };
}

function findIgnoredFields(context: Context): Finding[] {
  const isRaw = context.isRawVariant;
  // `policy/template-fields` reports those of a Policy's template.
  if (context.isPolicyTemplate && !isRaw) return [];
  const kind = POLICY_KINDS.find(({ kind }) => kind === context.kind) ?? POLICY;
  const findings = context.locate(governanceObject)?.getUnknownKeyWarnings?.() ?? [];
  return findings.flatMap((finding) => {
    const { at, code } = finding;
    if (isReadByOperatorController(finding)) return [];
    if (code !== UNKNOWN_FIELD) return finding;
    // The controller decodes raw text with Go's JSON decoder, which matches keys in any letter case.
    const key = String(at.segments.at(-1)).toLowerCase();
    if (isRaw && getSiblingKeys(at, kind).some((sibling) => sibling.toLowerCase() === key)) return [];
    const effect = isRaw ? 'the controller ignores' : 'has no effect';
    return { ...warning(at, `unknown field, which ${effect}${describeUnknownKey(at, kind).remediation}`), code };
  });
}

const MISTYPED = createExampleConfigurationPolicy({ namespaceselector: { include: ['shop'] } });
const CORRECT = createExampleConfigurationPolicy({ namespaceSelector: { include: ['shop'] } });

export const unknownFields = defineRule({
  id: 'policy/unknown-fields',
  summary: 'An object should have only fields that ACM knows, each at the correct path.',
  why: 'The API server rejects or drops any other, and the controller ignores one in object-templates-raw. A PlacementRule that loses a field selects more clusters than was meant.',
  subject: governanceObject,
  severity: 'warn',
  check: (_object, _at, context) => findIgnoredFields(context),
  filesOnly: true,
  examples: { failing: { object: MISTYPED }, passing: { object: CORRECT } },
});

/** Appends to `paths` the path of each key of `value` that `schema` does not allow. */
function collectUnknownKeys(schema: JsonSchema, value: unknown, segments: Segment[], paths: Path[]): Path[] {
  const { items, properties, additionalProperties } = schema;
  const visit = (segment: Segment, childSchema: JsonSchema, child: unknown): void => {
    segments.push(segment);
    collectUnknownKeys(childSchema, child, segments, paths);
    segments.pop();
  };
  if (items && Array.isArray(value)) value.forEach((item, index) => visit(index, items, item));
  if (!properties || !isObject(value)) return paths;
  for (const key in value) {
    const field = Object.hasOwn(properties, key) ? properties[key] : undefined;
    if (field) visit(key, field, value[key]);
    else if (additionalProperties === false) paths.push(Path.of(...segments, key));
  }
  return paths;
}

function findTemplateFields({ object, at }: PolicyTemplate, acm: TargetRelease, context: Context): Finding[] {
  const type = getGroupVersionKind(object);
  const kind = findKind(TEMPLATE_KINDS, type.group, type.kind);
  const paths = kind && collectUnknownKeys(kind.schema, object, [], []);
  if (!paths?.length || !kind) return [];
  const findings = paths.map((path): Finding => {
    const { remediation, isMistake } = describeUnknownKey(path, kind);
    const finding = isMistake
      ? forbidden(path, `unknown field, so a cluster drops it or rejects the template${remediation}`)
      : warning(path, `unknown field, so only a cluster with a newer ACM may use it${remediation}`);
    return { ...finding, code: UNKNOWN_FIELD };
  });
  return omitTemplateDependentFindings(findings, object)
    .filter((finding) => !isReadByOperatorController(finding) && !context.schemas?.overridesFinding(finding, object))
    .map((finding) => ({ ...finding, at: finding.at.withPrefix(at) }))
    .flatMap((finding) =>
      finding.severity === 'deny' ? acm.restrictFinding(finding, STRICT_VALIDATION, context) : finding,
    );
}

/** Its subject is the Policy, since the hub's release is unknown in the context of an embedded object. */
export function createTemplateFieldsRule(acm: TargetRelease): Rule<readonly PolicyTemplate[]> {
  const state = [createExampleHub('2.15.0')];
  return defineRule({
    id: 'policy/template-fields',
    summary: "A Policy's templates must have no mistyped or misplaced field.",
    why: 'From ACM 2.15, managed clusters do not create a template that has an unknown field; earlier releases drop the field. A field that resembles no known one gets a warning, since a newer ACM may have it.',
    subject: policyTemplates,
    reads: [multiClusterHubs],
    check: (templates, _at, context) => templates.flatMap((template) => findTemplateFields(template, acm, context)),
    examples: {
      failing: { object: createExamplePolicy([MISTYPED]), state },
      passing: { object: createExamplePolicy([CORRECT]), state },
    },
  });
}
