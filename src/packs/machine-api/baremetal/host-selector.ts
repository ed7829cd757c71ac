import { asWarning, invalid, restingOn, type Finding } from '../../../core/finding.ts';
import type { JsonObject } from '../../../core/json.ts';
import { labelFindings, labelKeyFault, labelValueFault } from '../../../core/names.ts';
import type { Path } from '../../../core/path.ts';
import type { Requirement } from '../../../core/selector.ts';
import { quote } from '../../../core/text.ts';
import { createProviderExamples } from '../examples.ts';
import { createMissingOrInvalidFinding } from '../findings.ts';
import { createProviderRule } from '../provider-rule.ts';
import { hasHost } from './host.ts';
import { baremetal } from './platform.ts';

type ValuesConstraint = readonly [description: string, isSatisfied: (values: readonly string[]) => boolean];

const AT_LEAST_ONE_VALUE: ValuesConstraint = ['at least one value', ({ length }) => length > 0];
const ONE_VALUE: ValuesConstraint = ['exactly one value', ({ length }) => length === 1];
const NO_VALUES: ValuesConstraint = ['no values', ({ length }) => length === 0];
const ONE_INTEGER: ValuesConstraint = ['one whole number', (values) => /^\d+$/.test(values.join())];
/**
 * The hostSelector operators, which differ from those of a label selector. The provider matches them
 * case-insensitively.
 */
const OPERATORS = new Map(
  Object.entries({
    in: AT_LEAST_ONE_VALUE,
    notin: AT_LEAST_ONE_VALUE,
    '=': ONE_VALUE,
    '==': ONE_VALUE,
    '!=': ONE_VALUE,
    exists: NO_VALUES,
    '!': NO_VALUES,
    gt: ONE_INTEGER,
    lt: ONE_INTEGER,
  }),
);
const OPERATOR_REMEDIATION = 'use in, notin, =, ==, !=, exists, gt, lt, or "!" for a label that must be absent';

function validateRequirement({ key = '', operator = '', values = [] }: Requirement, at: Path): Finding[] {
  const findings = values.flatMap((value, index) => {
    const error = labelValueFault(value);
    return error ? invalid(at.child('values', index), value, `not a label value; ${error}`) : [];
  });
  const keyError = labelKeyFault(key);
  if (keyError) findings.push(createMissingOrInvalidFinding(at.child('key'), key, `not a label key; ${keyError}`));
  const constraint = OPERATORS.get(operator.toLowerCase());
  if (!constraint) findings.push(createMissingOrInvalidFinding(at.child('operator'), operator, OPERATOR_REMEDIATION));
  else if (!constraint[1](values)) {
    const remediation = `${quote(operator)} takes ${constraint[0]}`;
    findings.push(
      restingOn(createMissingOrInvalidFinding(at.child('values'), values.join(), remediation), at.child('operator')),
    );
  }
  return findings;
}

const createSpecOverrides = (operator: string): JsonObject => ({
  hostSelector: { matchExpressions: [{ key: 'gpu', operator }] },
});

export const baremetalHostSelector = createProviderRule(baremetal, {
  id: 'machine-api/baremetal-host-selector',
  summary: 'A hostSelector must be well formed, with the operators that the bare metal provider supports.',
  why: 'The provider cannot look for a host, so the Machine never gets one.',
  check: ({ hostSelector: { matchLabels, matchExpressions = [] } = {} }, at, context) => {
    const findings = labelFindings(matchLabels, at.child('hostSelector', 'matchLabels')).concat(
      matchExpressions.flatMap((requirement, index) =>
        validateRequirement(requirement, at.child('hostSelector', 'matchExpressions', index)),
      ),
    );
    return hasHost(context) ? findings.map(asWarning) : findings;
  },
  examples: createProviderExamples(baremetal, createSpecOverrides('DoesNotExist'), createSpecOverrides('!')),
});
