import { forbidden, invalid, required, restingOn, unsupported, type Finding } from './finding.ts';
import { labelFindings, labelKeyFault, labelValueFault } from './names.ts';
import type { Labels } from './object.ts';
import type { Path } from './path.ts';

export interface Requirement {
  readonly key?: string;
  readonly operator?: string;
  readonly values?: readonly string[];
}

export interface Selector {
  readonly matchLabels?: Labels;
  readonly matchExpressions?: readonly Requirement[];
}

const OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist'];

/** Returns a finding for each error that prevents Kubernetes from evaluating `selector`. */
export function selectorFindings(selector: Selector | undefined, at: Path): Finding[] {
  const findings = labelFindings(selector?.matchLabels, at.child('matchLabels'));
  const expressions = selector?.matchExpressions;
  if (!expressions) return findings;
  return findings.concat(
    expressions.flatMap((requirement, index) => validateRequirement(requirement, at.child('matchExpressions', index))),
  );
}

function validateRequirement({ key = '', operator = '', values = [] }: Requirement, at: Path): Finding[] {
  const findings = values.flatMap((value, index) => {
    const valueError = labelValueFault(value);
    return valueError ? [invalid(at.child('values', index), value, `not a label value; ${valueError}`)] : [];
  });
  const keyError = labelKeyFault(key);
  if (key === '') findings.push(required(at.child('key'), 'name the label to test'));
  else if (keyError) findings.push(invalid(at.child('key'), key, `not a label key; ${keyError}`));

  const needsValues = requiresValues(operator);
  if (!OPERATORS.includes(operator)) {
    findings.push(unsupported(at.child('operator'), operator, OPERATORS));
  } else if (needsValues && values.length === 0) {
    const remediation = `give ${operator} at least one value, or use Exists or DoesNotExist`;
    findings.push(restingOn(required(at.child('values'), remediation), at.child('operator')));
  } else if (!needsValues && values.length > 0) {
    const remediation = `${operator} takes no values; remove them, or use In or NotIn`;
    findings.push(restingOn(forbidden(at.child('values'), remediation), at.child('operator')));
  }
  return findings;
}

/** Returns the first requirement of `selector` that `labels` do not satisfy. `selector` must be valid. */
export function unmetRequirement(selector: Selector, labels: Labels): Requirement | undefined {
  for (const requirement of iterateUnmetRequirements(selector, labels)) return requirement;
  return undefined;
}

export function* iterateUnmetRequirements(selector: Selector, labels: Labels): Generator<Requirement> {
  for (const key in selector.matchLabels) {
    const value = selector.matchLabels[key] ?? '';
    if (labels[key] !== value) yield { key, operator: 'In', values: [value] };
  }
  for (const requirement of selector.matchExpressions ?? [])
    if (!matchesRequirement(labels, requirement)) yield requirement;
}

export function matchesRequirement(labels: Labels, { key = '', operator, values = [] }: Requirement): boolean {
  const isPresent = Object.hasOwn(labels, key);
  if (operator === 'Exists' || operator === 'DoesNotExist') return isPresent === (operator === 'Exists');
  return (isPresent && values.includes(labels[key] ?? '')) === (operator === 'In');
}

/** Returns whether Kubernetes can evaluate the requirement. */
export function isValidRequirement({ key = '', operator = '', values = [] }: Requirement): boolean {
  return (
    OPERATORS.includes(operator) &&
    requiresValues(operator) === values.length > 0 &&
    labelKeyFault(key) === undefined &&
    values.every((value) => labelValueFault(value) === undefined)
  );
}

function requiresValues(operator: string): boolean {
  return operator === 'In' || operator === 'NotIn';
}
