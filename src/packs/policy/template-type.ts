import { asWarning, invalid, required, restingOn, type Finding } from '../../core/finding.ts';
import { valueAt, type JsonObject } from '../../core/json.ts';
import { findKind } from '../../core/kind.ts';
import { getGroupVersionKind } from '../../core/object.ts';
import type { Path } from '../../core/path.ts';
import { defineRule } from '../../core/rule.ts';
import { KINDS } from '../../kinds/index.ts';
import { POLICY_GROUP, TEMPLATE_KINDS } from '../../kinds/policy.ts';
import { EXAMPLE_OBJECT, createExamplePolicy } from './examples.ts';
import { validateGovernanceType } from './governance-type.ts';
import { isNamespaced } from './namespaced-kinds.ts';
import { findMissingTypeFields } from './object-type.ts';
import { omitTemplateDependentFindings, policyTemplates } from './subjects.ts';

/** The groups of Kubernetes and OpenShift. None of their kinds has a CRD with the label policy-type=template. */
const PLATFORM_GROUP = /^[^.]*$|\.(?:k8s|openshift)\.io$/;

/** The framework addon allows these without the label. */
function isGatekeeperTemplate(group: string, kind: string): boolean {
  return (
    group === 'constraints.gatekeeper.sh' || (group === 'templates.gatekeeper.sh' && kind === 'ConstraintTemplate')
  );
}

/**
 * Validates the kind of a template. Any CRD with the label policy-type=template is a template kind, so only kinds that
 * are known not to be are denied.
 */
function validateTemplateKind(object: JsonObject, at: Path): Finding[] {
  const mistyped = validateGovernanceType(object, TEMPLATE_KINDS, at);
  if (mistyped) return mistyped;
  const { group, kind } = getGroupVersionKind(object);
  const createKindViolation = (message: string): Finding =>
    restingOn(invalid(at.child('kind'), kind, message), at.child('apiVersion'));
  const wrapRemediation =
    'not a kind of policy template; put the object in the object-templates of a ConfigurationPolicy';
  if (kind === 'IamPolicy') return [createKindViolation('ACM no longer supports IamPolicy; remove this template')];
  if (PLATFORM_GROUP.test(group) || findKind(KINDS, group, kind) || isNamespaced({ group, kind }))
    return [createKindViolation(wrapRemediation)];
  if (/^[a-z]/.test(kind) || (group === POLICY_GROUP && !kind.endsWith('Policy')))
    return [asWarning(createKindViolation('not a kind of template that ACM has; check its spelling'))];
  // Custom policy controllers name their kinds "…Policy". Kyverno's kinds have such names, and are not templates.
  if (isGatekeeperTemplate(group, kind) || (kind.endsWith('Policy') && !/(?:^|\.)kyverno\.io$/.test(group))) return [];
  const remediation = `works as a template only if its CRD has the label ${POLICY_GROUP}/policy-type=template; put the object in the object-templates of a ConfigurationPolicy`;
  return [asWarning(createKindViolation(remediation))];
}

export const templateType = defineRule({
  id: 'policy/template-type',
  summary: "Each of a Policy's templates must have a name, and be of a kind that clusters accept as a template.",
  why: "Managed clusters create only ACM's policy kinds, Gatekeeper's, and kinds whose CRD is labeled as a template. For any other they report a template error.",
  subject: policyTemplates,
  check: (templates, _at, context) => {
    const findings = templates.flatMap(({ object, at }) => {
      const missing = findMissingTypeFields(object, at);
      const isNamed = (valueAt(object, 'metadata', 'name') ?? '') !== '';
      return [
        ...(missing.length > 0 ? missing : validateTemplateKind(object, at)),
        ...(isNamed ? [] : [required(at.child('metadata', 'name'), 'name the template')]),
      ];
    });
    return omitTemplateDependentFindings(findings, context.object);
  },
  examples: { failing: { object: createExamplePolicy([EXAMPLE_OBJECT]) }, passing: { object: createExamplePolicy() } },
});
