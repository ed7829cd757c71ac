import * as fc from 'fast-check';
import { RE2JS } from 're2js';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Budget, BUDGET_EXCEEDED, WEBHOOK_LIMITS } from '../../../src/core/budget.ts';
import { CompilationCache } from '../../../src/core/compilation-cache.ts';
import { compileGoPattern, estimateProgramSize, matchesGoPattern } from '../../../src/core/go-pattern.ts';

const createBudget = (limits = {}, cache?: CompilationCache) =>
  new Budget({ steps: 800, bytes: 100, cpuMs: Infinity, ...limits }, cache);
const createCompiler = () => ({
  name: 'test',
  estimateCost: ({ length }: string) => ({ steps: length, bytes: length }),
  compile: vi.fn((source: string) => ({ source })),
});

describe('Budget', () => {
  test.each([
    { resource: 'steps', cost: [801, 0] },
    { resource: 'bytes', cost: [1, 101] },
  ])('rejects a charge that exceeds its $resource, and deducts nothing', ({ cost: [steps, bytes] }) => {
    const budget = createBudget();
    expect(() => budget.charge(steps, bytes)).toThrow(BUDGET_EXCEEDED);
    expect([budget.tryCharge(800, 100), budget.tryCharge(1), budget.exceededCount]).toEqual([true, false, 2]);
  });

  test('restores bytes but not steps when it is suspended', () => {
    const budget = createBudget();
    budget.charge(700, 100);
    budget.suspend();
    expect([budget.tryCharge(101), budget.tryCharge(100, 100)]).toEqual([false, true]);
  });

  describe('with a CPU limit of 100 ms', () => {
    function createClockedBudget() {
      const [wallClock, cpuClock] = [vi.spyOn(performance, 'now'), vi.spyOn(process, 'threadCpuUsage')];
      onTestFinished(() => void vi.restoreAllMocks());
      const budget = createBudget({ steps: 1e9, cpuMs: 100 });
      const chargeAt = (wallMs: number, cpuMs: number) => {
        wallClock.mockReturnValue(wallMs);
        cpuClock.mockReturnValue({ user: cpuMs * 1000, system: 0 });
        return budget.tryCharge(1e6);
      };
      return { budget, chargeAt };
    }

    test('rejects charges after the limit is reached', () => {
      const { budget, chargeAt } = createClockedBudget();
      expect([chargeAt(0, 0), chargeAt(20, 20), chargeAt(90, 90), chargeAt(110, 110)]).toEqual([
        true,
        true,
        true,
        false,
      ]);
      expect(() => budget.requireCpuTime()).toThrow(BUDGET_EXCEEDED);
    });

    test('does not stop when the process is not scheduled', () => {
      const { chargeAt } = createClockedBudget();
      expect([chargeAt(0, 0), chargeAt(5000, 5), chargeAt(9000, 30)]).toEqual([true, true, true]);
    });

    test('does not count the time of other reviews while it is suspended', () => {
      const { budget, chargeAt } = createClockedBudget();
      expect([chargeAt(0, 0), chargeAt(20, 20)]).toEqual([true, true]);
      budget.suspend();
      expect([chargeAt(5000, 5000), chargeAt(5020, 5020), chargeAt(5090, 5090)]).toEqual([true, true, false]);
    });
  });

  test('tryRun catches only BUDGET_EXCEEDED', () => {
    const budget = createBudget();
    expect(budget.tryRun(() => (budget.charge(801), 'done'))).toBeUndefined();
    expect(() => budget.tryRun(() => JSON.parse('{'))).toThrow(SyntaxError);
  });

  test('memoize computes once, and counts each use of an incomplete result', () => {
    const budget = createBudget();
    const compute = vi.fn(() => budget.tryCharge(801));
    for (const key of ['a', 'a', 'a']) budget.memoize(compute, key, compute);
    expect([compute.mock.calls.length, budget.exceededCount]).toEqual([1, 3]);
  });

  test('compile charges the same whether or not the result is cached', () => {
    const [compiler, cache] = [createCompiler(), new CompilationCache()];
    for (const budget of [createBudget({}, cache), createBudget({}, cache)]) {
      expect(budget.compile(compiler, 'abc')).toBe(budget.compile(compiler, 'abc'));
      expect(budget.remainingSteps).toBe(797);
    }
    expect(compiler.compile).toHaveBeenCalledOnce();
  });

  test('compile rejects a source that would take more than its share, without compiling it', () => {
    const [compiler, budget] = [createCompiler(), createBudget({ bytes: 1000 })];
    expect(budget.compile(compiler, 'a'.repeat(101))).toBeUndefined();
    expect([compiler.compile.mock.calls.length, budget.remainingSteps, budget.exceededCount]).toEqual([0, 800, 1]);
  });
});

test('CompilationCache evicts by size', () => {
  const [compiler, cache] = [createCompiler(), new CompilationCache(10)];
  for (const source of ['a', 'b', 'a', 'c', 'a', 'b']) cache.getOrCompile(compiler, source, 5);
  expect(compiler.compile.mock.calls.flat()).toEqual(['a', 'b', 'c', 'b']);
});

describe('Go patterns', () => {
  test('estimateProgramSize is never below the compiled size', async () => {
    const tokens = String.raw`a bc . ( (?: (?i) (?P<n> ) ) | * + ? {2} {9,} {0,20} {,5} {30} { } [ ] [a-c] []a] [^]] [[:alpha:]] [(] \( \) \[ \\ \Q \E \d \pL \x{41} ^ $`;
    const source = fc.array(fc.constantFrom(...tokens.split(' ')), { maxLength: 12 }).map((parts) => parts.join(''));
    let compiledCount = 0;
    await fc.assert(
      fc.property(source, (pattern) => {
        let size: number;
        try {
          size = RE2JS.compile(pattern).programSize();
        } catch {
          return;
        }
        compiledCount++;
        expect(estimateProgramSize(pattern)).toBeGreaterThanOrEqual(size);
      }),
      { seed: 1, numRuns: Number(process.env.FLEETGATE_FUZZ_CASES ?? 3000) },
    );
    expect(compiledCount).toBeGreaterThan(300);
  });

  test.each([
    '(abcdefghij){1000}'.repeat(20),
    String.raw`^\pL{900}$`,
    String.raw`\pL`.repeat(150),
    `(?i)${'[B-\u{1e942}]'.repeat(300)}`,
  ])('the webhook does not compile expensive pattern %#', (source) => {
    expect(compileGoPattern(source, new Budget(WEBHOOK_LIMITS))).toBeUndefined();
  });

  test.each([
    { source: String.raw`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?(\.[a-z0-9]{1,63})*$`, expected: true },
    { source: String.raw`(?i)^\p{L}{1,63}-EU$`, expected: true },
    { source: '^dev', expected: false },
    { source: 'x*', expected: true },
    { source: '(', expected: undefined },
  ])('the webhook evaluates $source', ({ source, expected }) => {
    const budget = new Budget(WEBHOOK_LIMITS);
    expect([matchesGoPattern(source, 'prod-eu', budget), budget.exceededCount]).toEqual([expected, 0]);
  });
});
