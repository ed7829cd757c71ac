import { asWarning, invalid, required } from '../../core/finding.ts';
import { Path } from '../../core/path.ts';
import { defineRule } from '../../core/rule.ts';
import { isValidRequirement, iterateUnmetRequirements, type Requirement, type Selector } from '../../core/selector.ts';
import { formatList, quote } from '../../core/text.ts';
import { createExampleMachineSet } from './examples.ts';
import { MACHINE_SET } from '../../kinds/machine-api.ts';
import { anySet } from './subjects.ts';
import { getTemplatePaths, getMachineLabels } from './template.ts';

const SELECTOR_PATH = Path.of('spec', 'selector');

function getRequirementRemediation({ key = '', operator, values = [] }: Requirement): string {
  const choices = formatList(values.slice(0, 5).map(quote), 'or');
  if (operator === 'In') return `set the label ${quote(key)} to ${choices}`;
  if (operator === 'NotIn') return `do not set the label ${quote(key)} to ${choices}`;
  return `${operator === 'Exists' ? 'add' : 'remove'} the label ${quote(key)}`;
}

export function isEmptySelector({ matchLabels = {}, matchExpressions = [] }: Selector): boolean {
  return matchExpressions.length === 0 && Object.keys(matchLabels).length === 0;
}

export const selectorMatchesTemplate = defineRule({
  id: 'machine-api/selector-matches-template',
  summary: "A set's selector must match the labels of its template.",
  why: 'The set would not select the Machines that it creates, so its controller creates none.',
  subject: anySet,
  check: ({ spec }, _at, context) => {
    if (!spec) return [];
    const { selector = {} } = spec;
    if (context.kind === MACHINE_SET.kind && isEmptySelector(selector)) {
      return [
        asWarning(
          required(
            SELECTOR_PATH,
            "select the template's labels; a MachineSet with an empty selector makes no Machines",
          ),
        ),
      ];
    }
    const labels = getMachineLabels(context);
    // machine-api/selector reports a malformed requirement. The remaining requirements are still validated.
    const unmet = [...iterateUnmetRequirements(selector, labels)].filter(isValidRequirement);
    return unmet.map((requirement) => {
      const { key = '', operator, values = [] } = requirement;
      const at = getTemplatePaths(context).labelsAt.child(key);
      const remediation = `spec.selector does not match the template; ${getRequirementRemediation(requirement)}`;
      const finding = Object.hasOwn(labels, key) ? invalid(at, labels[key], remediation) : required(at, remediation);
      const requirementPath = Object.hasOwn(selector.matchLabels ?? {}, key)
        ? ['matchLabels', key]
        : ['matchExpressions'];
      return { ...finding, value: [operator, ...values], dependsOn: [SELECTOR_PATH.child(...requirementPath)] };
    });
  },
  examples: {
    failing: { object: createExampleMachineSet({}, { matchLabels: { pool: 'a' }, labels: { pool: 'b' } }) },
    passing: { object: createExampleMachineSet({}) },
  },
});
