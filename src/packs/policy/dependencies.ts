import { asWarning, forbidden, invalid, restingOn, type Finding } from '../../core/finding.ts';
import { Path } from '../../core/path.ts';
import { defineRule, defineSubject, type Context } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { CERTIFICATE_POLICY, CONFIGURATION_POLICY, POLICY, POLICY_SET, TEMPLATE_KINDS } from '../../kinds/policy.ts';
import { createExampleDependency, createExamplePolicy } from './examples.ts';
import { validateGovernanceType } from './governance-type.ts';
import { formatKindAndName } from './resources.ts';
import { policy, policyTemplates } from './subjects.ts';

export interface Dependency {
  readonly apiVersion?: string;
  readonly kind?: string;
  readonly name?: string;
  readonly namespace?: string;
  readonly compliance?: string;
  readonly at: Path;
  /** The index of the dependent template. Undefined for a dependency of the whole Policy. */
  readonly template?: number;
}

/** The Policy's `dependencies`, followed by each template's `extraDependencies`. */
export const dependencyList = defineSubject<readonly Dependency[]>({
  name: 'policy-dependencies',
  kinds: [POLICY],
  locate: (context) => {
    const { dependencies = [], 'policy-templates': templates = [] } = context.locate(policy)?.value.spec ?? {};
    const at = Path.of('spec');
    const value = [
      ...dependencies.map((dependency, index) => ({
        ...dependency,
        at: at.child('dependencies', index),
        template: undefined,
      })),
      ...templates.flatMap(({ extraDependencies = [] }, template) =>
        extraDependencies.map((dependency, index) => ({
          ...dependency,
          at: at.child('policy-templates', template, 'extraDependencies', index),
          template,
        })),
      ),
    ];
    return value.length > 0 ? { value, at } : undefined;
  },
});

export function validateDependencyType(dependency: Dependency): Finding[] {
  const { kind, namespace, at } = dependency;
  const findings = validateGovernanceType(dependency, [POLICY, POLICY_SET, ...TEMPLATE_KINDS], at) ?? [];
  if (!namespace || (kind !== CONFIGURATION_POLICY.kind && kind !== CERTIFICATE_POLICY.kind)) return findings;
  const remediation = `a ${kind} is always looked up in the cluster's own namespace; remove this field`;
  return [...findings, restingOn(forbidden(at.child('namespace'), remediation), at.child('kind'))];
}

function findConflictingDependencies(dependencies: readonly Dependency[]): Finding[] {
  const seen = new Map<string, Dependency>();
  return dependencies.flatMap((dependency) => {
    const { apiVersion, kind, namespace = '', name, compliance, at, template } = dependency;
    const getScopedKey = (scope?: number): string => JSON.stringify([scope, apiVersion, kind, namespace, name]);
    const first = seen.get(getScopedKey()) ?? seen.get(getScopedKey(template));
    if (!first) seen.set(getScopedKey(template), dependency);
    if (!first?.compliance || !compliance || first.compliance === compliance) return [];
    const remediation = `${first.at.toString()} requires the same object to be ${quote(first.compliance)}; keep one of the two`;
    const finding = restingOn(invalid(at.child('compliance'), compliance, remediation), first.at, at.child('name'));
    // For a conflict within the Policy's `dependencies`, the cluster keeps the first and only logs the conflict.
    return template === undefined ? asWarning(finding) : finding;
  });
}

function findSelfDependencies(dependencies: readonly Dependency[], context: Context): Finding[] {
  const templates = context.locate(policyTemplates)?.value ?? [];
  const templateIndexes = new Map(
    templates.map(({ object, name, index }) => [formatKindAndName(object.kind, name), index]),
  );
  const { name: ownName, namespace: ownNamespace } = context.meta;
  return dependencies.flatMap(({ apiVersion, kind, name = '', namespace, compliance, at, template }) => {
    if (!apiVersion?.startsWith(`${POLICY.group}/`) || name === '') return [];
    const index = templateIndexes.get(formatKindAndName(kind, name));
    const isOwnTemplate = index !== undefined && (template ?? index) === index;
    // A Policy with a waiting template is Pending, or NonCompliant through another template.
    const isOwnPolicy =
      kind === POLICY.kind &&
      name === ownName &&
      (!namespace || namespace === ownNamespace) &&
      compliance === 'Compliant';
    if (!isOwnTemplate && !isOwnPolicy) return [];
    const remediation = `this is the ${kind ?? ''} that waits, so the wait never ends; name another, or remove the dependency`;
    const finding = restingOn(invalid(at.child('name'), name, remediation), at.child('kind'), at.child('namespace'));
    // With ignorePending, a Policy is Compliant while one of its templates waits.
    return isOwnPolicy ? asWarning(finding) : finding;
  });
}

export const dependencies = defineRule({
  id: 'policy/dependencies',
  summary: 'A dependency must be one that can be met.',
  why: 'One with a kind in the wrong group or version, one that contradicts another, and one on the dependent template itself all keep that template from being applied.',
  subject: dependencyList,
  check: (allDependencies, _at, context) => [
    ...allDependencies.flatMap(validateDependencyType),
    ...findConflictingDependencies(allDependencies),
    ...findSelfDependencies(allDependencies, context),
  ],
  examples: {
    failing: {
      object: createExamplePolicy(undefined, {
        dependencies: [{ ...createExampleDependency('base'), kind: 'PolicySet' }],
      }),
    },
    passing: { object: createExamplePolicy(undefined, { dependencies: [createExampleDependency('base')] }) },
  },
});
