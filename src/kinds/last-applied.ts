import { stringAt, type JsonObject } from '../core/json.ts';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** Returns the last-applied configuration of `stored`, or undefined if the annotation is missing or is not JSON. */
export function parseLastApplied(stored: JsonObject): unknown {
  try {
    return JSON.parse(stringAt(stored, 'metadata', 'annotations', LAST_APPLIED));
  } catch {
    return undefined;
  }
}
