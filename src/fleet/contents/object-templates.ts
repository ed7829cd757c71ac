// The objects of a ConfigurationPolicy, as config-policy-controller identifies them.
import { isObject, stringAt, valueAt, type JsonObject } from '../../core/json.ts';
import { getGroupVersionKind } from '../../core/object.ts';
import { parseRequirements, getStringsAt } from '../requirements.ts';
import { createUnlistedObject, type DesiredObject } from './model.ts';
import { createLiteralScope, isNamespacedKind, NO_NAMESPACE, type NamespaceScope } from './scope.ts';
import { limitSharedSource } from './template-conditions.ts';

const OBJECT_NAMESPACE = /^\{\{-?\s*\.ObjectNamespace\s*-?\}\}$/;
const PRESENT = new Set(['', 'musthave', 'mustonlyhave']);

/** Whether `complianceType` is `mustnothave`, or a template or a placeholder that may become it. */
export function mayBeMustNotHave(complianceType: unknown): boolean {
  return !PRESENT.has(stringAt(complianceType).toLowerCase());
}

/** Returns the strings in `value` that contain a template. */
export function listTemplates(value: unknown): string[] {
  if (typeof value === 'string') return value.includes('{{') ? [value] : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => [...listTemplates(key), ...listTemplates(child)]);
}

/** Returns undefined for a `namespaceSelector` with neither `include` nor a label selector, which selects nothing. */
export function readNamespaceSelector(selector: unknown): NamespaceScope | undefined {
  const condition = limitSharedSource(listTemplates(selector).join(''));
  // A template that prints a whole list or map leaves no patterns to compare.
  const fields: unknown[] = isObject(selector) ? Object.values(selector) : [selector];
  if (fields.some((field) => typeof field === 'string' && field.includes('{{')))
    return { ...createLiteralScope(limitSharedSource(JSON.stringify(selector))), condition };
  const include = getStringsAt(selector, 'include');
  const hasLabels = ['matchLabels', 'matchExpressions'].some((key) => Boolean(valueAt(selector, key)));
  if (include.length === 0 && !hasLabels) return undefined;
  return {
    include: include.length > 0 ? include : ['*'],
    exclude: getStringsAt(selector, 'exclude'),
    labels: parseRequirements(selector),
    condition,
  };
}

/** Whether the item of `object-templates` may delete an object when it is enforced. */
export function mayDeleteObject(item: unknown): boolean {
  if (!isObject(item)) return true;
  if (!mayBeMustNotHave(item.complianceType)) return false;
  const { objectDefinition, objectSelector } = item;
  return (
    !isObject(objectDefinition) || stringAt(objectDefinition, 'metadata', 'name') !== '' || isObject(objectSelector)
  );
}

/**
 * Returns the objects of one item of `object-templates`: two alternatives if its `complianceType` is not known.
 * @param selector The template's `namespaceSelector`.
 */
export function readObjectTemplate(item: unknown, selector: NamespaceScope | undefined): DesiredObject[] {
  const definition = valueAt(item, 'objectDefinition');
  if (!isObject(item) || !isObject(definition)) {
    const actions = mayDeleteObject(item) ? (['apply', 'delete'] as const) : (['apply'] as const);
    return listTemplates(item).length > 0
      ? actions.map((action) => createUnlistedObject(action, JSON.stringify(item), selector))
      : [];
  }
  const [apiVersion = '', kind = '', name = '', namespace = ''] = [
    stringAt(definition, 'apiVersion'),
    stringAt(definition, 'kind'),
    stringAt(definition, 'metadata', 'name'),
    stringAt(definition, 'metadata', 'namespace'),
  ].map((field) => field.trim());
  const namespaces = getScope(isNamespacedKind(getGroupVersionKind(definition).group, kind), namespace, selector);
  if (!namespaces || apiVersion === '' || kind === '') return [];

  const complianceType = stringAt(item, 'complianceType');
  const isForbidden = complianceType.toLowerCase() === 'mustnothave';
  const isAmbiguous = !isForbidden && mayBeMustNotHave(complianceType);
  const hasSelector = isObject(item.objectSelector) && (name === '' || name.includes('{{'));
  // With no name, the definition's fields choose among existing objects, except for `musthave` with a selector.
  const filter =
    name === '' && (!hasSelector || isForbidden) && hasFields(definition) ? JSON.stringify(definition) : '';
  const conditions = [
    ...listTemplates([apiVersion, kind, name, hasSelector && item.objectSelector]),
    namespaces.condition ?? '',
    ...(OBJECT_NAMESPACE.test(namespace) ? [] : listTemplates(namespace)),
    ...listSkipConditions(definition),
    isAmbiguous ? complianceType : '',
    filter,
  ];
  const object = {
    key: `${apiVersion} ${kind} ${name}`,
    kind: kind.includes('{{') ? '' : kind,
    name,
    namespaces,
    labels: hasSelector ? parseRequirements(item.objectSelector) : undefined,
    condition: conditions.join('') || undefined,
  };
  const present: DesiredObject = {
    ...object,
    action: name === '' || hasSelector ? 'match' : 'apply',
    recreationKey: ['Always', 'IfRequired'].includes(stringAt(item, 'recreateOption'))
      ? JSON.stringify(item)
      : undefined,
  };
  // The controller only informs about an item with neither a name nor a selector.
  const absent: DesiredObject = { ...object, action: mayDeleteObject(item) ? 'delete' : 'match' };
  return isAmbiguous ? [present, absent] : [isForbidden ? absent : present];
}

/** Returns undefined for a namespaced object with no namespace, which the controller does not process. */
function getScope(
  isNamespaced: boolean | undefined,
  namespace: string,
  selector: NamespaceScope | undefined,
): NamespaceScope | undefined {
  if (isNamespaced === false) return NO_NAMESPACE;
  const isSelected = namespace === '' || /\{\{(?!hub)/.test(namespace);
  if (selector && isSelected) return isNamespaced ? selector : { ...selector, mayBeIgnored: true };
  return namespace === '' && isNamespaced ? undefined : createLiteralScope(namespace);
}

function hasFields({ apiVersion: _apiVersion, kind: _kind, metadata, ...fields }: JsonObject): boolean {
  return Object.keys(fields).length > 0 || Object.keys(metadata ?? {}).some((key) => key !== 'namespace');
}

/** `skipObject` may be in any string. Its condition is that string, or every template if it may span several. */
function listSkipConditions(definition: JsonObject): string[] {
  const templates = listTemplates(definition);
  const skips = templates.filter((template) => template.includes('skipObject'));
  const countMatches = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  const isUnbalanced = (text: string): boolean =>
    countMatches(text, /\{\{(?:hub)?-?\s*(?:if|with|range)\b/g) !== countMatches(text, /\{\{(?:hub)?-?\s*end\b/g);
  const mayDependOnOthers = skips.some((skip) => skip.includes('$')) || templates.some(isUnbalanced);
  return skips.length > 0 && mayDependOnOthers ? templates : skips;
}
