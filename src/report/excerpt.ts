import { escapeControlCharacters } from '../core/text.ts';
import { escapeInlineCiCommands } from './ci-commands.ts';
import type { Location } from '../core/location.ts';

const MAX_LINE_WIDTH = 120;
/** The number of characters of a long line that are shown before the violation. */
const LEADING_CONTEXT_WIDTH = 40;

type Colorizer = (text: string) => string;

/** Yields the numbered source lines that end at a location, and a line of carets under its span. */
export function* formatExcerpt(
  { line, column, excerpt = [], width = 1 }: Location,
  dim: Colorizer,
  highlight: Colorizer,
): Generator<string> {
  const last = excerpt.at(-1);
  if (last === undefined) return;
  // Minified JSON is one line, of any length.
  const columnIndex = column - 1;
  const start =
    columnIndex + Math.min(width, LEADING_CONTEXT_WIDTH) > MAX_LINE_WIDTH ? columnIndex - LEADING_CONTEXT_WIDTH : 0;
  const end = start + MAX_LINE_WIDTH;
  const ellipsis = start > 0 ? '…' : '';
  const formatGutter = (label: string): string => dim(`${label.padStart(String(line).length + 2)} |`);

  for (const [index, text] of excerpt.entries()) {
    const shown = `${ellipsis}${toDisplayText(text.slice(start, end))}${text.length > end ? '…' : ''}`;
    yield `${formatGutter(String(line - excerpt.length + 1 + index))} ${shown}`.trimEnd();
  }
  const indent = ellipsis.length + toDisplayText(last.slice(start, columnIndex)).length;
  const carets = Math.max(1, toDisplayText(last.slice(columnIndex, Math.min(columnIndex + width, end))).length);
  yield `${formatGutter('')} ${' '.repeat(indent)}${highlight('^'.repeat(carets))}`;
}

function toDisplayText(text: string): string {
  return escapeInlineCiCommands(escapeControlCharacters(text.replaceAll('\t', ' ')));
}
