// The contents of a Policy: one set of objects for each of its templates.
import { hash } from 'node:crypto';
import { isObject, getListAt, stringAt, valueAt, type JsonObject } from '../../core/json.ts';
import { metaOf, getGroupVersionKind } from '../../core/object.ts';
import { RAW } from '../../kinds/policy-template-values.ts';
import { areTemplatesDisabled } from '../../kinds/policy-template-values.ts';
import { CONFIGURATION_POLICY, OPERATOR_POLICY, POLICY, POLICY_SET, TEMPLATE_KINDS } from '../../kinds/policy.ts';
import { getTemplateEffect, type TemplateEffect } from '../delivery-resources.ts';
import { formatRefKey } from '../fleet.ts';
import {
  createOwnedSet,
  createUnlistedObject,
  type Contents,
  type Dependency,
  type DesiredObject,
  type ObjectSet,
  type ReadOptions,
} from './model.ts';
import {
  listTemplates,
  mayBeMustNotHave,
  mayDeleteObject,
  readNamespaceSelector,
  readObjectTemplate,
} from './object-templates.ts';
import { mayDeleteInRaw, readRawObjects } from './raw-objects.ts';
import { createLiteralScope, NO_NAMESPACE } from './scope.ts';
import { limitSharedSource } from './template-conditions.ts';

/** The source text of the settings that are templates or placeholders. '' for a setting that is known. */
export interface UnknownSettings {
  readonly action: string;
  readonly pruning: string;
}

/** What an OperatorPolicy deletes under `mustnothave`: the key of `removalBehavior`, the kind, and the default. */
const OPERATOR_PARTS = [
  ['subscriptions', 'Subscription', 'Delete'],
  ['clusterServiceVersions', 'ClusterServiceVersion', 'Delete'],
  ['operatorGroups', 'OperatorGroup', 'DeleteIfUnused'],
  ['customResourceDefinitions', 'CustomResourceDefinition', 'Keep'],
] as const;

/** The templates of a version that the framework ignores are unknown: they are those of an earlier version. */
export const STALLED_CONTENTS: Contents = {
  isStalled: true,
  sets: [
    { ...createOwnedSet(CONFIGURATION_POLICY.kind, '', [createUnlistedObject('apply')]), removalCause: undefined },
  ],
};

/** Whether a template of `kind` is itself the delivered object, as a Gatekeeper constraint is. */
export function isResourceTemplate(kind: string): boolean {
  return kind !== 'IamPolicy' && !TEMPLATE_KINDS.some((templateKind) => templateKind.kind === kind);
}

export function readPolicyContents(policy: JsonObject, options: ReadOptions): Contents {
  const items = getListAt(policy, 'spec', 'policy-templates');
  // Every template has a copy of the Policy's dependencies, and is compared by the Policy's labels and annotations.
  const { labels, annotations } = metaOf(policy);
  const keyCount = Object.keys(labels).length + Object.keys(annotations).length;
  const size = items.length * (5 + getListAt(policy, 'spec', 'dependencies').length);
  options.budget.charge(20 * (size + items.length * keyCount), 200 * size);
  const sets = items.map((item) => readTemplate(item, policy, options));
  // The framework neither applies nor removes templates while there are none, or two have one name.
  return sets.length === 0 || new Set(sets.map(({ name }) => name)).size < sets.length ? STALLED_CONTENTS : { sets };
}

export function readUnknownSettings(template: unknown, policy: JsonObject): UnknownSettings {
  const kind = stringAt(template, 'kind');
  if (isResourceTemplate(kind)) return { action: '', pruning: '' };
  const action = stringAt(policy, 'spec', 'remediationAction') || stringAt(template, 'spec', 'remediationAction');
  const pruning = kind === CONFIGURATION_POLICY.kind ? stringAt(template, 'spec', 'pruneObjectBehavior') : '';
  return {
    action: /^(?:|inform|informonly|enforce)$/i.test(action) ? '' : action,
    pruning: /^(?:|None|DeleteAll|DeleteIfCreated)$/.test(pruning) ? '' : pruning,
  };
}

/** Takes the worst case for each setting that is unknown. */
export function resolveSettings(
  { enforced, enforceable, pruning }: TemplateEffect,
  unknown: UnknownSettings,
  isOverridden: boolean,
): Pick<ObjectSet, 'isEnforced' | 'pruning' | 'isCertain'> {
  const isEnforced = enforced || (enforceable && isOverridden);
  return {
    isEnforced: isEnforced || (enforceable && unknown.action !== ''),
    pruning: unknown.pruning === '' ? pruning : 'all',
    isCertain: unknown.pruning === '' && (isEnforced || unknown.action === ''),
  };
}

/** @param item An item of `policy-templates`. */
export function readDependencies(item: unknown, policy: JsonObject): Dependency[] {
  return [...getListAt(policy, 'spec', 'dependencies'), ...getListAt(item, 'extraDependencies')].map((dependency) => {
    const [kind, name] = [stringAt(dependency, 'kind'), stringAt(dependency, 'name')];
    const namespace = stringAt(dependency, 'namespace');
    const compliance = stringAt(dependency, 'compliance');
    if (kind !== POLICY.kind && kind !== POLICY_SET.kind)
      return { key: formatRefKey({ kind, namespace: '', name }), compliance };
    const dot = kind === POLICY.kind && namespace === '' ? name.indexOf('.') : -1;
    const resolvedNamespace = dot < 0 ? namespace || stringAt(policy, 'metadata', 'namespace') : name.slice(0, dot);
    return { key: formatRefKey({ kind, namespace: resolvedNamespace, name: name.slice(dot + 1) }), compliance };
  });
}

/** Whether `template` may contain `mustnothave` for a named or selected object. Raw text is not parsed. */
export function mayDeleteObjects(template: unknown): boolean {
  const kind = stringAt(template, 'kind');
  if (kind === OPERATOR_POLICY.kind) return mayBeMustNotHave(valueAt(template, 'spec', 'complianceType'));
  if (kind !== CONFIGURATION_POLICY.kind) return false;
  const rawText = getRawText(template);
  return rawText === '' ? listItems(template).some(mayDeleteObject) : mayDeleteInRaw(rawText);
}

/** The controller ignores the field when templates are disabled. */
export function getRawText(template: unknown): string {
  const text = stringAt(template, 'spec', RAW);
  return text !== '' && areTemplatesDisabled(template) ? '' : text;
}

/** Returns the objects of a template that has no raw text. */
export function readListedObjects(template: unknown): DesiredObject[] {
  const spec = valueAt(template, 'spec');
  if (stringAt(template, 'kind') === OPERATOR_POLICY.kind) return readOperatorObjects(spec);
  const selector = readNamespaceSelector(valueAt(spec, 'namespaceSelector'));
  return listItems(template).flatMap((item, index) =>
    readObjectTemplate(item, selector).map((object) => ({ ...object, index })),
  );
}

/** A hub template can print the whole list. It counts as one item. */
function listItems(template: unknown): readonly unknown[] {
  const items = valueAt(template, 'spec', 'object-templates');
  return typeof items === 'string' ? [items] : getListAt(items);
}

function readTemplate(item: unknown, policy: JsonObject, options: ReadOptions): ObjectSet {
  const template = valueAt(item, 'objectDefinition');
  const [{ group, kind }, { name }] = [getGroupVersionKind(template), metaOf(template)];
  const dependencies = readDependencies(item, policy);
  if (!isObject(template) || isResourceTemplate(kind)) {
    const object: DesiredObject = { key: kind, kind, name, namespaces: NO_NAMESPACE, action: 'apply' };
    // The framework creates no other kind.
    return { ...createOwnedSet(kind, name, group.endsWith('.gatekeeper.sh') ? [object] : []), dependencies };
  }
  const unknown = readUnknownSettings(template, policy);
  const rawText = getRawText(template);
  const { labels, annotations } = metaOf(policy);
  let result: { objects: DesiredObject[] | undefined } | undefined;
  const readObjects = (): DesiredObject[] | undefined => {
    const selector = readNamespaceSelector(valueAt(template, 'spec', 'namespaceSelector'));
    const objects = rawText === '' ? readListedObjects(template) : readRawObjects(template, selector, options);
    return objects && addImplicitInputs(objects, unknown, template, policy, options);
  };
  const getObjects = (): DesiredObject[] | undefined => (result ??= { objects: readObjects() }).objects;
  return {
    kind,
    name,
    ...resolveSettings(getTemplateEffect(template, policy), unknown, options.isOverridden ?? false),
    dependencies,
    mayDelete: mayDeleteObjects(template),
    mayRecreate:
      rawText.includes('recreateOption') ||
      listItems(template).some((entry) => stringAt(entry, 'recreateOption') !== ''),
    source: { template, unknown, labels, annotations },
    get isStalled() {
      return getObjects() === undefined;
    },
    listObjects: () => getObjects() ?? [],
  };
}

function hashMetadata(policy: JsonObject): string {
  const { labels, annotations } = metaOf(policy);
  return hash('sha256', JSON.stringify([labels, annotations]));
}

/** Extends the conditions of `objects` with the inputs that are outside their items. */
function addImplicitInputs(
  objects: readonly DesiredObject[],
  unknown: UnknownSettings,
  template: JsonObject,
  policy: JsonObject,
  { budget }: ReadOptions,
): DesiredObject[] {
  const action = limitSharedSource(unknown.action);
  const switches = `${areTemplatesDisabled(policy) ? ' without hub templates' : ''}${areTemplatesDisabled(template) ? ' without managed templates' : ''}`;
  return objects.map((object) => {
    let condition = (object.condition ?? '') + (object.action === 'delete' ? action : '');
    if (/\.PolicyMetadata(?!\.name)/.test(condition))
      condition += budget.memoize(hashMetadata, policy, () => hashMetadata(policy));
    return condition === '' ? object : { ...object, condition: condition + switches };
  });
}

/** An OperatorPolicy prunes nothing, so only its `mustnothave` matters. */
function readOperatorObjects(spec: unknown): DesiredObject[] {
  const complianceType = stringAt(spec, 'complianceType');
  if (!mayBeMustNotHave(complianceType)) return [];
  const [name, namespace] = [stringAt(spec, 'subscription', 'name'), stringAt(spec, 'subscription', 'namespace')];
  return OPERATOR_PARTS.flatMap(([field, kind, defaultBehavior]): DesiredObject | [] => {
    const behavior = stringAt(spec, 'removalBehavior', field) || defaultBehavior;
    if (behavior === 'Keep') return [];
    return {
      key: `${kind} of ${name}`,
      kind,
      // The names of the other objects are not in the policy.
      name: kind === 'Subscription' ? name : '',
      namespaces: createLiteralScope(kind === 'CustomResourceDefinition' ? '' : namespace),
      action: 'delete',
      condition: listTemplates([complianceType, name, namespace, behavior]).join('') || undefined,
    };
  });
}
