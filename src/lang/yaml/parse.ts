import { parseEvents, YAMLException, type Event } from 'js-yaml';
import {
  ParseLimitError,
  MAX_DEPTH,
  ParseError,
  MAX_DEPTH_MESSAGE,
  buildDocumentContent,
  type DocumentContent,
  type Dialect,
} from './values.ts';
import { DEFICIENT_INDENTATION, findRepair, maskIncompatibleCharacters, type Repair } from './repairs.ts';
import { findTokenMismatch } from './restrictions.ts';

/** `length` spaces inserted at `offset` so that js-yaml accepts the document. */
interface Padding {
  readonly offset: number;
  readonly length: number;
}

export interface ParsedDocument extends DocumentContent {
  readonly events: readonly Event[];
  /** The padded document, which the offsets of `events` refer to. */
  readonly text: string;
  readonly paddings: readonly Padding[];
}

/** Each repair costs another parse. At most this many characters are parsed again. */
const REPAIR_BUDGET = 16 * 2 ** 20;
const JSON_COMMENT = /(?:^|[,{[])[ \t]*\/\/[^"\n]{0,300}$/m;
const UNSUPPORTED_COMMENT_MESSAGE = 'neither JSON nor YAML has such comments; remove it';

/**
 * Parses one document as kubectl does.
 * @param masked Text of the same length that supplies the structure, while the values come from `text`.
 */
export function parseDocument(text: string, masked = text): ParsedDocument {
  // Files concatenated with `cat` keep their byte order marks.
  const bomOffset = text.indexOf('\n\ufeff');
  if (bomOffset >= 0) throw new ParseError('kubectl parses this byte order mark as text; remove it', bomOffset + 1);
  // YAML would parse a `//` comment as the start of the next key.
  const commentOffset = /^\s*(?:\{\s*"|(?:\{\s*)?\/\/)/.test(text) ? text.search(JSON_COMMENT) : -1;
  if (commentOffset >= 0) throw new ParseError(UNSUPPORTED_COMMENT_MESSAGE, commentOffset);
  return parseWithRepairs(text, masked);
}

/** Returns the result of `parseText`, or the syntax error that it throws. */
export function tryParse(parseText: () => ParsedDocument): ParsedDocument | ParseError {
  try {
    return parseText();
  } catch (error) {
    if (error instanceof ParseError) return error;
    throw error;
  }
}

/** Returns the line at `offset` and the previous non-blank line, since a parser may detect an error one line late. */
export function getErrorContextLines(text: string, offset: number): string {
  const before = text.slice(0, text.lastIndexOf('\n', offset) + 1).trimEnd();
  const end = text.indexOf('\n', offset);
  return text.slice(before.lastIndexOf('\n') + 1, end < 0 ? undefined : end);
}

/** Parses YAML that is embedded in a value, as the Go libraries of kubectl and of controllers do. */
export function parseYaml(text: string, dialect: Dialect): ParsedDocument {
  return parseWithRepairs(text, text, { keepsLastLineUnterminated: true, ...dialect });
}

function parseWithRepairs(source: string, structure: string, dialect: Dialect = {}): ParsedDocument {
  let [text, masked] = [source, maskIncompatibleCharacters(structure)];
  const paddings: Padding[] = [];
  const maxRepairCount = dialect.maxWorkFactor ?? REPAIR_BUDGET / source.length;
  // An unclosed quote or bracket first surfaces as an indentation error, which is the error closest to the cause.
  let unclosedError: ParseError | undefined;
  for (let repairCount = 0; ; repairCount++) {
    const result = tryParseEvents(masked);
    let repair: Repair | undefined;
    if (result instanceof YAMLException) {
      const offset = result.mark?.position ?? 0;
      const message = getPasteArtifactError(getErrorContextLines(text, offset)) ?? formatParserError(result.reason);
      const sourceOffset = toUnpaddedOffset(paddings, offset);
      if (message === MAX_DEPTH_MESSAGE) throw new ParseLimitError(message, sourceOffset);
      repair = findRepair(result.reason, masked, offset);
      if (!repair) throw unclosedError ?? new ParseError(message, sourceOffset);
      if (result.reason === DEFICIENT_INDENTATION && 'padding' in repair) {
        const isClosed = masked[offset] === ']' || masked[offset] === '}';
        unclosedError = isClosed ? undefined : (unclosedError ?? new ParseError(message, sourceOffset));
      }
    } else {
      try {
        const mismatch = findTokenMismatch(masked, result);
        if (!mismatch) return { ...buildDocumentContent(text, result, dialect), events: result, text, paddings };
        if (mismatch instanceof ParseError) throw mismatch;
        repair = mismatch;
      } catch (error) {
        if (!(error instanceof ParseError)) throw error;
        const ErrorClass = error instanceof ParseLimitError ? ParseLimitError : ParseError;
        throw new ErrorClass(error.message, toUnpaddedOffset(paddings, error.offset));
      }
    }
    if (repairCount + 1 > maxRepairCount) {
      const { message, offset } = unclosedError ?? {
        message: `more than ${repairCount} constructs are not valid YAML 1.2; reformat the document`,
        offset: toUnpaddedOffset(paddings, repair.offset),
      };
      throw new ParseLimitError(message, offset);
    }
    if ('mask' in repair) {
      masked = masked.slice(0, repair.offset) + repair.mask + masked.slice(repair.offset + repair.mask.length);
    } else {
      const padding = { offset: repair.offset, length: repair.padding };
      paddings.push(padding);
      [text, masked] = [insertPadding(text, padding), insertPadding(masked, padding)];
    }
  }
}

function tryParseEvents(text: string): Event[] | YAMLException {
  try {
    return parseEvents(text, { maxDepth: MAX_DEPTH });
  } catch (error) {
    if (error instanceof YAMLException) return error;
    throw error;
  }
}

function insertPadding(text: string, { offset, length }: Padding): string {
  return text.slice(0, offset) + ' '.repeat(length) + text.slice(offset);
}

/** Maps `offset` in the padded text to the corresponding offset in the original document. */
export function toUnpaddedOffset(paddings: readonly Padding[], offset: number): number {
  return paddings.reduceRight(
    (current, padding) => (current > padding.offset ? Math.max(current - padding.length, padding.offset) : current),
    offset,
  );
}

/** Returns an error message if `lines` contain an artifact of pasting from a web page or a chat. */
function getPasteArtifactError(lines: string): string | undefined {
  if (/^```/m.test(lines)) return 'a Markdown fence is not YAML; remove it';
  if (/^ *\u00a0|:\u00a0/m.test(lines))
    return 'a no-break space (U+00A0) is not white space in YAML; use an ASCII space';
  return /^[ \t]*\/[/*]/m.test(lines) ? UNSUPPORTED_COMMENT_MESSAGE : undefined;
}

function formatParserError(reason: string): string {
  if (reason.startsWith('nesting exceeded')) return MAX_DEPTH_MESSAGE;
  if (reason.startsWith('null byte')) return 'it is not text, or is UTF-16 with no byte order mark; save it as UTF-8';
  if (reason === DEFICIENT_INDENTATION) return 'a quote or bracket is still open here; close it, or indent this line';
  if (reason.startsWith('end of the stream'))
    return 'this line does not continue the preceding block; check its indentation';
  // The rest of `reason` quotes the input, which may be a password that starts with `!`.
  return reason.replace(/(?:: | ").*/s, '');
}
