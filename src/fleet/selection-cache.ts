import type { Budget } from '../core/budget.ts';
import {
  subtractSelections,
  intersectSelections,
  EMPTY_SELECTION,
  toUncertain,
  uniteSelections,
  restrictSelection,
  type Selection,
} from './selection.ts';

/**
 * Set operations, memoized by the identity of their operands. Policies that are placed alike share their selections, so
 * each operation visits a cluster once for the group and not once for each Policy.
 */
export class SelectionCache {
  readonly #ids = new Map<Selection, number>();
  readonly #results = new Map<string, Selection>();
  readonly #budget: Budget;

  constructor(budget: Budget) {
    this.#budget = budget;
  }

  unite(selections: readonly Selection[]): Selection {
    const operands = [...new Set(selections)].filter(({ maxCount }) => maxCount > 0);
    return operands.length < 2
      ? (operands[0] ?? EMPTY_SELECTION)
      : this.#compute('union', operands, () => uniteSelections(operands));
  }

  subtract(first: Selection, second: Selection): Selection {
    if (first.maxCount === 0 || second.maxCount === 0) return first;
    return first === second
      ? EMPTY_SELECTION
      : this.#compute('difference', [first, second], () => subtractSelections(first, second));
  }

  intersect(first: Selection, second: Selection): Selection {
    if (first.maxCount === 0 || second.maxCount === 0) return EMPTY_SELECTION;
    return first === second
      ? first
      : this.#compute('intersection', [first, second], () => intersectSelections(first, second));
  }

  /** Returns the clusters of `part` that `whole` may have, each as certain as it is in `part`. */
  restrict(part: Selection, whole: Selection): Selection {
    return part.maxCount === 0 || part === whole
      ? part
      : this.#compute('restriction', [part, whole], () => restrictSelection(part, whole));
  }

  toUncertain(selection: Selection): Selection {
    return this.#compute('uncertain', [selection], () => toUncertain(selection));
  }

  #compute(operation: string, operands: readonly Selection[], calculate: () => Selection): Selection {
    const ids = operands.map((operand) => this.#ids.getOrInsert(operand, this.#ids.size));
    return this.#results.getOrInsertComputed(`${operation} ${ids.join()}`, () => {
      // The result is needed in any case. The caller stops once it sees that the budget is exceeded.
      this.#budget.tryCharge(operands.reduce((steps, { certain, maybe }) => steps + certain.size + maybe.size, 0));
      return calculate();
    });
  }
}
