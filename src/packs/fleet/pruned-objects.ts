import { warning, type Finding } from '../../core/finding.ts';
import { jsonEqual, valueAt, type JsonObject } from '../../core/json.ts';
import type { Path } from '../../core/path.ts';
import { defineRule, type Context } from '../../core/rule.ts';
import { formatCount, quote } from '../../core/text.ts';
import type { Contents, Deletion } from '../../fleet/contents/model.ts';
import { readPolicyContents } from '../../fleet/contents/policy.ts';
import { findDelivery } from '../../fleet/deliveries.ts';
import { policies, policyBindings, policySets } from '../../fleet/delivery-resources.ts';
import { createKnownHub } from '../../fleet/hub.ts';
import { RAW } from '../../kinds/policy-template-values.ts';
import { areTemplatesDisabled } from '../../kinds/policy-template-values.ts';
import { POLICY } from '../../kinds/policy.ts';
import { createExamplePolicy } from './examples.ts';
import { findReportableDeletions } from './loss-messages.ts';
import { hasSameSpec, createHubObjectSubject } from './subjects.ts';

/** The deletions of one template that have one cause. */
type DeletionGroup = readonly [Deletion, ...Deletion[]];

const EVERYWHERE = 'on every cluster that the Policy is placed on';
const KEEP = 'to keep it, first set pruneObjectBehavior to None';

function formatObjects([{ kind, name, isUnlisted }, ...others]: DeletionGroup): string {
  if (isUnlisted) return 'what it names';
  const first = name === '' ? `the ${kind} objects that it matches` : `the ${kind} ${quote(name)}`;
  return others.length > 0 ? `${first} and ${formatCount(others.length, 'more object')}` : first;
}

function formatPruning(deletions: DeletionGroup, objects: string): string {
  const verb = deletions.some(({ isCertain }) => isCertain) ? 'deletes' : 'may delete';
  const where = deletions[0].cause === 'pruned' ? EVERYWHERE : 'wherever the Policy created it';
  return `pruning ${verb} ${objects} ${where}; ${KEEP}`;
}

/** Returns the field of the template's `spec` that causes the deletion: for a renamed object, its new name. */
function findCausingField(deletion: Deletion, oldSpec: unknown, newSpec: unknown): (string | number)[] {
  const { index } = deletion.object;
  const hasChanged = (...path: (string | number)[]): boolean =>
    !jsonEqual(valueAt(oldSpec, ...path), valueAt(newSpec, ...path));
  if (valueAt(newSpec, RAW) !== undefined && hasChanged(RAW)) return [RAW];
  if (!hasChanged('object-templates')) return hasChanged('namespaceSelector') ? ['namespaceSelector'] : [];
  if (index === undefined || hasChanged('object-templates', 'length')) return ['object-templates'];
  const definition = ['object-templates', index, 'objectDefinition'];
  const fields = [['metadata', 'name'], ['metadata', 'namespace'], ['apiVersion']];
  const field = hasChanged(...definition, 'kind')
    ? undefined
    : fields.find((path) => hasChanged(...definition, ...path));
  return field ? [...definition, ...field] : ['object-templates'];
}

function createFinding(
  deletions: DeletionGroup,
  versions: readonly [PolicyVersion, PolicyVersion],
  specAt: Path,
): Finding {
  const [first] = deletions;
  const { name } = first.set;
  const [oldIndex = -1, newIndex = -1] = versions.map(({ indexes }) => indexes.get(name));
  const [oldSpec, newSpec] = [versions[0].policy.spec, versions[1].policy.spec];
  const templatesAt = specAt.child('policy-templates');
  const objects = formatObjects(deletions);
  if (first.cause === 'removed')
    return warning(templatesAt, `removing or renaming a template deletes ${objects} ${EVERYWHERE}`);
  if (oldIndex < 0)
    return warning(
      templatesAt,
      `the templates of an earlier version are removed now, so ${formatPruning(deletions, 'what they name')}`,
    );
  if (newIndex < 0)
    return warning(
      templatesAt,
      `the template ${quote(name)} is removed or renamed, so ${formatPruning(deletions, objects)}`,
    );
  if (first.dependsOn === 'dependency') {
    const isShared = !jsonEqual(valueAt(oldSpec, 'dependencies'), valueAt(newSpec, 'dependencies'));
    return warning(
      isShared ? specAt.child('dependencies') : templatesAt.child(newIndex, 'extraDependencies'),
      `the template ${quote(name)} is removed while the new dependency is unmet, so ${formatPruning(deletions, objects)}`,
    );
  }
  const getTemplateSpec = (spec: unknown, index: number): unknown =>
    valueAt(spec, 'policy-templates', index, 'objectDefinition', 'spec');
  const field = findCausingField(first, getTemplateSpec(oldSpec, oldIndex), getTemplateSpec(newSpec, newIndex));
  const at = templatesAt.child(newIndex, 'objectDefinition', 'spec', ...field);
  if (first.cause === 'recreated')
    return warning(at, `recreateOption may delete ${objects} ${EVERYWHERE}, in order to update it`);
  const listed = first.isUnlisted
    ? "what the template's new text no longer yields"
    : `${objects}, which the Policy ${first.isCertain ? 'no longer names' : 'may no longer name'},`;
  return warning(at, formatPruning(deletions, listed));
}

interface PolicyVersion {
  readonly policy: JsonObject;
  readonly contents: Contents;
  /** The index of each template in `policy-templates`, by name. */
  readonly indexes: ReadonlyMap<string, number>;
}

function readVersion(policy: JsonObject, isOverridden: boolean, { budget, templating }: Context): PolicyVersion {
  const contents = readPolicyContents(policy, { budget, templating, isOverridden });
  return {
    policy,
    contents,
    indexes: new Map(contents.isStalled ? [] : contents.sets.map(({ name }, index) => [name, index])),
  };
}

/** Whether a binding enforces the Policy on any cluster. */
function hasEnforcingBinding({ cluster, budget, meta: { name, namespace } }: Context): boolean {
  const { routes = [], overrides = [] } =
    findDelivery(createKnownHub(cluster), { kind: 'Policy', namespace, name }, budget) ?? {};
  return [...routes, ...overrides].some(({ enforces }) => enforces);
}

/** Whether both versions render alike. Metadata matters only if it disables templates, or a hub template reads it. */
function hasSameRendering(context: Context): boolean {
  const { object, oldObject } = context;
  return (
    hasSameSpec(context) &&
    areTemplatesDisabled(object) === areTemplatesDisabled(oldObject) &&
    !JSON.stringify(object.spec ?? {}).includes('.PolicyMetadata')
  );
}

export const prunedObjects = defineRule({
  id: 'fleet/pruned-objects',
  summary:
    'An object that an enforced Policy prunes should not be renamed or removed unless it is meant to be deleted.',
  why: 'With pruneObjectBehavior set, what a ConfigurationPolicy no longer names is deleted on each cluster. For a Namespace, so is all that is in it.',
  subject: createHubObjectSubject('pruning-policy', [POLICY]),
  severity: 'warn',
  requiredPack: 'policy',
  operations: ['UPDATE'],
  reportsLoss: true,
  reads: [policies, policySets, policyBindings],
  check: (policy, root, context) => {
    const { oldObject, budget } = context;
    if (
      !oldObject ||
      policy === oldObject ||
      hasSameRendering(context) ||
      [policy, oldObject].some(({ spec }) => valueAt(spec, 'disabled') === true)
    )
      return [];
    const readVersions = (isOverridden: boolean): [PolicyVersion, PolicyVersion] => [
      readVersion(oldObject, isOverridden, context),
      readVersion(policy, isOverridden, context),
    ];
    let versions = readVersions(false);
    const sets = versions
      .flatMap(({ contents }) => contents.sets)
      .filter(({ pruning, mayRecreate }) => pruning ?? mayRecreate);
    if (sets.length === 0) return [];
    if (sets.some(({ isEnforced }) => !isEnforced) && hasEnforcingBinding(context)) versions = readVersions(true);
    // `fleet/losses` reports mustnothave, with the number of clusters.
    const deletions = findReportableDeletions(versions[0].contents, versions[1].contents, budget).filter(
      ({ cause }) => cause !== 'mustnothave',
    );
    const groups = Map.groupBy(deletions, ({ set, cause, dependsOn }) => `${set.name} ${cause} ${dependsOn ?? ''}`);
    return [...groups.values()].map((group) => createFinding(group, versions, root.child('spec')));
  },
  examples: {
    failing: { oldObject: createExamplePolicy('till'), object: createExamplePolicy('tills') },
    passing: { oldObject: createExamplePolicy('till'), object: createExamplePolicy('till', 'tills') },
  },
});
