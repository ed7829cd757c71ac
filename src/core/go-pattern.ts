// Go's regular expressions, which match in linear time.
import { createRequire } from 'node:module';
import type { RE2JS } from 're2js';
import type { Budget } from './budget.ts';
import type { Compiler, Cost } from './compilation-cache.ts';

export interface GoPattern {
  /** The steps of a search, for each character of the text. */
  readonly stepsPerCharacter: number;
  /** Returns the leftmost match, or undefined for none. Absent if the source does not compile. */
  readonly findMatch?: (text: string) => string | undefined;
}

/** Flags, quoted text, an escape, a character class, a counted repetition with its bounds, or one character. */
const TOKEN =
  /\(\?[imsU-]*\)|\\Q.*?(?:\\E|$)|\\[pPx]\{[^}]{0,64}\}|\\[pP].|\\.|\[\^?\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]\\])*\]?|\{(\d+)(?:,(\d*))?\}|./gs;
/** After one of these tokens, a repetition still applies to the operand before it. */
const NOT_AN_OPERAND = /^(?:[*+?]|\(\?.*|\\Q\\E)$/;
const UNICODE_CLASS = /\\[pP]/g;
/** Go rejects a larger count. */
const MAX_REPEAT_COUNT = 1000;
/** An instruction that matches a Unicode class may contain its own copy of the class's table. */
const UNICODE_CLASS_INSTRUCTIONS = 80;
/** re2js tries to build a one-pass matcher, in quadratic time, for a program up to this size. */
const MAX_ONE_PASS_INSTRUCTIONS = 1000;

function countMatches(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

/** Returns an upper bound on the number of instructions, with counted repetitions expanded. */
export function estimateProgramSize(source: string): number {
  const groupStarts: number[] = [];
  let size = 3;
  let operandSize = 0;
  for (const [token, min, max] of source.matchAll(TOKEN)) {
    const start = size;
    if (min !== undefined) {
      const count = Math.min(Math.max(Number(min), Number(max ?? 0)), MAX_REPEAT_COUNT);
      // The token's own length covers a malformed count, which is literal text.
      size += (operandSize + 1) * count + token.length;
      operandSize += size - start;
    } else if (NOT_AN_OPERAND.test(token)) {
      size += 2;
      operandSize += 2;
    } else if (token === '(') {
      groupStarts.push(size);
      size += 2;
    } else if (token === ')') {
      operandSize = ++size - (groupStarts.pop() ?? 0);
    } else {
      const classCount = token.length > 1 ? countMatches(token, UNICODE_CLASS) : 0;
      const length = token.startsWith('[') ? Math.ceil(token.length / 8) : token.length;
      size += length + Number(token === '|') + classCount * UNICODE_CLASS_INSTRUCTIONS;
      operandSize = size - start;
    }
  }
  return size;
}

function estimateCost(source: string): Cost {
  const size = estimateProgramSize(source);
  const tableCount = countMatches(source, UNICODE_CLASS);
  // Case folding visits every cased letter in a range. ASCII ranges have few.
  const isWideFolded = /\(\?[a-zU]*i/.test(source) && /[^ -~]|\\x\{/.test(source);
  const foldedRangeCount = isWideFolded ? countMatches(source, /-/g) : 0;
  const onePassSize = Math.min(size, MAX_ONE_PASS_INSTRUCTIONS) ** 2 / 4;
  return {
    steps: 1000 + 50 * (size + source.length) + onePassSize + 25_000 * tableCount + 4000 * foldedRangeCount,
    bytes: 8000 + 400 * size + 4 * source.length + 8 * onePassSize,
  };
}

function compilePattern(source: string): GoPattern {
  const library = createRequire(import.meta.url)('re2js') as { RE2JS: typeof RE2JS };
  let pattern: RE2JS;
  try {
    pattern = library.RE2JS.compile(source);
  } catch {
    return { stepsPerCharacter: 0 };
  }
  return {
    stepsPerCharacter: pattern.programSize() / 2,
    // `pattern.test` would grow a DFA of up to 8 MiB inside the cached pattern.
    findMatch: (text) => {
      const matcher = pattern.matcher(text);
      return matcher.find() ? (matcher.group() ?? '') : undefined;
    },
  };
}

const GO_PATTERN_COMPILER: Compiler<GoPattern> = { name: 're2', estimateCost, compile: compilePattern };

/** Returns undefined if compiling exceeds `budget`. The caller charges each search. */
export function compileGoPattern(source: string, budget: Budget): GoPattern | undefined {
  return budget.compile(GO_PATTERN_COMPILER, source);
}

/** Returns undefined if `source` does not compile, or if compiling or searching exceeds `budget`. */
export function matchesGoPattern(source: string, text: string, budget: Budget): boolean | undefined {
  const { findMatch, stepsPerCharacter = 0 } = compileGoPattern(source, budget) ?? {};
  if (!findMatch || !budget.tryCharge(stepsPerCharacter * (text.length + 1))) return undefined;
  return findMatch(text) !== undefined;
}
