// The controllers do not parse each string separately. They serialize the object with Go's yaml.v3, and parse the
// result. So a variable or an `if` can span several fields, and YAML's quoting affects the actions.
import type { Budget } from '../../../core/budget.ts';
import { INVALID_KEY } from '../../../core/finding.ts';
import { isObject } from '../../../core/json.ts';
import type { Path } from '../../../core/path.ts';
import { mayContainSecret } from '../../../core/secrets.ts';
import { getLineAt } from '../../../core/text.ts';
import type { UnknownTokens } from '../../../core/unknown-tokens.ts';
import { countStartsUpTo, MappedText } from '../../../lang/go-template/mapped-text.ts';
import type { TemplateVariant } from '../../../lang/go-template/variants.ts';

/** A key or a string value. */
export interface TemplateScalar {
  readonly at: Path;
  readonly text: string;
  readonly isKey?: boolean;
  /** Whether the text is passed to the parser without YAML quoting. */
  readonly isUnquoted?: boolean;
  /** The variant after hub rendering, if the scalar has hub templates. */
  readonly afterHub?: TemplateVariant | undefined;
}

/** A location in the source text of a scalar. */
export interface ScalarLocation {
  readonly at: Path;
  readonly offset: number;
  readonly line: number;
  /** Set if the location is in a key. */
  readonly code: string | undefined;
}

/** A scalar that does not match is only literal text between actions. */
const TEMPLATE_SYNTAX = /\{\{|\}\}|`/;
/** A placeholder for the YAML between two scalars, across which no action can continue. */
const SCALAR_SEPARATOR = '\nkey: ';
const ESCAPE_COST = { steps: 15, bytes: 250 };
const UNPRINTABLE = '[^\\t\\n -~\\xa0-\\ud7ff\\ue000-\\ufefe\\uff00-\\ufffd]';
const NEEDS_DOUBLE_QUOTES = { line: new RegExp(`\\t|${UNPRINTABLE}`), lines: new RegExp(` \\n| $|${UNPRINTABLE}`) };
const NEEDS_QUOTES = /^(?:[ #,[\]{}&*!|>'"%@`]|[-?:] |---|\.\.\.)|: | #|[: ]$/;

/** Appends to `scalars` the keys and strings of `value` that have template syntax, in serialization order. */
export function collectTemplateScalars(value: unknown, at: Path, scalars: TemplateScalar[] = []): TemplateScalar[] {
  if (typeof value === 'string' && TEMPLATE_SYNTAX.test(value)) scalars.push({ at, text: value });
  else if (Array.isArray(value)) value.forEach((item, index) => collectTemplateScalars(item, at.child(index), scalars));
  else if (isObject(value)) {
    // Filters before sorting, since sorting dominates the cost and most values are plain text.
    const keys = Object.keys(value).filter((key) => mayContainTemplate(value[key]) || TEMPLATE_SYNTAX.test(key));
    for (const key of keys.length > 1 ? keys.sort(compareKeys) : keys) {
      if (TEMPLATE_SYNTAX.test(key)) scalars.push({ at: at.child(key), text: key, isKey: true });
      collectTemplateScalars(value[key], at.child(key), scalars);
    }
  }
  return scalars;
}

function mayContainTemplate(value: unknown): boolean {
  return typeof value === 'string' ? TEMPLATE_SYNTAX.test(value) : typeof value === 'object';
}

/** Compares keys as yaml.v3 does: numbers by value, and letters last, except after a digit. */
function compareKeys(first: string, second: string): number {
  let index = 0;
  while (index < first.length && first[index] === second[index]) index++;
  const [a, b] = [first.charAt(index), second.charAt(index)];
  if (a === '' || b === '') return first.length - second.length;
  if (a >= 'a' && a <= 'z' && b >= 'a' && b <= 'z') return a < b ? -1 : 1;
  const letters = Number(/\p{L}/u.test(a)) - Number(/\p{L}/u.test(b));
  if (letters !== 0) return /\d/.test(first.charAt(index - 1)) ? -letters : letters;
  const getDigitRun = (key: string): string => /^\d*/.exec(key.slice(index))?.[0] ?? '';
  return getDigitRun(first).length - getDigitRun(second).length || (a < b ? -1 : 1);
}

/** Returns the index of the character that makes yaml.v3 double-quote `text`, or -1. */
export function findDoubleQuoteCause(text: string): number {
  return text.search(NEEDS_DOUBLE_QUOTES[text.includes('\n') ? 'lines' : 'line']);
}

/** The input of one call to the template parser. */
export class YamlText {
  /** The text without YAML quoting. All offsets refer to it. */
  readonly plain: string;
  readonly #parts: { readonly start: number; readonly text: string; readonly scalar: TemplateScalar }[] = [];
  readonly #lineStarts = new Map<TemplateScalar, { start: number }[]>();
  readonly scalars: readonly TemplateScalar[];
  readonly #isInSecret: () => boolean;
  /** The tokens that Helm and the hub's templates left in the text. */
  readonly tokens: UnknownTokens;

  /** @param isInSecret Returns whether the object that contains the scalars may define a Secret. */
  constructor(scalars: readonly TemplateScalar[], tokens: UnknownTokens, isInSecret: () => boolean = () => true) {
    this.tokens = tokens;
    this.#isInSecret = isInSecret;
    this.scalars = scalars;
    let start = 0;
    for (const scalar of scalars) {
      const { text } = scalar.afterHub ?? scalar;
      this.#parts.push({ start, text, scalar });
      start += text.length + SCALAR_SEPARATOR.length;
    }
    this.plain = this.#parts.map(({ text }) => text).join(SCALAR_SEPARATOR);
  }

  /**
   * Returns the text with YAML quoting, as the controller parses it. Hub-rendered strings stay unquoted, since their
   * quoting is unknown.
   */
  toQuotedText(budget?: Budget): MappedText {
    const output = new MappedText();
    for (const { start, text, scalar } of this.#parts) {
      if (start > 0) output.append(SCALAR_SEPARATOR, start - SCALAR_SEPARATOR.length, true);
      const style = scalar.isUnquoted || scalar.afterHub ? undefined : getQuotingStyle(text);
      let copied = 0;
      for (const { index, 0: char } of style ? text.matchAll(style.escaped) : []) {
        budget?.charge(ESCAPE_COST.steps, ESCAPE_COST.bytes);
        output.append(text.slice(copied, index), start + copied, true);
        output.append(style?.escape(char) ?? char, start + index, false);
        copied = index + 1;
      }
      output.append(text.slice(copied), start + copied, true);
    }
    return output;
  }

  /** Returns the scalar that contains or directly precedes `offset`, and the offset within its text. */
  getPartAt(offset: number): { scalar: TemplateScalar; within: number } {
    const part = this.#parts[countStartsUpTo(this.#parts, offset) - 1];
    if (!part) throw new RangeError('the text has no scalars');
    return { scalar: part.scalar, within: Math.min(offset - part.start, part.text.length) };
  }

  /** Whether the text at `offset` may be part of a secret, which no message may quote. */
  isConfidentialAt(offset: number): boolean {
    const { scalar, within } = this.getPartAt(offset);
    const { text } = scalar.afterHub ?? scalar;
    return this.#isInSecret() || mayContainSecret(`${scalar.at.segments.at(-1) ?? ''}: ${getLineAt(text, within)}`);
  }

  getLocationAt(position: number): ScalarLocation {
    const { scalar, within } = this.getPartAt(position);
    const offset = scalar.isKey ? 0 : (scalar.afterHub?.getSourceOffset(within) ?? within);
    const starts = this.#lineStarts.getOrInsertComputed(scalar, () =>
      [...scalar.text.matchAll(/\n/g)].map(({ index }) => ({ start: index + 1 })),
    );
    return {
      at: scalar.at,
      offset,
      line: countStartsUpTo(starts, offset) + 1,
      code: scalar.isKey ? INVALID_KEY : undefined,
    };
  }
}

const SINGLE_QUOTED = { escaped: /'/g, escape: (): string => "''" };
const DOUBLE_QUOTED = { escaped: /["\\\n\r\t]/g, escape: (char: string): string => JSON.stringify(char).slice(1, -1) };

function getQuotingStyle(text: string): { escaped: RegExp; escape: (char: string) => string } | undefined {
  if (findDoubleQuoteCause(text) >= 0) return DOUBLE_QUOTED;
  return !text.includes('\n') && NEEDS_QUOTES.test(text) ? SINGLE_QUOTED : undefined;
}
