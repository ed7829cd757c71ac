import { setTimeout as sleep } from 'node:timers/promises';
import { getErrorMessage, UserError } from '../../core/errors.ts';
import type { MembershipStep, UndoResult } from './steps.ts';

const MAX_UNDO_ATTEMPTS = 3;
const UNDO_RETRY_DELAY_MS = 500;
const UNDO_TIMEOUT_MS = 5000;

export const formatStepError = (step: MembershipStep, error: unknown): string =>
  `could not ${step.description}: ${getErrorMessage(error)}`;

/**
 * Runs all `steps`, or rolls back the started ones after an error or an interrupt. An in-flight write is awaited, so
 * that it cannot be applied after its undo.
 */
export async function runTransaction(
  steps: readonly MembershipStep[],
  interrupt: AbortSignal,
  printProgress: (line: string) => void,
): Promise<void> {
  const startedSteps: MembershipStep[] = [];
  for (const step of steps) {
    try {
      interrupt.throwIfAborted();
      startedSteps.unshift(step);
      const hasChanged = await step.run(interrupt);
      interrupt.throwIfAborted();
      if (hasChanged) printProgress(step.description);
    } catch (error) {
      const cause = interrupt.aborted ? 'interrupted' : formatStepError(step, error);
      throw new UserError(`${cause}; ${await rollBackSteps(startedSteps, printProgress)}`);
    }
  }
}

async function rollBackSteps(steps: readonly MembershipStep[], printProgress: (line: string) => void): Promise<string> {
  const lines = [];
  let hasKeptWrites = false;
  const undoErrors = [];
  for (const step of steps) {
    try {
      const result = await undoStep(step);
      if (result === 'undone') lines.push(`undo: ${step.description}`);
      if (typeof result !== 'object') continue;
      lines.push(result.keptMessage);
      hasKeptWrites = true;
    } catch (error) {
      undoErrors.push(`${step.description} (${getErrorMessage(error)})`);
    }
  }
  // Print only after the rollback, because writing to a disconnected terminal terminates the process.
  for (const line of lines) printProgress(line);
  if (undoErrors.length === 0)
    return `everything that this join did is undone${hasKeptWrites ? ', except for what is listed as kept' : ''}`;
  return `could not undo: ${undoErrors.join(', ')}; run join again to finish, or unjoin to clean up`;
}

async function undoStep(step: MembershipStep, attempt = 1): Promise<UndoResult | undefined> {
  try {
    return await step.undo?.(AbortSignal.timeout(UNDO_TIMEOUT_MS));
  } catch (error) {
    if (attempt === MAX_UNDO_ATTEMPTS) throw error;
    await sleep(UNDO_RETRY_DELAY_MS);
    return undoStep(step, attempt + 1);
  }
}
