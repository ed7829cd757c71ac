import { getSystemErrorMap } from 'node:util';

/** A failure that the user can fix. It is shown as one line, with no stack. */
export class UserError extends Error {}

export function getErrorMessage(error: unknown): string {
  // A connection tried over several addresses fails with an empty message.
  if (error instanceof AggregateError && error.message === '') return getErrorMessage(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

/**
 * Returns the description of `error.errno`, such as "permission denied", without the syscall and path that Node adds.
 */
export function getSystemErrorDescription(error: unknown): string {
  return getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? getErrorMessage(error);
}
