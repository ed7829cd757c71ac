// The objects of `object-templates-raw`. Its templates are not executed: each object carries their source as its condition.
import { isObject, getListAt, stringAt, valueAt, type JsonObject } from '../../core/json.ts';
import { areTemplatesDisabled, RAW, RENDER_STAGES } from '../../kinds/policy-template-values.ts';
import { expandYamlVariants, type VariantDocument } from '../../lang/yaml/variants.ts';
import { createUnlistedObject, type DesiredObject, type ReadOptions } from './model.ts';
import { readObjectTemplate } from './object-templates.ts';
import type { NamespaceScope } from './scope.ts';
import { mayPrintItems, TemplateConditions } from './template-conditions.ts';

/** The objects of further template variants count as unlisted. */
const MAX_VARIANT_COUNT = 32;
const DEFINITION_KEY = /objectDefinition["']?\s*:/gi;
const IDENTITY_FIELDS = [
  ['complianceType'],
  ['objectDefinition', 'apiVersion'],
  ['objectDefinition', 'kind'],
  ['objectDefinition', 'metadata', 'name'],
  ['objectDefinition', 'metadata', 'namespace'],
];

/** Whether raw `text` may yield a `mustnothave` item. It is not parsed, so that a watcher can call this. */
export function mayDeleteInRaw(text: string): boolean {
  if (/mustnothave/i.test(text)) return true;
  return /complianceType["']?\s*:(?!\s*["']?must(?:only)?have\b)/i.test(text) || mayPrintItems(text);
}

/** Returns undefined if the text is not YAML, whatever its templates print. The controller then prunes nothing. */
export function readRawObjects(
  template: JsonObject,
  selector: NamespaceScope | undefined,
  { budget, templating = { limit: MAX_VARIANT_COUNT } }: ReadOptions,
): DesiredObject[] | undefined {
  const text = stringAt(template, 'spec', RAW);
  const variants =
    text === '' || areTemplatesDisabled(template) ? [] : expandYamlVariants(text, RENDER_STAGES, templating, budget);
  const hasTemplates = text.includes('{{');
  if (!hasTemplates && variants.some(({ errors }) => errors.some(({ isFatal }) => isFatal))) return undefined;
  const actions = mayDeleteInRaw(text) ? (['apply', 'delete'] as const) : (['apply'] as const);
  const unlisted = actions.map((action) => createUnlistedObject(action, text, selector));
  if (variants.length === 0 || !budget.tryCharge(text.length)) return unlisted;

  const conditions = new TemplateConditions(text);
  let isComplete = !conditions.isIrregular && !mayPrintItems(text);
  const objects = new Map<string, DesiredObject>();
  const itemOffsets = new Set<number>();
  for (const { document, isIncomplete, errors } of variants) {
    const items = document?.value;
    if (isIncomplete || errors.some(({ isFatal }) => isFatal) || (document && !Array.isArray(items)))
      isComplete = false;
    for (const [index, item] of getListAt(items).entries()) {
      const itemObjects = document && readRawItem({ text, document, conditions, selector }, item, index);
      if (!itemObjects) isComplete = false;
      if (document && hasTemplates)
        itemOffsets.add(document.getSourcePosition([index, 'objectDefinition'], true).offset);
      for (const object of itemObjects ?? []) {
        const size = 100 + (object.condition?.length ?? 0);
        if (!budget.tryCharge(size / 4, size * 4)) return unlisted;
        const { action, key, namespaces, labels, condition } = object;
        objects.set(
          JSON.stringify([action, key, namespaces.include === selector?.include || namespaces, labels, condition]),
          object,
        );
      }
    }
  }
  // No variant has the text of some branches, such as one that ends in `break`.
  if (hasTemplates && itemOffsets.size < (text.match(DEFINITION_KEY)?.length ?? 0)) isComplete = false;
  return [...objects.values(), ...(isComplete ? [] : unlisted)];
}

interface RawContext {
  readonly text: string;
  readonly document: VariantDocument;
  readonly conditions: TemplateConditions;
  readonly selector: NamespaceScope | undefined;
}

/** Returns undefined if the identity of the item's object cannot be derived from the text. */
function readRawItem(
  { text, document, conditions, selector }: RawContext,
  item: unknown,
  index: number,
): DesiredObject[] | undefined {
  // The controller reads an item's keys in any letter case.
  const keys = isObject(item) ? Object.keys(item) : [];
  const hasOtherCase = (key: string): boolean =>
    keys.some((given) => given !== key && given.toLowerCase() === key.toLowerCase());
  if (['complianceType', 'objectDefinition', 'objectSelector', 'recreateOption'].some(hasOtherCase)) return undefined;
  if (!text.includes('{{')) return readObjectTemplate(item, selector);

  const { unknownFields } = document;
  const values = IDENTITY_FIELDS.map((field) => valueAt(item, ...field));
  const [complianceType, apiVersion, kind, name, namespace] = values.map((value) =>
    unknownFields.formatText(stringAt(value)),
  );
  const metadata = valueAt(item, 'objectDefinition', 'metadata');
  const hasPrintedKeys = isObject(metadata) && unknownFields.isCopiedInto(Object.keys(metadata));
  const hasSelector = valueAt(item, 'objectSelector') !== undefined;
  if (!apiVersion || !kind || (hasPrintedKeys && !(name && namespace))) return undefined;
  if (!name || hasSelector) {
    // Any part of the text may decide which objects the item matches.
    const objectSelector = hasSelector ? {} : undefined;
    const objectDefinition = { apiVersion, kind, metadata: { name, namespace } };
    return readObjectTemplate(
      { complianceType, objectSelector, objectDefinition },
      namespace ? undefined : selector,
    ).map((object) => ({ ...object, condition: text + (object.namespaces.condition ?? '') }));
  }

  const offsets: number[] = [];
  let expressions = '';
  for (const [position, field] of IDENTITY_FIELDS.entries()) {
    if (values[position] === undefined) continue;
    const { offset } = document.getSourcePosition([index, ...field], false);
    offsets.push(offset);
    const source = sliceValue(text, document.getSourcePosition([index, ...field], true).offset);
    if (source.includes('{{')) expressions += source;
    else if (unknownFields.isCopiedInto(stringAt(values[position]))) return undefined;
  }
  // If a branch may omit the namespace, the selector may apply in its place.
  const [kindBranch, namespaceBranch] = [offsets.at(-3), offsets.at(-1)].map((offset = 0) =>
    conditions.getCondition([offset], ''),
  );
  if (selector && namespace && kindBranch !== namespaceBranch) return undefined;
  const condition = conditions.getCondition(offsets, expressions) || undefined;
  const identity = { complianceType, objectDefinition: { apiVersion, kind, metadata: { name, namespace } } };
  const mayRecreate = !['', 'None'].includes(stringAt(item, 'recreateOption'));
  // The controller applies the selector after the text is rendered, so an object with a namespace ignores it.
  return readObjectTemplate(identity, namespace ? undefined : selector).map((object) => ({
    ...object,
    condition: (condition ?? '') + (object.namespaces.condition ?? '') || object.condition,
    recreationKey: mayRecreate ? text : undefined,
  }));
}

/** Returns the source of the mapping entry at `keyOffset`: the rest of its line, and the lines indented below it. */
function sliceValue(text: string, keyOffset: number): string {
  const column = keyOffset - text.lastIndexOf('\n', keyOffset) - 1;
  let end = text.indexOf('\n', keyOffset);
  while (end >= 0 && text.startsWith(' '.repeat(column + 1), end + 1)) end = text.indexOf('\n', end + 1);
  return text.slice(keyOffset, end < 0 ? undefined : end);
}
