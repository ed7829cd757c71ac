// A ConfigurationPolicy's `object-templates-raw`: the text of its `object-templates`, once its templates are rendered.
import type { Budget } from '../../core/budget.ts';
import type { FieldPath } from '../../core/field-set.ts';
import type { Reason } from '../../core/finding.ts';
import { isObject, stringAt, valueAt, type JsonObject } from '../../core/json.ts';
import type { Embedding } from '../../core/kind.ts';
import { Path } from '../../core/path.ts';
import type { Templating } from '../../core/templating.ts';
import {
  areTemplatesDisabled,
  HUB_DELIMITERS,
  MANAGED_DELIMITERS,
  RAW,
  RENDER_STAGES,
} from '../../kinds/policy-template-values.ts';
import { expandYamlVariants, type VariantDocument, type YamlVariant } from '../../lang/yaml/variants.ts';

export const RAW_PATH = Path.of('spec', RAW);

/** Returns `templating` for the objects inside `host`, with the delimiter of the templates that it renders in them. */
export function addTemplateDelimiter(templating: Templating, host: JsonObject, { format }: Embedding): Templating {
  if (format === 'manifests') return templating;
  const { delimiters = [], limit, tokens } = templating;
  const isDisabled = areTemplatesDisabled(host);
  if (format === 'policy-templates' && isDisabled) return { delimiters, limit, tokens };
  const [delimiter] = format === 'policy-templates' || isDisabled ? HUB_DELIMITERS : MANAGED_DELIMITERS;
  return { delimiters: [...delimiters, delimiter], limit, tokens };
}

export function getRawText(policy: JsonObject): string {
  return stringAt(policy, 'spec', RAW);
}

/** Returns the variants of the raw text of `policy`; none if templates are disabled, since it is then not read. */
export function listRawVariants(policy: JsonObject, templating: Templating, budget: Budget): readonly YamlVariant[] {
  const text = getRawText(policy);
  return text === '' || areTemplatesDisabled(policy) ? [] : expandYamlVariants(text, RENDER_STAGES, templating, budget);
}

/** Returns `policy` with `document` as its `object-templates`, instead of the raw text. */
export function createVariantPolicy(policy: JsonObject, document: VariantDocument): JsonObject {
  const spec = Object.entries(policy.spec as JsonObject).filter(([key]) => key !== RAW);
  return { ...policy, spec: { ...Object.fromEntries(spec), 'object-templates': document.value } };
}

/**
 * Returns whether the controller accepts a violation at `field` of `document`. The API server does not validate raw
 * text, and Go's decoder matches an item's keys case-insensitively and ignores the CRD's enums and required fields.
 */
export function isToleratedInRawText(document: VariantDocument, field: FieldPath, reason: Reason): boolean {
  const [index = 0, key, ...inside] = field;
  if (key === undefined || reason === 'FieldValueTypeInvalid') return false;
  if (key !== 'objectDefinition') return true;
  const item = valueAt(document.value, index);
  return (
    inside.length === 0 &&
    isObject(item) &&
    !(key in item) &&
    Object.keys(item).some((itemKey) => /^objectdefinition$/i.test(itemKey))
  );
}
