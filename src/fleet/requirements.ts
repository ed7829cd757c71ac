import { isObject, getListAt, stringAt, valueAt } from '../core/json.ts';
import type { Labels } from '../core/object.ts';
import { matchesRequirement, type Requirement } from '../core/selector.ts';
import { formatList, quote } from '../core/text.ts';

/** A label selector, with its `matchLabels` written as expressions. */
export type Requirements = readonly Required<Requirement>[];

export function getStringsAt(root: unknown, ...path: readonly string[]): string[] {
  return getListAt(root, ...path).filter((item) => typeof item === 'string');
}

/** Returns the requirements of `selector`, which need not match the label selector schema. */
export function parseRequirements(selector: unknown): Requirements {
  const labels = valueAt(selector, 'matchLabels');
  return [
    ...Object.entries(isObject(labels) ? labels : {}).map(([key, value]) => ({
      key,
      operator: 'In',
      values: [stringAt(value)],
    })),
    ...getListAt(selector, 'matchExpressions').map((expression) => ({
      key: stringAt(expression, 'key'),
      operator: stringAt(expression, 'operator'),
      values: getStringsAt(expression, 'values'),
    })),
  ];
}

export function findUnmetRequirement(requirements: Requirements, labels: Labels): Requirements[number] | undefined {
  for (const requirement of requirements) if (!matchesRequirement(labels, requirement)) return requirement;
  return undefined;
}

/** Returns the budget steps needed to evaluate `requirements` for one cluster. */
export function estimateMatchSteps(requirements: Requirements): number {
  return requirements.reduce((steps, { values }) => steps + 1 + values.length / 20, 0);
}

/** Returns a message such as `its label "env" is "dev", not "prod"`. */
export function describeUnmetRequirement(
  { key, operator, values }: Requirements[number],
  labels: Labels,
  noun = 'label',
): string {
  if (!Object.hasOwn(labels, key)) return `it has no ${noun} ${quote(key)}`;
  const actual = `its ${noun} ${quote(key)} is ${quote(labels[key])}`;
  if (operator !== 'In') return `${actual}, which the selector excludes`;
  return `${actual}, not ${values.length > 5 ? `one of the selector's ${values.length} values` : formatList(values.map(quote), 'or')}`;
}
