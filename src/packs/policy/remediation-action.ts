import { required, restingOn } from '../../core/finding.ts';
import { isObject, valueAt } from '../../core/json.ts';
import { Path } from '../../core/path.ts';
import { defineRule } from '../../core/rule.ts';
import { CONFIGURATION_POLICY } from '../../kinds/policy.ts';
import { createExamplePolicy } from './examples.ts';
import { policyTemplates } from './subjects.ts';

const REMEDIATION = 'set it to "inform" or "enforce", here or in the spec of the Policy';

export const remediationAction = defineRule({
  id: 'policy/remediation-action',
  summary: 'A Policy must set remediationAction, unless each of its ConfigurationPolicies does.',
  why: "The propagator's webhook rejects such a Policy, but only when it is applied.",
  subject: policyTemplates,
  check: (templates, _at, { object: policy }) =>
    valueAt(policy, 'spec', 'remediationAction')
      ? []
      : templates
          .filter(
            ({ object: { kind, spec } }) =>
              kind === CONFIGURATION_POLICY.kind && isObject(spec) && !spec.remediationAction,
          )
          .map(({ at }) =>
            restingOn(
              required(at.child('spec', 'remediationAction'), REMEDIATION),
              Path.of('spec', 'remediationAction'),
            ),
          ),
  examples: {
    failing: { object: createExamplePolicy(undefined, { remediationAction: null }) },
    passing: { object: createExamplePolicy(undefined, { remediationAction: 'inform' }) },
  },
});
