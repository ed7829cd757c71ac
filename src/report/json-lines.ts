import { escapeControlCharacters } from '../core/text.ts';
import { escapeInlineCiCommands } from './ci-commands.ts';

/**
 * Returns `value` as single-line JSON. Terminal control characters and CI runner commands are also escaped, and decode
 * unchanged.
 */
export function toJsonLine(value: unknown): string {
  return escapeInlineCiCommands(escapeControlCharacters(JSON.stringify(value)));
}

/** Yields the elements of a JSON array, one of `items` per line. */
export function* formatJsonItems<T>(items: readonly T[], toJsonValue: (item: T) => unknown): Generator<string> {
  for (const [index, item] of items.entries())
    yield `    ${toJsonLine(toJsonValue(item))}${index < items.length - 1 ? ',' : ''}`;
}
