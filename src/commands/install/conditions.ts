import type { Kind } from '../../core/kind.ts';
import { listCoveredKinds, type Pack } from '../../core/pack.ts';
import type { Exemption } from '../../engine/exemptions.ts';
import {
  buildAnd,
  buildOr,
  buildFieldMatch,
  toCelString,
  buildNameMatch,
  buildNot,
  buildEqualExceptKeys,
} from './cel.ts';
import { toSortedUnique } from './objects.ts';
import type { Write } from './writes.ts';

/** A CEL predicate on a request, which the API server evaluates before it calls a webhook. */
export interface MatchCondition {
  readonly name: string;
  readonly expression: string;
}

/** A write that a rule may deny, and the exemptions from that rule. */
export interface DeniableWrite extends Write {
  readonly exemptions: readonly Exemption[];
}

/** The metadata fields that the API server itself changes in an update. */
const SERVER_MANAGED_FIELDS = ['resourceVersion', 'generation', 'managedFields'];

/** The negation of `hasSameContent` in CEL. Compares all top-level content, since not every kind has a `spec`. */
export const CHANGES_CONTENT: MatchCondition = {
  name: 'changes-content',
  expression: [
    'object == null || oldObject == null ||',
    `${buildLabelsAccess('object')} !=`,
    `${buildLabelsAccess('oldObject')} ||`,
    buildNot(buildEqualExceptKeys('object', 'oldObject', ['metadata', 'status'])),
  ].join('\n'),
};

function buildLabelsAccess(object: string): string {
  return buildMetadataAccess(object, 'labels', '{}');
}

function buildMetadataAccess(object: string, field: string, defaultValue: string): string {
  return `(has(${object}.metadata) && has(${object}.metadata.${field}) ? ${object}.metadata.${field} : ${defaultValue})`;
}

/**
 * Returns a condition that is false for the most frequent updates on a hub, which no rule can deny: a change of
 * finalizers, or of the annotations that a platform's controller sets on its own objects. The API server then skips the
 * webhook call.
 */
export function excludeIrrelevantUpdates(packs: readonly Pack[]): MatchCondition {
  const controllerWrites = packs.flatMap((pack) => {
    const { defaultControllers = [], platformAccounts } = pack;
    if (!platformAccounts || defaultControllers.length === 0) return [];
    const groups = listCoveredKinds([pack]).map(({ group }) => group);
    return buildAnd([
      buildNameMatch('request.kind.group', groups),
      buildFieldMatch('request.userInfo.username', defaultControllers),
    ]);
  });
  const finalizerOnlyChange = buildAnd([
    `${buildMetadataAccess('object', 'finalizers', '[]')} != ${buildMetadataAccess('oldObject', 'finalizers', '[]')}`,
    buildEqualExceptKeys('object.metadata', 'oldObject.metadata', ['finalizers', ...SERVER_MANAGED_FIELDS]),
  ]);
  return {
    name: 'worth-a-call',
    expression: buildOr([
      "request.operation != 'UPDATE'",
      buildNot(buildOr([...controllerWrites, finalizerOnlyChange])),
      CHANGES_CONTENT.expression,
    ]),
  };
}

/** The negation of `isCopy` in CEL. An update is skipped only if the object is a copy both before and after it. */
export function excludeCopies({ copyLabel, copyNamespace }: Kind): MatchCondition[] {
  if (copyLabel === undefined || copyNamespace === undefined) return [];
  const buildIsOriginal = (object: string): string => {
    const labels = `${object}.metadata.labels`;
    const buildLabelEquals = (key: string, value: string): string =>
      `${toCelString(key)} in ${labels} && ${labels}[${toCelString(key)}] == ${value}`;
    const isCopy = buildAnd([
      `has(${labels}) && has(${object}.metadata.name) && ${object}.metadata.name.contains('.')`,
      buildLabelEquals(copyLabel, `${object}.metadata.name`),
      buildLabelEquals(copyNamespace.label, 'request.namespace'),
    ]);
    return `(${object} != null && ${buildNot(isCopy)})`;
  };
  return [{ name: 'not-a-copy', expression: buildOr(['object', 'oldObject'].map(buildIsOriginal)) }];
}

export function excludeAccounts(accounts: readonly string[]): MatchCondition[] {
  const expression = buildNot(buildFieldMatch('request.userInfo.username', accounts));
  return accounts.length === 0 ? [] : [{ name: 'not-a-platform-account', expression }];
}

/** Returns a condition that excludes `namespaces` by name, because a user could set a namespace label. */
export function excludeNamespaces(namespaces: readonly string[]): MatchCondition {
  return { name: 'not-a-system-namespace', expression: buildNot(buildFieldMatch('request.namespace', namespaces)) };
}

/**
 * Returns a condition that is true if the request matches one of `deniableWrites` and none of its exemptions. It also
 * distinguishes `Federated*` kinds from the rest of their group, which a webhook rule cannot.
 */
export function matchDeniableWrites(deniableWrites: readonly DeniableWrite[]): MatchCondition {
  // Exemptions that apply to every rule are emitted once instead of once for each group of rules.
  const commonExemptions = (deniableWrites[0]?.exemptions ?? []).filter((exemption) =>
    deniableWrites.every(({ exemptions }) => exemptions.includes(exemption)),
  );
  const buildNotExempt = (exemptions: readonly Exemption[]): string[] =>
    exemptions.length === 0 ? [] : [buildNot(buildOr(exemptions.map(buildExemptionMatch)))];
  const groups = Map.groupBy(deniableWrites, ({ exemptions }) =>
    buildNotExempt(exemptions.filter((exemption) => !commonExemptions.includes(exemption))).join(),
  );
  const alternatives = toSortedUnique(
    [...groups].map(([notExempt, writes]) => buildAnd([buildWriteMatch(writes), notExempt].filter(Boolean))),
  );
  return {
    name: 'a-rule-may-refuse',
    expression: buildAnd([buildOr(alternatives), ...buildNotExempt(commonExemptions)]),
  };
}

function buildWriteMatch(writes: readonly Write[]): string {
  const patterns = writes.map(({ operation, kind }) => `${operation} ${kind.group}/${kind.kind}`);
  return buildNameMatch("(request.operation + ' ' + request.kind.group + '/' + request.kind.kind)", patterns);
}

/** Returns `coversReview` as CEL. Ignores the expiry, since a match condition cannot read the time. */
function buildExemptionMatch({ users, groups, namespaces, kinds, names }: Exemption): string {
  const clauses = [
    users && buildFieldMatch('request.userInfo.username', users),
    groups &&
      `has(request.userInfo.groups) && request.userInfo.groups.exists(group, ${buildNameMatch('group', groups)})`,
    namespaces && buildFieldMatch('request.namespace', namespaces),
    kinds && buildNameMatch('request.kind.kind', kinds),
    names && buildFieldMatch('request.name', names),
  ];
  return buildAnd(clauses.filter((clause) => clause !== undefined));
}

export function excludeWrites(writes: readonly Write[]): MatchCondition[] {
  const patterns = writes.map(({ operation, kind }) => `${operation} ${kind.group}/${kind.plural}`);
  const requestKey = "(request.operation + ' ' + request.resource.group + '/' + request.resource.resource)";
  return writes.length === 0
    ? []
    : [{ name: 'not-sent-by-another-entry', expression: buildNot(buildNameMatch(requestKey, patterns)) }];
}

/** Returns a condition that is true if and only if at least one of `conditions` is false. */
export function negateConditions(name: string, conditions: readonly MatchCondition[]): MatchCondition {
  return { name, expression: buildOr(conditions.map(({ expression }) => buildNot(expression))) };
}
