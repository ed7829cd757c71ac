// CEL's values. An int is a bigint, a double a number, and a map an object.
import { isObject } from '../../core/json.ts';

/** The result of an evaluation error, such as a missing key. */
export const FAILED = Symbol('failed');
/** The result of an expression whose value fleetgate cannot determine. */
export const UNKNOWN = Symbol('unknown');

/** `dyn` is a type that is known only when the expression runs. */
export type Type = 'dyn' | 'bool' | 'int' | 'double' | 'string' | 'list' | 'map' | 'optional' | 'quantity' | 'semver';

export class Optional {
  readonly value: unknown;

  /** @param value Undefined for none. */
  constructor(value?: unknown) {
    this.value = value;
  }
}

/** A CRD's set or map list, which equals one with the same items in another order. That is not implemented. */
export class UnorderedList extends Array<unknown> {}

export class Quantity {
  readonly amount: number;

  constructor(amount: number) {
    // So that 1100m and 1.1 are equal.
    this.amount = Number(amount.toPrecision(15));
  }
}

const NUMBER = '0|[1-9]\\d*';
const PART = `(?:${NUMBER}|\\d*[A-Za-z-][\\dA-Za-z-]*)`;
const SEMVER = new RegExp(
  `^(${NUMBER})\\.(${NUMBER})\\.(${NUMBER})(?:-(${PART}(?:\\.${PART})*))?(?:\\+[\\dA-Za-z-]+(?:\\.[\\dA-Za-z-]+)*)?$`,
);

export class Semver {
  readonly numbers: readonly bigint[];
  readonly prerelease: readonly (bigint | string)[];

  private constructor(numbers: readonly bigint[], prerelease: readonly (bigint | string)[]) {
    this.numbers = numbers;
    this.prerelease = prerelease;
  }

  /** Parses `text` strictly: returns undefined for `v1.2.3` and `1.2`. */
  static parse(text: string): Semver | undefined {
    const [, major, minor = '', patch = '', prerelease] = SEMVER.exec(text) ?? [];
    if (major === undefined) return undefined;
    const parts = prerelease?.split('.').map((part) => (/^\d+$/.test(part) ? BigInt(part) : part));
    return new Semver([BigInt(major), BigInt(minor), BigInt(patch)], parts ?? []);
  }

  compare(other: Semver): number {
    const isRelease = ({ prerelease }: Semver): number => Number(prerelease.length === 0);
    return (
      compareParts(this.numbers, other.numbers) ||
      isRelease(this) - isRelease(other) ||
      compareParts(this.prerelease, other.prerelease)
    );
  }
}

function compareParts(first: readonly (bigint | string)[], second: readonly (bigint | string)[]): number {
  for (const [index, left] of first.entries()) {
    const right = second[index];
    if (right === undefined) return 1;
    if (typeof left !== typeof right) return typeof left === 'bigint' ? -1 : 1;
    if (left !== right) return left < right ? -1 : 1;
  }
  return first.length < second.length ? -1 : 0;
}

export function getValueType(value: unknown): Type {
  if (typeof value === 'string') return 'string';
  if (typeof value === 'boolean') return 'bool';
  if (typeof value === 'bigint') return 'int';
  if (typeof value === 'number') return 'double';
  if (Array.isArray(value)) return 'list';
  if (value instanceof Optional) return 'optional';
  if (value instanceof Quantity) return 'quantity';
  if (value instanceof Semver) return 'semver';
  return isObject(value) ? 'map' : 'dyn';
}

/** The remaining steps of an evaluation. Its result is unknown once `steps` is negative. */
export interface StepCounter {
  steps: number;
  /** Set once values have been compared whose equality is not known. */
  isUnsure?: boolean;
}

/** Returns -1, 0 or 1, or undefined if `left` and `right` are not comparable. */
export function compareValues(left: unknown, right: unknown): number | undefined {
  const getTypeFamily = (value: unknown): string => (typeof value === 'bigint' ? 'number' : typeof value);
  if (getTypeFamily(left) !== getTypeFamily(right) || typeof left === 'object') return undefined;
  return (left as number) < (right as number) ? -1 : Number((left as number) > (right as number));
}

/** Whether `left` equals `right`. The result is meaningless once `counter.steps` is negative. */
export function areValuesEqual(left: unknown, right: unknown, counter: StepCounter): boolean {
  if (left === UNKNOWN || right === UNKNOWN) counter.isUnsure = true;
  if (--counter.steps < 0 || left === right) return true;
  if (typeof left !== 'object' || typeof right !== 'object')
    return typeof left !== 'string' && compareValues(left, right) === 0;
  if (left === null || right === null || getValueType(left) !== getValueType(right)) return false;
  if (left instanceof UnorderedList || right instanceof UnorderedList) counter.isUnsure = true;
  const [entries, others] = [Object.entries(left), new Map<string, unknown>(Object.entries(right))];
  counter.steps -= entries.length + others.size;
  return (
    entries.length === others.size &&
    entries.every(([key, value]) => others.has(key) && areValuesEqual(value, others.get(key), counter))
  );
}
