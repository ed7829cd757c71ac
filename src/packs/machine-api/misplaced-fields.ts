// A kind, its machine spec and its providerSpec have separate schemas, and a misplaced field may belong to any of them.
import { UNKNOWN_FIELD, type Finding } from '../../core/finding.ts';
import type { Segment } from '../../core/json.ts';
import type { Context } from '../../core/rule.ts';
import { CONTROL_PLANE_SET, MACHINE, MACHINE_SET } from '../../kinds/machine-api.ts';
import { schema as machineSpecSchema } from '../../schema/generated/machine-api/machine-spec.ts';
import type { JsonSchema } from '../../schema/json-schema.ts';
import { createUnknownKeyFinding, getSchemaAtPath } from '../../schema/messages.ts';
import { JSON_SCHEMA_ACCESSOR, MisplacedFields } from '../../schema/misplaced-fields.ts';
import { locateProviderSpec } from './subjects.ts';
import { getTemplatePaths } from './template.ts';

/**
 * Returns `findings`, with a new message for each unknown field that exists at another path of the whole object's
 * schema.
 * @param message The message that was passed to `unknownKeys`.
 */
export function suggestMoves(findings: readonly Finding[], context: Context, message?: string): readonly Finding[] {
  const kind = [MACHINE, MACHINE_SET, CONTROL_PLANE_SET].find(({ kind }) => kind === context.kind);
  if (!kind || findings.length === 0) return findings;
  const { specAt, providerAt } = getTemplatePaths(context);
  const schemaWithSpec = replaceSubschema(kind.schema, specAt.segments, machineSpecSchema);
  const schema = replaceSubschema(
    schemaWithSpec,
    providerAt.segments,
    locateProviderSpec(context)?.platform.schema ?? {},
  );
  const misplaced = new MisplacedFields(JSON_SCHEMA_ACCESSOR, schema, context.object);
  return findings.map((finding) => {
    const { segments } = finding.at;
    const moveRemediation = finding.code === UNKNOWN_FIELD ? misplaced.getRemediation(segments) : undefined;
    if (moveRemediation === undefined) return finding;
    return createUnknownKeyFinding(finding.at, getSchemaAtPath(schema, segments.slice(0, -1)), {
      message,
      moveRemediation,
    });
  });
}

function replaceSubschema(schema: JsonSchema, [key, ...rest]: readonly Segment[], replacement: JsonSchema): JsonSchema {
  if (key === undefined) return replacement;
  const child = replaceSubschema(schema.properties?.[key] ?? {}, rest, replacement);
  return { ...schema, properties: { ...schema.properties, [key]: child } };
}
