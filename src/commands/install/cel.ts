// Builders of CEL expressions. Under `failurePolicy: Fail` an evaluation error denies the request, so every optional
// key is tested before it is read.
import { toSortedUnique } from './objects.ts';

/**
 * Returns `text` as a CEL string literal. JSON escapes are valid CEL except for lone surrogates, which the UTF-8 round
 * trip replaces.
 */
export function toCelString(text: string): string {
  return JSON.stringify(Buffer.from(text).toString());
}

/** Returns `matchesName` as CEL: `value` equals one of `patterns`, or has the prefix of one that ends in `*`. */
export function buildNameMatch(value: string, patterns: readonly string[]): string {
  const names = patterns.filter((pattern) => !pattern.endsWith('*'));
  const prefixes = patterns.filter((pattern) => pattern.endsWith('*')).map((pattern) => pattern.slice(0, -1));
  return buildOr([
    ...(names.length > 0 ? [`${value} in ${toCelList(names)}`] : []),
    ...(prefixes.length > 0 ? [`${toCelList(prefixes)}.exists(prefix, ${value}.startsWith(prefix))`] : []),
  ]);
}

/** Like `buildNameMatch`, for a `field` that is omitted when it is empty. */
export function buildFieldMatch(field: string, patterns: readonly string[]): string {
  return buildAnd([`has(${field})`, buildNameMatch(field, patterns)]);
}

/** Returns an expression that is true if `newMap` and `oldMap` are equal except for `keys`. */
export function buildEqualExceptKeys(newMap: string, oldMap: string, keys: readonly string[]): string {
  return [
    `${newMap}.all(k, k in ${toCelList(keys)} || (k in ${oldMap} && ${newMap}[k] == ${oldMap}[k])) &&`,
    `${oldMap}.all(k, k in ${toCelList(keys)} || k in ${newMap})`,
  ].join('\n');
}

export function buildOr(expressions: readonly string[]): string {
  return joinExpressions(expressions, ' ||\n') ?? 'false';
}

export function buildAnd(expressions: readonly string[]): string {
  return joinExpressions(expressions, ' && ') ?? 'true';
}

export function buildNot(expression: string): string {
  return `!(${expression})`;
}

function joinExpressions(expressions: readonly string[], operator: string): string | undefined {
  return expressions.length > 1 ? `(${expressions.join(operator)})` : expressions[0];
}

function toCelList(values: readonly string[]): string {
  return `[${toSortedUnique(values).map(toCelString).join(', ')}]`;
}
