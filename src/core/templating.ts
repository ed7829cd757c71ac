// Objects that a controller renders as templates before it applies them, as ACM's policies are.
import type { Budget } from './budget.ts';
import type { JsonObject } from './json.ts';
import type { UnknownTokens } from './unknown-tokens.ts';

export interface Templating {
  /**
   * The opening template delimiters in this object, as determined by its enclosing objects. Undefined if there are
   * none.
   */
  readonly delimiters?: readonly string[] | undefined;
  /** The maximum number of variants of one template to expand. */
  readonly limit: number;
  /** The tokens that an earlier rendering stage, such as Helm, left in the object's strings. */
  readonly tokens?: UnknownTokens | undefined;
}

/** A typical template's cost for each character of each variant. It divides the budget among a request's templates. */
const VARIANT_STEPS_PER_CHARACTER = 8;

/** The templating of a top-level object. Its spec is measured on the first read of `limit`. */
export class OutermostTemplating implements Templating {
  readonly #object: JsonObject;
  readonly #budget: Budget;
  #limit: number | undefined;
  readonly tokens: UnknownTokens | undefined;

  constructor(object: JsonObject, budget: Budget, tokens?: UnknownTokens) {
    this.tokens = tokens;
    this.#object = object;
    this.#budget = budget;
  }

  get limit(): number {
    return (this.#limit ??= divideLimit(
      this.#budget.limits.steps / VARIANT_STEPS_PER_CHARACTER,
      JSON.stringify(this.#object.spec ?? {}).length,
    ));
  }
}

/** Returns the variant limit for the templates nested in each of `variantCount` variants. */
export function divideLimit(limit: number, variantCount: number): number {
  return Math.max(Math.floor(limit / variantCount), 1);
}
