import { asWarning, UNKNOWN_FIELD, type Finding } from '../../core/finding.ts';
import type { JsonObject } from '../../core/json.ts';
import { getApiVersion, findKind } from '../../core/kind.ts';
import { getGroupVersionKind } from '../../core/object.ts';
import { Path } from '../../core/path.ts';
import { defineRule, defineSubject } from '../../core/rule.ts';
import { SCHEMA_RULE, type SchemaValidationResult } from '../../core/schemas.ts';
import { HEALTH_CHECK } from '../../kinds/machine-api.ts';
import { TEMPLATE_KINDS } from '../../kinds/policy.ts';
import { getSchemaAtPath } from '../../schema/messages.ts';

const describedObject = defineSubject<SchemaValidationResult>({
  name: 'described-object',
  kinds: [],
  inEveryObject: true,
  locate: ({ schemas, object, oldObject, group, kind }) => {
    const declaredType = getGroupVersionKind(object);
    // If its type is misspelled, `check` validates the object as the intended kind, and has already reported the typo.
    const result =
      declaredType.group === group && declaredType.kind === kind ? schemas?.validate(object, oldObject) : undefined;
    return result && { value: result, at: Path.root, skipped: result.skipped };
  },
});

/** Returns whether the policy pack reports this finding about a Policy's template. */
function isUnknownTemplateField({ code, at }: Finding, object: JsonObject): boolean {
  if (code !== UNKNOWN_FIELD) return false;
  const { group, kind } = getGroupVersionKind(object);
  const template = findKind(TEMPLATE_KINDS, group, kind);
  return (
    template !== undefined && at.segments[0] !== 'status' && getSchemaAtPath(template.schema, at.segments) === undefined
  );
}

const createObjectSchema = (properties: JsonObject): JsonObject => ({ type: 'object', properties });
const CRD = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${HEALTH_CHECK.plural}.${HEALTH_CHECK.group}` },
  spec: {
    group: HEALTH_CHECK.group,
    scope: 'Namespaced',
    names: { kind: HEALTH_CHECK.kind, plural: HEALTH_CHECK.plural },
    versions: [
      {
        name: HEALTH_CHECK.versions[0],
        served: true,
        storage: true,
        schema: {
          openAPIV3Schema: createObjectSchema({
            spec: createObjectSchema({
              selector: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
              nodeStartupTimeout: { type: 'string' },
            }),
          }),
        },
      },
    ],
  },
};

const createExampleHealthCheck = (spec: JsonObject): JsonObject => ({
  apiVersion: getApiVersion(HEALTH_CHECK),
  kind: HEALTH_CHECK.kind,
  metadata: { name: 'workers', namespace: 'openshift-machine-api' },
  spec: { selector: { matchLabels: { pool: 'a' } }, ...spec },
});

export const schema = defineRule({
  id: SCHEMA_RULE,
  summary:
    "An object of any kind must conform to its CRD, or the cluster's OpenAPI, where the inputs or the cluster have one.",
  why: 'The API server rejects it otherwise. Inside a Policy or a ManifestWork this is a warning, since the managed cluster may run another version.',
  subject: describedObject,
  filesOnly: true,
  appliesUserSchemas: true,
  check: ({ getFindings }, _at, { embedded, isPolicyTemplate, object, describeSchemaUncertainty }) => {
    const findings = getFindings();
    if (embedded)
      return findings.filter((finding) => !isPolicyTemplate || !isUnknownTemplateField(finding, object)).map(asWarning);
    const note = findings.some(({ severity }) => severity === 'deny') ? describeSchemaUncertainty?.() : undefined;
    if (note === undefined) return findings;
    return findings.map((finding) =>
      finding.severity === 'deny' ? { ...asWarning(finding), message: finding.message + note } : finding,
    );
  },
  examples: {
    failing: { object: createExampleHealthCheck({ nodeStartupTimout: '20m' }), state: [CRD] },
    passing: { object: createExampleHealthCheck({ nodeStartupTimeout: '20m' }), state: [CRD] },
  },
});
