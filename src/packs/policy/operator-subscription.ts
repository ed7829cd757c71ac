import { forbidden, invalid, restingOn, UNKNOWN_FIELD, type Finding } from '../../core/finding.ts';
import { dnsLabelFault } from '../../core/names.ts';
import { defineRule } from '../../core/rule.ts';
import { didYouMean, formatList, quote } from '../../core/text.ts';
import { OPERATOR_POLICY } from '../../kinds/policy.ts';
import { getSchemaAtPath } from '../../schema/messages.ts';
import { createExampleOperatorPolicy } from './examples.ts';
import { omitTemplateDependentFindings, operatorPolicy } from './subjects.ts';

/** Returns whether a finding is within `subscription` or `operatorGroup`, which the CRD does not validate. */
export function isReadByOperatorController({ at: { segments } }: Finding): boolean {
  return (
    segments.length > 2 && segments[0] === 'spec' && ['subscription', 'operatorGroup'].includes(String(segments[1]))
  );
}

function validateUnknownKey({ at }: Finding): Finding[] {
  const { segments } = at;
  const key = String(segments.pop());
  const known = Object.keys(getSchemaAtPath(OPERATOR_POLICY.schema, segments)?.properties ?? {});
  // Go's decoder matches keys case-insensitively. The controller reads `namespace` separately, by its exact key.
  const lower = key.toLowerCase();
  const isKnown = lower !== 'namespace' && known.some((knownKey) => knownKey.toLowerCase() === lower);
  if (isKnown && lower !== 'installplanapproval') return [];
  const allowed = known.filter((knownKey) => knownKey !== 'installPlanApproval');
  const fix = didYouMean(key, allowed) || `; use ${formatList(allowed, 'or')}`;
  return [{ ...forbidden(at, `unknown field, so the controller installs nothing${fix}`), code: UNKNOWN_FIELD }];
}

export const operatorSubscription = defineRule({
  id: 'policy/operator-subscription',
  summary: "An OperatorPolicy's subscription and operatorGroup must have known fields, valid names and one namespace.",
  why: 'The CRD accepts any value there. The controller decodes both strictly, and on any error reports the policy as invalid and installs nothing.',
  subject: operatorPolicy,
  check: ({ spec: { subscription = {}, operatorGroup } = {} }, root, context) => {
    const at = root.child('spec', 'subscription');
    const unknown = context.locate(operatorPolicy)?.getUnknownKeyWarnings?.().filter(isReadByOperatorController) ?? [];
    const findings = unknown.flatMap(validateUnknownKey);
    for (const key of ['name', 'namespace'] as const) {
      const value = subscription[key];
      // An empty name is left to the schema.
      const nameError = value === undefined || (key === 'name' && value === '') ? undefined : dnsLabelFault(value);
      if (nameError) findings.push(invalid(at.child(key), value, nameError));
    }
    const [subscriptionNamespace, groupNamespace] = [subscription.namespace, operatorGroup?.namespace];
    if (subscriptionNamespace && groupNamespace && subscriptionNamespace !== groupNamespace) {
      const remediation = `use the subscription's namespace, ${quote(subscriptionNamespace)}, or remove this field`;
      const finding = invalid(root.child('spec', 'operatorGroup', 'namespace'), groupNamespace, remediation);
      findings.push(restingOn(finding, at.child('namespace')));
    }
    return omitTemplateDependentFindings(findings, context.object);
  },
  examples: {
    failing: { object: createExampleOperatorPolicy({ subscription: { name: 'quay-operator', chanel: 'stable' } }) },
    passing: { object: createExampleOperatorPolicy({ subscription: { name: 'quay-operator', channel: 'stable' } }) },
  },
});
