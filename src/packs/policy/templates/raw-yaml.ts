import { restingOn, invalid, warning, redactFindingValue } from '../../../core/finding.ts';
import { stringAt } from '../../../core/json.ts';
import { defineRule } from '../../../core/rule.ts';
import { MANAGED_DELIMITERS, RAW, areTemplatesDisabled } from '../../../kinds/policy-template-values.ts';
import { listRawVariants } from '../../../render/policy-templates/raw-variants.ts';
import { createExampleConfigurationPolicy } from '../examples.ts';
import { configurationPolicy } from '../subjects.ts';

const createExampleRawText = (value: string): string =>
  `- complianceType: musthave\n  objectDefinition:\n    apiVersion: v1\n    kind: ConfigMap\n    metadata: { name: web, namespace: shop }\n    data:\n      hours: ${value}\n`;

export const rawYaml = defineRule({
  id: 'policy/raw-yaml',
  summary: "A ConfigurationPolicy's object-templates-raw must be YAML, whatever its templates print.",
  why: 'The field is a string to the API server. The controller cannot read it, and applies nothing on any cluster.',
  subject: configurationPolicy,
  examples: {
    failing: { object: createExampleConfigurationPolicy({ [RAW]: createExampleRawText('open: daily') }) },
    passing: { object: createExampleConfigurationPolicy({ [RAW]: createExampleRawText('"open: daily"') }) },
  },
  check(_, root, { object, templating, budget }) {
    const at = root.child('spec', RAW);
    // Inside another ConfigurationPolicy, the text is rendered once more than it is here.
    if (stringAt(object, 'spec', RAW) === '' || templating.delimiters?.includes(MANAGED_DELIMITERS[0])) return [];
    if (areTemplatesDisabled(object)) {
      const message =
        'the controller ignores this field while templates are disabled, and reports the policy as compliant; use object-templates';
      return [warning(at, message)];
    }
    const errors = listRawVariants(object, templating, budget).flatMap((variant) => variant.errors);
    return [...new Map(errors.map((error) => [error.offset, error])).values()].map(
      ({ offset, line, remediation, isFatal }) => {
        const message = `line ${line}: ${remediation}`;
        return {
          ...restingOn(isFatal ? redactFindingValue(invalid(at, remediation, ''), message) : warning(at, message), at),
          offset,
        };
      },
    );
  },
});
