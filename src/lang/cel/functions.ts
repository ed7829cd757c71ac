// CEL's standard functions, its extensions for strings and optional values, and Kubernetes' libraries.
import type { Budget } from '../../core/budget.ts';
import { compileGoPattern } from '../../core/go-pattern.ts';
import { parseQuantity } from '../../core/quantity.ts';
import {
  compareValues,
  areValuesEqual,
  FAILED,
  Optional,
  Quantity,
  Semver,
  UNKNOWN,
  type StepCounter,
  type Type,
} from './values.ts';

/** The state of one evaluation of an expression. */
export interface Scope extends StepCounter {
  /** Charged for compiling patterns. The caller charges it for the steps. */
  readonly budget: Budget;
  readonly variables: unknown[];
  /** The names of the fields that `variables` may omit although they exist. Reading a missing one gives `UNKNOWN`. */
  readonly omittedFields?: ReadonlySet<string> | undefined;
  /** The caller's data for the functions that its environment adds. */
  readonly hostData?: unknown;
}

type Implementation = (this: Scope, ...values: never[]) => unknown;

export interface Overload {
  /** A method's receiver comes first. */
  readonly parameters: readonly Type[];
  readonly result: Type;
  readonly run: Implementation;
}

const MAX_TEXT_LENGTH = 100_000;

/** Uses Go's regular expressions, which take linear time. JavaScript's can take exponential time. */
function definePatternFunction(toResult: (match: string | undefined) => unknown): Implementation {
  return function (text: string, source: string) {
    const pattern = compileGoPattern(source, this.budget);
    if (!pattern) return UNKNOWN;
    if (!pattern.findMatch) return FAILED;
    this.steps -= pattern.stepsPerCharacter * (text.length + 1);
    return this.steps < 0 ? UNKNOWN : toResult(pattern.findMatch(text));
  };
}

const checkInt64 = (value: bigint): unknown => (BigInt.asIntN(64, value) === value ? value : FAILED);
const returnArgument = (value: unknown): unknown => value;
const toCodePoints = (text: string): string[] => Array.from(text);

function getSubstring(text: string, start: bigint, end?: bigint): unknown {
  const codePoints = toCodePoints(text);
  const last = end ?? codePoints.length;
  return start < 0 || start > last || last > codePoints.length
    ? FAILED
    : codePoints.slice(Number(start), Number(last)).join('');
}

function joinStrings(list: readonly unknown[], separator = ''): unknown {
  if (!list.every((item) => typeof item === 'string')) return UNKNOWN;
  return list.reduce((sum, item) => sum + item.length + separator.length, 0) > MAX_TEXT_LENGTH
    ? UNKNOWN
    : list.join(separator);
}

function defineExtremumFunction(sign: number): Implementation {
  return (list: readonly unknown[]) =>
    list.length > 0 && list.every((item) => compareValues(item, list[0]) !== undefined)
      ? list.reduce((best, item) => (compareValues(item, best) === sign ? item : best))
      : FAILED;
}

function toQuantity(text: string): unknown {
  const amount = parseQuantity(text);
  return amount === undefined ? FAILED : new Quantity(amount);
}

function defineComparisonMethods<T>(
  type: Type,
  compareOperands: (left: T, right: T) => number,
): Record<string, Implementation> {
  return {
    [`.isGreaterThan ${type} ${type} bool`]: (left: T, right: T) => compareOperands(left, right) > 0,
    [`.isLessThan ${type} ${type} bool`]: (left: T, right: T) => compareOperands(left, right) < 0,
    [`.compareTo ${type} ${type} int`]: (left: T, right: T) => BigInt(Math.sign(compareOperands(left, right))),
  };
}

/** Each key is a name, the parameters' types and the result's. `.name` is a method, and `?name` is both. */
const IMPLEMENTATIONS: Record<string, Implementation> = {
  '!_ bool bool': (value: boolean) => !value,
  '-_ int int': (value: bigint) => checkInt64(-value),
  '-_ double double': (value: number) => -value,
  '+ int int int': (left: bigint, right: bigint) => checkInt64(left + right),
  '- int int int': (left: bigint, right: bigint) => checkInt64(left - right),
  '* int int int': (left: bigint, right: bigint) => checkInt64(left * right),
  '/ int int int': (left: bigint, right: bigint) => (right === 0n ? FAILED : checkInt64(left / right)),
  '% int int int': (left: bigint, right: bigint) => (right === 0n ? FAILED : left % right),
  '+ double double double': (left: number, right: number) => left + right,
  '- double double double': (left: number, right: number) => left - right,
  '* double double double': (left: number, right: number) => left * right,
  '/ double double double': (left: number, right: number) => left / right,
  '+ string string string': (left: string, right: string) => left + right,
  '+ list list list': (left: unknown[], right: unknown[]) => [...left, ...right],
  'in dyn list bool'(value: unknown, list: unknown[]) {
    return typeof value === 'string' ? list.includes(value) : list.some((item) => areValuesEqual(value, item, this));
  },
  'in dyn map bool': (key: unknown, map: object) => typeof key === 'string' && Object.hasOwn(map, key),

  'dyn dyn dyn': returnArgument,
  'int int int': returnArgument,
  'int double int': (value: number) => (Number.isFinite(value) ? checkInt64(BigInt(Math.trunc(value))) : FAILED),
  'int string int': (text: string) => (/^[-+]?\d+$/.test(text) ? checkInt64(BigInt(text)) : FAILED),
  'double double double': returnArgument,
  'double int double': Number,
  'double string double': (text: string) =>
    /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i.test(text)
      ? Number(text)
      : /^[-+]?(?:inf|nan|0x)/i.test(text)
        ? UNKNOWN
        : FAILED,
  'bool bool bool': returnArgument,
  'bool string bool': (text: string) =>
    /^(?:1|t|T|true|True|TRUE)$/.test(text) || (/^(?:0|f|F|false|False|FALSE)$/.test(text) ? false : FAILED),
  'string string string': returnArgument,
  'string int string': String,
  'string bool string': String,
  'string double string': () => UNKNOWN,
  '?size string int': (text: string) => BigInt(toCodePoints(text).length),
  '?size list int': (list: unknown[]) => BigInt(list.length),
  '?size map int'(map: object) {
    const { length } = Object.keys(map);
    this.steps -= length;
    return BigInt(length);
  },

  '.contains string string bool': (text: string, part: string) => text.includes(part),
  '.startsWith string string bool': (text: string, part: string) => text.startsWith(part),
  '.endsWith string string bool': (text: string, part: string) => text.endsWith(part),
  '?matches string string bool': definePatternFunction((match) => match !== undefined),
  '.find string string string': definePatternFunction((match) => match ?? ''),
  '.lowerAscii string string': (text: string) => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()),
  '.upperAscii string string': (text: string) => text.replace(/[a-z]+/g, (letters) => letters.toUpperCase()),
  '.trim string string': (text: string) => text.trim(),
  '.charAt string int string': (text: string, index: bigint) =>
    index < 0 || index > toCodePoints(text).length ? FAILED : (toCodePoints(text)[Number(index)] ?? ''),
  '.substring string int string': getSubstring,
  '.substring string int int string': getSubstring,
  '.indexOf string string int': (text: string, part: string) =>
    text.includes(part) ? BigInt(toCodePoints(text.slice(0, text.indexOf(part))).length) : -1n,
  '.indexOf string string int int': () => UNKNOWN,
  '.indexOf list dyn int'(list: unknown[], value: unknown) {
    return BigInt(list.findIndex((item) => areValuesEqual(value, item, this)));
  },
  '.replace string string string string': (text: string, search: string, replacement: string) =>
    text.length * replacement.length > MAX_TEXT_LENGTH ? UNKNOWN : text.replaceAll(search, () => replacement),
  '.replace string string string int string': () => UNKNOWN,
  '.split string string list': (text: string, separator: string) =>
    separator ? text.split(separator) : toCodePoints(text),
  '.split string string int list': () => UNKNOWN,
  '.join list string': joinStrings,
  '.join list string string': joinStrings,
  '.min list dyn': defineExtremumFunction(-1),
  '.max list dyn': defineExtremumFunction(1),
  '.sum list dyn': (list: unknown[]) =>
    list.every((item) => typeof item === 'bigint') ? checkInt64(list.reduce((sum, item) => sum + item, 0n)) : UNKNOWN,

  '.hasValue optional bool': ({ value }: Optional) => value !== undefined,
  '.value optional dyn': ({ value = FAILED }: Optional) => value,
  'optional.of dyn optional': (value: unknown) => new Optional(value),
  'optional.none optional': () => new Optional(),

  'quantity string quantity': toQuantity,
  'isQuantity string bool': (text: string) => toQuantity(text) !== FAILED,
  ...defineComparisonMethods('quantity', (left: Quantity, right: Quantity) => left.amount - right.amount),
  '.add quantity quantity quantity': (left: Quantity, right: Quantity) => new Quantity(left.amount + right.amount),
  '.sub quantity quantity quantity': (left: Quantity, right: Quantity) => new Quantity(left.amount - right.amount),
  '.add quantity int quantity': ({ amount }: Quantity, more: bigint) => new Quantity(amount + Number(more)),
  '.sub quantity int quantity': ({ amount }: Quantity, less: bigint) => new Quantity(amount - Number(less)),
  '.asApproximateFloat quantity double': ({ amount }: Quantity) => amount,
  '.asInteger quantity int': ({ amount }: Quantity) => (Number.isSafeInteger(amount) ? BigInt(amount) : UNKNOWN),

  'semver string semver': (text: string) => Semver.parse(text) ?? FAILED,
  'isSemver string bool': (text: string) => Semver.parse(text) !== undefined,
  ...defineComparisonMethods('semver', (left: Semver, right: Semver) => left.compare(right)),
  '.major semver int': ({ numbers }: Semver) => numbers[0],
  '.minor semver int': ({ numbers }: Semver) => numbers[1],
  '.patch semver int': ({ numbers }: Semver) => numbers[2],
};

/** The overloads by function name; a method's name starts with a dot. Complete for the types in `Type`. */
export type Overloads = ReadonlyMap<string, readonly Overload[]>;

/** Returns the built-in overloads and `additions`, whose keys have the format of `IMPLEMENTATIONS`. */
export function createOverloads(additions: Record<string, Implementation> = {}): Overloads {
  const overloads = Object.entries({ ...IMPLEMENTATIONS, ...additions }).flatMap(([signature, run]) => {
    const [name = '', ...types] = signature.split(' ');
    const overload = { parameters: types.slice(0, -1) as Type[], result: types.at(-1) as Type, run };
    const names = name.startsWith('?') ? [name.slice(1), `.${name.slice(1)}`] : [name];
    return names.map((overloadName) => ({ name: overloadName, ...overload }));
  });
  return Map.groupBy(overloads, ({ name }) => name);
}

/** The other functions of those libraries. They compile, and their results are unknown. */
export const NOT_IMPLEMENTED: ReadonlySet<string> = new Set(
  `bytes duration timestamp type uint getDate getDayOfMonth getDayOfWeek getDayOfYear getFullYear getHours getMilliseconds
  getMinutes getMonth getSeconds format reverse quote lastIndexOf findAll isSorted first last ofNonZeroValue unwrap unwrapOpt
  sign isInteger url isURL getScheme getHost getHostname getPort getEscapedPath getQuery ip isIP family isCanonical
  isUnspecified isLoopback isLinkLocalMulticast isLinkLocalUnicast isGlobalUnicast cidr isCIDR containsIP containsCIDR
  prefixLength masked named validate dns1123Label dns1123Subdomain dns1035Label qualifiedName dns1123LabelPrefix
  dns1123SubdomainPrefix dns1035LabelPrefix labelValue uri uuid byte date datetime`.split(/\s+/),
);
