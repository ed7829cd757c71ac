// Syntax that js-yaml accepts, and that go-yaml rejects or tokenizes differently.
import { COLLECTION_STYLE, EVENT_ID, SCALAR_STYLE, type Event, type ScalarEvent } from 'js-yaml';
import { ParseError } from './values.ts';
import type { Repair } from './repairs.ts';

/**
 * Returns the first token in `events` that go-yaml reads differently: an error, or a repair that splits the token as
 * go-yaml does.
 */
export function findTokenMismatch(text: string, events: readonly Event[]): ParseError | Repair | undefined {
  let flowDepth = 0;
  for (const event of events) {
    if (event.type === EVENT_ID.DOCUMENT) continue;
    if (event.type === EVENT_ID.POP) {
      if (flowDepth > 0) flowDepth--;
      continue;
    }
    let mismatch = event.anchorStart < 0 ? undefined : checkAnchorName(text, event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.SCALAR) mismatch ??= checkScalar(text, event, flowDepth > 0);
    else if (event.type !== EVENT_ID.ALIAS && event.style === COLLECTION_STYLE.FLOW) flowDepth++;
    if (mismatch) return mismatch;
  }
  return undefined;
}

function checkAnchorName(text: string, start: number, end: number): ParseError | Repair | undefined {
  const length = text.slice(start, end).search(/[^\w-]/);
  if (length < 0) return undefined;
  if (length > 0 && /[:?]/.test(text.charAt(start + length))) return { offset: start + length, padding: 1 };
  const message = 'an anchor name allows only letters, digits, "_" and "-"; quote text that starts with & or *';
  return new ParseError(message, start - 1);
}

function checkScalar(text: string, event: ScalarEvent, isInFlow: boolean): ParseError | Repair | undefined {
  const { style, valueStart, valueEnd } = event;
  if (style === SCALAR_STYLE.LITERAL_BLOCK || style === SCALAR_STYLE.FOLDED_BLOCK) {
    const tab = text.slice(valueStart, valueEnd).search(/[^ \n]/) + valueStart;
    const header = text.slice(text.lastIndexOf('\n', valueStart - 2) + 1, valueStart);
    if (tab < valueStart || text[tab] !== '\t' || /[|>][+-]?\d/.test(header)) return undefined;
    return new ParseError('the first line of a block scalar must not start with a tab; use spaces', tab);
  }
  if (!isInFlow || style !== SCALAR_STYLE.PLAIN || valueStart < 0) return undefined;
  const isIndicator = text[valueStart] === '?' || (text[valueStart] === ':' && event.tagStart >= 0);
  if (isIndicator) return { offset: valueStart + 1, padding: 1 };
  const index = text.slice(valueStart, valueEnd).search(/^:|\?/);
  if (index < 0) return undefined;
  return new ParseError('inside [] or {}, quote a value that contains "?" or starts with ":"', valueStart + index);
}
