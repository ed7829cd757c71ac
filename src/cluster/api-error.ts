// Separate from the client, so that importing `ApiError` does not load Node's HTTP modules at startup.
import { UserError } from '../core/errors.ts';

/** An error response from the API server or, with `status` 0, a failure to reach it. */
export class ApiError extends UserError {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof ApiError && statuses.includes(error.status);
}
