import { discloseNames } from '../../core/disclosure.ts';
import type { Finding } from '../../core/finding.ts';
import { createNotFoundFinding, requireMatchingObject, findUnresolvedReferences } from '../../core/reference.ts';
import { defineRule, type Context } from '../../core/rule.ts';
import { getApiVersion } from '../../core/kind.ts';
import { TEMPLATE_KINDS } from '../../kinds/policy.ts';
import { dependencyList, type Dependency } from './dependencies.ts';
import { createExampleDependency, createExamplePolicy } from './examples.ts';
import { policies, indexPoliciesByTemplate, policySets, formatKindAndName } from './resources.ts';
import { policyTemplates } from './subjects.ts';

export const PENDING_CONSEQUENCE = 'so whatever depends on it stays Pending';
/** Each reported dependency costs a pass over all Policies. */
const MAX_REPORTED_DEPENDENCIES = 100;

/**
 * Returns a finding for each of `dependencies` on a template that no Policy in any namespace contains.
 * @param localKeys The KIND/NAME of each template of the Policy under review.
 */
export function findMissingTemplates(
  dependencies: readonly Dependency[],
  context: Context,
  localKeys: readonly string[] = [],
): Finding[] {
  const localKeySet = new Set(localKeys);
  const externalDependencies = dependencies.filter(
    ({ apiVersion, kind, name }) =>
      name &&
      TEMPLATE_KINDS.some((templateKind) => templateKind.kind === kind && getApiVersion(templateKind) === apiVersion) &&
      !localKeySet.has(formatKindAndName(kind, name)),
  );
  if (externalDependencies.length === 0) return [];
  const known = indexPoliciesByTemplate(context.cluster);
  const missing = externalDependencies.filter(({ kind, name = '' }) => !known.has(formatKindAndName(kind, name)));
  return missing.slice(0, MAX_REPORTED_DEPENDENCIES).flatMap(({ kind = '', name = '', at }, index) => {
    const key = formatKindAndName(kind, name);
    // A name that contains a hub template may render as this name.
    const mayContainTemplate = ({ templates }: { templates: readonly string[] }): boolean =>
      templates.some(
        (templateKey) => templateKey === key || (templateKey.startsWith(`${kind}/`) && templateKey.includes('{{')),
      );
    const names = (index === 0 ? [...localKeys, ...discloseNames(context, known.keys())] : []).flatMap((templateKey) =>
      templateKey.startsWith(`${kind}/`) ? templateKey.slice(kind.length + 1) : [],
    );
    const truncationNote =
      index === MAX_REPORTED_DEPENDENCIES - 1 && missing.length > MAX_REPORTED_DEPENDENCIES
        ? '; later ones are missing too'
        : '';
    const remediation = `no Policy has a ${kind} of this name, ${PENDING_CONSEQUENCE}${truncationNote}`;
    return requireMatchingObject(policies, context, { test: mayContainTemplate }, () =>
      createNotFoundFinding(names, { name, at: at.child('name') }, remediation),
    );
  });
}

const dependent = createExamplePolicy(undefined, { dependencies: [createExampleDependency('base')] });

export const dependenciesExist = defineRule({
  id: 'policy/dependencies-exist',
  summary: 'The Policies, PolicySets and templates that a Policy depends on should exist.',
  why: 'Until they do, the Policy is Pending on every cluster and nothing in it is applied. The hub reads a name with a "." and no namespace as NAMESPACE.NAME.',
  subject: dependencyList,
  severity: 'warn',
  reads: [policies, policySets],
  check: (dependencies, _at, context) => [
    ...findUnresolvedReferences(policies, context, {
      remediation: `there is no such Policy in that namespace, ${PENDING_CONSEQUENCE}`,
    }),
    ...findUnresolvedReferences(policySets, context, {
      remediation: `there is no such PolicySet in that namespace, ${PENDING_CONSEQUENCE}`,
    }),
    ...findMissingTemplates(
      dependencies,
      context,
      context.locate(policyTemplates)?.value.map(({ object, name }) => formatKindAndName(object.kind, name)),
    ),
  ],
  examples: {
    failing: { object: dependent, state: [createExamplePolicy(undefined, {}, 'bases')] },
    passing: { object: dependent, state: [createExamplePolicy([], {}, 'base')] },
  },
});
