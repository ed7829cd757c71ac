// The objects inside ACM's policies, as the controllers on a managed cluster will read them.
import { Draft, isObject, getListAt, stringAt, valueAt, type JsonObject } from '../../core/json.ts';
import { Path } from '../../core/path.ts';
import { isPropagatedCopy } from '../../kinds/policy-copies.ts';
import { isTemplate } from '../../kinds/policy-template-values.ts';
import type { ApplyMode } from '../container.ts';
import type { EmbeddedObject } from '../embedded/node.ts';

const POLICY_TEMPLATES = Path.of('spec', 'policy-templates');
export const OBJECT_TEMPLATES = Path.of('spec', 'object-templates');
const COMPLIANCE_TYPE = /^(?:must(?:only|not)?have)?$/i;

/** Returns the apply mode for the first `complianceType` that is set in `settings`. The default is `musthave`. */
export function getApplyMode(...settings: readonly unknown[]): ApplyMode {
  const type = settings.map((level) => stringAt(level, 'complianceType').toLowerCase()).find((value) => value !== '');
  return type === 'mustonlyhave' ? 'whole' : type === 'mustnothave' ? 'absent' : 'partial';
}

/**
 * Returns the `objectDefinition` of `template`, or undefined if it lacks apiVersion or kind, which the policy pack
 * denies.
 */
function getObjectDefinition(template: unknown): JsonObject | undefined {
  const object = valueAt(template, 'objectDefinition');
  return isObject(object) && object.kind && object.apiVersion ? object : undefined;
}

export function* extractPolicyTemplates(policy: JsonObject): Generator<EmbeddedObject> {
  if (isPropagatedCopy(policy)) return;
  const action = stringAt(policy, 'spec', 'remediationAction');
  for (const [index, template] of getListAt(policy, 'spec', 'policy-templates').entries()) {
    const object = getObjectDefinition(template);
    const at = POLICY_TEMPLATES.child(index, 'objectDefinition');
    if (object) yield { object: toCreatedTemplate(object, action), at, partial: false };
  }
}

/**
 * Returns `template` as the framework addon creates it: without its namespace, and with the Policy's
 * remediationAction.
 */
function toCreatedTemplate(template: JsonObject, policyAction: string): JsonObject {
  const draft = new Draft(template);
  if (valueAt(template, 'metadata', 'namespace') !== undefined) draft.delete(['metadata', 'namespace']);
  const templateAction = stringAt(template, 'spec', 'remediationAction');
  const action = /^informonly$/i.test(templateAction) ? 'inform' : policyAction;
  const isReplaced = action !== templateAction && /^(?:[iI]nform|[eE]nforce)$/.test(action);
  if (isReplaced && isObject(template.spec) && stringAt(template, 'kind').endsWith('Policy'))
    draft.set(['spec', 'remediationAction'], action);
  return draft.root as JsonObject;
}

/** Returns the desired object of an item of `object-templates`, or undefined under `mustnothave`. */
function getDesiredObject(
  template: unknown,
  at: Path,
  isUnknown: (value: string) => boolean,
): EmbeddedObject | undefined {
  const object = getObjectDefinition(template);
  const applyMode = getApplyMode(template);
  // A templated complianceType may render as mustnothave.
  const type = stringAt(template, 'complianceType');
  const isTypeUnknown = !COMPLIANCE_TYPE.test(type) && (isTemplate(type) || isUnknown(type));
  if (!object || applyMode === 'absent' || isTypeUnknown) return undefined;
  // An object without a name is never created: it is only compared with existing objects.
  const partial = applyMode === 'partial' || stringAt(object, 'metadata', 'name') === '';
  return { object: trimNameAndNamespace(object), at: at.child('objectDefinition'), partial };
}

/** Trims the name and namespace of `object`, as the controller does so that they can be block scalars. */
function trimNameAndNamespace(object: JsonObject): JsonObject {
  const draft = new Draft(object);
  for (const key of ['name', 'namespace']) {
    const value = stringAt(object, 'metadata', key);
    if (value !== value.trim()) draft.set(['metadata', key], value.trim());
  }
  return draft.root as JsonObject;
}

/** @param isUnknown Returns whether a value of `policy` is unknown. */
export function extractObjectTemplates(policy: JsonObject, isUnknown: (value: string) => boolean): EmbeddedObject[] {
  return getListAt(policy, 'spec', 'object-templates').flatMap(
    (template, index) => getDesiredObject(template, OBJECT_TEMPLATES.child(index), isUnknown) ?? [],
  );
}
