// The time and memory that one review, or one plan, may use. Work is charged before it is done, from the size of its
// input, so a result does not depend on the machine's load. CPU time is only a backstop for a wrong estimate.
import { getHeapStatistics } from 'node:v8';
import { Unknown } from './cluster.ts';
import { CompilationCache, type Compiler } from './compilation-cache.ts';

export interface BudgetLimits {
  /** One step is about 40 ns of CPU time: one label comparison, or one CEL operator. */
  readonly steps: number;
  /** The heap that the work may allocate and keep. */
  readonly bytes: number;
  readonly cpuMs: number;
}

interface Memo {
  readonly value: unknown;
  readonly isComplete: boolean;
}

const MIB = 2 ** 20;
const HEAP_BYTES = getHeapStatistics().heap_size_limit;
/** The CPU clock is a system call, so it is read at most this often. An ordinary review never reads it. */
const CLOCK_INTERVAL = { steps: 10_000, ms: 10 };
/** The share of the budget for compiling one object's or one pattern's source, so that it leaves room for the others. */
export const COMPILE_SHARE = 1 / 8;

/** For one admission review, in the Deployment's heap of 384 MiB. */
export const WEBHOOK_LIMITS: BudgetLimits = { steps: 8e6, bytes: 96 * MIB, cpuMs: 600 };

/** For one object in `check` and `audit`, and for one `plan`. */
export const COMMAND_LIMITS: BudgetLimits = {
  steps: 2e9,
  bytes: Math.min(1024 * MIB, HEAP_BYTES / 3),
  cpuMs: 300_000,
};

/** For the large items of one `Store`, together: 33 MiB in the Deployment. */
export const MAX_LARGE_ITEM_BYTES = HEAP_BYTES / 12;

/** The engine reports a rule that throws this as skipped, and applies its pack's failure policy. */
export const BUDGET_EXCEEDED = new Unknown('budget', 'the work exceeds the budget of time and memory');

/**
 * A charge that does not fit is rejected whole and deducts nothing, so cheaper work can continue. The engine reports
 * every rule during which a charge was rejected as skipped; a rule only has to treat the missing result as unknown.
 */
export class Budget {
  readonly limits: BudgetLimits;
  #remainingSteps: number;
  #remainingBytes: number;
  #remainingCpuMs: number;
  #stepsUntilClockRead = CLOCK_INTERVAL.steps;
  #lastWallMs: number | undefined;
  #lastCpuMs: number | undefined;
  #exceededCount = 0;
  #cache: CompilationCache | undefined;
  #memos: Map<object, Map<unknown, Memo>> | undefined;

  /** @param cache Shared with other budgets. It saves time, and never changes a charge or a result. */
  constructor(limits: BudgetLimits, cache?: CompilationCache) {
    this.#cache = cache;
    this.limits = limits;
    this.#remainingSteps = limits.steps;
    this.#remainingBytes = limits.bytes;
    this.#remainingCpuMs = limits.cpuMs;
  }

  get remainingSteps(): number {
    return this.#remainingSteps;
  }

  /** The number of times that work was omitted. If it grows during a computation, that result is incomplete. */
  get exceededCount(): number {
    return this.#exceededCount;
  }

  /** Deducts the cost and returns true, or returns false if it does not fit. */
  tryCharge(steps: number, bytes = 0): boolean {
    if ((this.#stepsUntilClockRead -= steps) < 0) this.#pollClock();
    if (steps > this.#remainingSteps || bytes > this.#remainingBytes) {
      this.markExceeded();
      return false;
    }
    this.#remainingSteps -= steps;
    this.#remainingBytes -= bytes;
    return true;
  }

  /** Deducts the cost, or throws `BUDGET_EXCEEDED` if it does not fit. */
  charge(steps: number, bytes = 0): void {
    if (!this.tryCharge(steps, bytes)) throw BUDGET_EXCEEDED;
  }

  /** Throws `BUDGET_EXCEEDED` if the CPU time is used up. For work whose cost cannot be estimated. */
  requireCpuTime(): void {
    this.#pollClock();
    if (this.#remainingCpuMs >= 0) return;
    this.markExceeded();
    throw BUDGET_EXCEEDED;
  }

  /** Records that the caller omitted work to stay within its share of `limits`. */
  markExceeded(): void {
    this.#exceededCount++;
  }

  /** Returns the result of `work`, or undefined if it throws `BUDGET_EXCEEDED`. */
  tryRun<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (error === BUDGET_EXCEEDED) return undefined;
      throw error;
    }
  }

  /**
   * Calls `compute` once for each `key` of `owner`, so that it is charged once. Each use of an incomplete result
   * increments `exceededCount`.
   */
  memoize<T>(owner: object, key: unknown, compute: () => T): T {
    this.#memos ??= new Map<object, Map<unknown, Memo>>();
    const memos = this.#memos.getOrInsertComputed(owner, () => new Map<unknown, Memo>());
    const memo = memos.get(key);
    if (memo) {
      if (!memo.isComplete) this.markExceeded();
      return memo.value as T;
    }
    const exceededCount = this.#exceededCount;
    const value = compute();
    memos.set(key, { value, isComplete: this.#exceededCount === exceededCount });
    return value;
  }

  /** Returns the compiled `source`, or undefined if its estimated cost exceeds `COMPILE_SHARE` or what remains. */
  compile<T extends object>(compiler: Compiler<T>, source: string): T | undefined {
    return this.memoize(compiler, source, () => {
      const { steps, bytes } = compiler.estimateCost(source);
      if (steps > this.limits.steps * COMPILE_SHARE) this.markExceeded();
      else if (this.tryCharge(steps, bytes))
        return (this.#cache ??= new CompilationCache()).getOrCompile(compiler, source, bytes);
      return undefined;
    });
  }

  /** Stops the clock, drops the memoized results and restores the bytes. Call it before an `await`. */
  suspend(): void {
    this.#memos = undefined;
    this.#pollClock();
    this.#lastWallMs = this.#lastCpuMs = undefined;
    this.#remainingBytes = this.limits.bytes;
  }

  #pollClock(): void {
    this.#stepsUntilClockRead = CLOCK_INTERVAL.steps;
    const wallMs = performance.now();
    const elapsedMs = wallMs - (this.#lastWallMs ??= wallMs);
    if (elapsedMs < CLOCK_INTERVAL.ms) return;
    const { user, system } = process.threadCpuUsage();
    const cpuMs = (user + system) / 1000;
    // Before the first read only wall time is known. It is capped, since the process may not have been scheduled.
    this.#remainingCpuMs -=
      this.#lastCpuMs === undefined ? Math.min(elapsedMs, this.#remainingCpuMs / 2) : cpuMs - this.#lastCpuMs;
    this.#lastWallMs = wallMs;
    this.#lastCpuMs = cpuMs;
    if (this.#remainingCpuMs < 0) this.#remainingSteps = 0;
  }
}
