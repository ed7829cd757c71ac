// The contents of a Policy whose objects are not available: the webhook's cache and a snapshot keep a few facts for each
// template. They are three resources, because a snapshot may have the fields of one and lack those of another.
import { defineResource, type Item, type Resource } from '../../core/cluster.ts';
import { getListAt, stringAt, valueAt, type JsonObject } from '../../core/json.ts';
import { HUB_DELIMITERS } from '../../kinds/policy-template-values.ts';
import { CONFIGURATION_POLICY, POLICY } from '../../kinds/policy.ts';
import { listPolicyTemplates, type TemplateEffect } from '../delivery-resources.ts';
import {
  createOwnedSet,
  createUnlistedObject,
  UNKNOWN_SOURCE,
  type Contents,
  type DesiredObject,
  type ObjectSet,
} from './model.ts';
import {
  getRawText,
  isResourceTemplate,
  mayDeleteObjects,
  readDependencies,
  readListedObjects,
  readUnknownSettings,
  resolveSettings,
  STALLED_CONTENTS,
} from './policy.ts';

/** Reads only fields that every snapshot has. */
const templateSettings = defineResource({
  ...POLICY,
  keep: (policy) => ({
    templates: listPolicyTemplates(policy).map((template) => {
      const { action, pruning } = readUnknownSettings(template, policy);
      return { kind: stringAt(template, 'kind'), action: action && UNKNOWN_SOURCE, pruning: pruning && UNKNOWN_SOURCE };
    }),
  }),
});

const templateDependencies = defineResource({
  ...POLICY,
  keep: (policy) => {
    const shared = readDependencies(undefined, policy);
    const withoutShared = { metadata: policy.metadata };
    return {
      shared,
      templates: getListAt(policy, 'spec', 'policy-templates').map((item) => ({
        name: stringAt(item, 'objectDefinition', 'metadata', 'name'),
        dependencies: readDependencies(item, withoutShared),
      })),
    };
  },
});

/** A snapshot withholds raw text, so it lacks the item of a Policy whose raw text sets one of these flags. */
export const templateDeletions = defineResource({
  ...POLICY,
  keep: (policy) => ({ templates: listPolicyTemplates(policy).map((template) => readDeletionFlags(template, policy)) }),
});

export const POLICY_SUMMARIES: readonly Resource[] = [templateSettings, templateDependencies, templateDeletions];

function readDeletionFlags(template: unknown, policy: JsonObject): Record<'mayDelete' | 'readsHub', boolean> {
  const mayDelete = mayDeleteObjects(template);
  const mayPrune =
    stringAt(template, 'kind') === CONFIGURATION_POLICY.kind &&
    (valueAt(template, 'spec', 'pruneObjectBehavior') ?? 'None') !== 'None';
  if (!mayDelete && !mayPrune) return { mayDelete, readsHub: false };
  const conditions = [getRawText(template), readUnknownSettings(template, policy).action];
  const readsHub = [...conditions, ...readListedObjects(template).map(({ condition = '' }) => condition)].some((text) =>
    text.includes(HUB_DELIMITERS[0]),
  );
  return { mayDelete, readsHub };
}

/** Returns the Policy's item of `resource`, or undefined if it is not known. */
export type GetSummary = <T extends object>(resource: Resource<T>) => Item<T> | undefined;

/** Takes the worst case for each summary that is not known. */
export function readSummaryContents(
  effects: readonly TemplateEffect[],
  getSummary: GetSummary,
  isOverridden: boolean,
): Contents {
  if (effects.length === 0) return STALLED_CONTENTS;
  const [settings, relations, flags] = [
    getSummary(templateSettings),
    getSummary(templateDependencies),
    getSummary(templateDeletions),
  ];
  const sets = effects.map((effect, index): ObjectSet => {
    const { kind, ...unknown } = settings?.templates[index] ?? {
      kind: CONFIGURATION_POLICY.kind,
      action: UNKNOWN_SOURCE,
      pruning: '',
    };
    const { name, dependencies } = relations?.templates[index] ?? {
      name: `#${index + 1}`,
      dependencies: [{ key: UNKNOWN_SOURCE, compliance: '' }],
    };
    const { mayDelete, readsHub } = flags?.templates[index] ?? {
      mayDelete: kind !== 'CertificatePolicy',
      readsHub: true,
    };
    const condition = readsHub ? UNKNOWN_SOURCE : 'not saved';
    const isResource = isResourceTemplate(kind);
    const objects: DesiredObject[] = isResource
      ? [{ ...createUnlistedObject('apply'), key: kind, kind, name, condition: undefined }]
      : [createUnlistedObject('apply', condition), ...(mayDelete ? [createUnlistedObject('delete', condition)] : [])];
    return {
      ...createOwnedSet(kind, name, objects),
      ...(!isResource && { ...resolveSettings(effect, unknown, isOverridden), removalCause: undefined, mayDelete }),
      dependencies:
        dependencies.length === 0 ? (relations?.shared ?? []) : [...(relations?.shared ?? []), ...dependencies],
    };
  });
  return { sets, isSummary: true };
}
