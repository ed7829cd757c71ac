// The cost of parsing YAML text that an object contains.
import type { Budget } from '../../core/budget.ts';
import type { Cost } from '../../core/compilation-cache.ts';
import { tryParse, parseYaml, type ParsedDocument } from './parse.ts';
import { ParseLimitError, MAX_DEPTH_MESSAGE, type ParseError } from './values.ts';

/** Each node starts at or right after one of these, or a line break. */
const INDICATOR_CODES: ReadonlySet<number> = new Set(Buffer.from('[{,:-?\n'));
const INDICATOR_COST: Cost = { steps: 15, bytes: 300 };
/**
 * The values of `Dialect.maxWorkFactor` to try in turn: how many times the text may be parsed again for a repair, and by how
 * many times its size its aliases may expand. The last is the limit for a file's aliases.
 */
const RETRY_EFFORTS = [4, 20, 100];

/** Returns an upper bound on the cost of parsing `text` once, and of the rules' passes over its value. */
export function estimateYamlCost(text: string): Cost {
  let indicatorCount = 0;
  for (let index = 0; index < text.length; index++) if (INDICATOR_CODES.has(text.charCodeAt(index))) indicatorCount++;
  return {
    steps: 200 + INDICATOR_COST.steps * indicatorCount + text.length / 2,
    bytes: 2000 + INDICATOR_COST.bytes * indicatorCount + 2 * text.length,
  };
}

/**
 * The caller charges the first parse. Text with aliases, or with syntax that needs a repair, costs a multiple of that,
 * which is charged here. A `ParseLimitError` is recorded in `budget`.
 */
export function parseYamlWithRetries(text: string, isYamlV3: boolean, budget: Budget): ParsedDocument | ParseError {
  let result = tryParse(() => parseYaml(text, { maxWorkFactor: 0, isYamlV3 }));
  for (const maxWorkFactor of RETRY_EFFORTS) {
    if (!(result instanceof ParseLimitError) || result.message === MAX_DEPTH_MESSAGE) break;
    if (!budget.tryCharge(estimateYamlCost(text).steps * (maxWorkFactor + 1))) break;
    result = tryParse(() => parseYaml(text, { maxWorkFactor, isYamlV3 }));
  }
  if (result instanceof ParseLimitError) budget.markExceeded();
  return result;
}
