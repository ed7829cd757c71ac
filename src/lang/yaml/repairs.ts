// js-yaml implements YAML 1.2 and has no option for the syntax that only go-yaml accepts. Its events are offsets, so it
// is given a repaired copy of the document for the structure, while the values are read from the source.

/** Either inserts `padding` spaces at `offset`, or overwrites the parser's copy from `offset` with `mask`. */
export type Repair =
  { readonly offset: number; readonly padding: number } | { readonly offset: number; readonly mask: string };

/** js-yaml's error for a line of a flow collection or quoted scalar that is not indented below its parent. */
export const DEFICIENT_INDENTATION = 'deficient indentation';

/** `-`, or `:` after a plain scalar, that is followed by a flow indicator: `[-f, -]`, `[http:, https:]`. */
const LITERAL_INDICATOR = /[-:](?=[,[\]{}])(?<=-|[^ \t\n\r"',[\]{}][ \t]*:)/g;
/** NEL, LS and PS are line breaks to go-yaml. */
const TRAILING_LINE_BREAK = /[\u0085\u2028\u2029](?=\n|$)/g;
/** Matching `\\` too keeps the escapes of a double-quoted scalar aligned. */
const QUOTE_OR_BACKSLASH_ESCAPE = /\\[\\']/g;
/** The end of a line whose node is on a later line. */
const EXPECTS_NODE = /(?:[-:?]|[!&]\S{0,200})(?:[ \t]+#|[ \t]*$)/;
const ALIAS_KEY = /:(?<=\*[\w-]+:)(?:[ \t]+#|[ \t]*$)/;
const TAG = /(?<=^|[\s,[{])!(?![\w-]+!)[\w;/?:@&=+$,.!~*'()[\]-]{1,64}(?=\s|$)/g;

/**
 * Returns `text`, at the same length, without the characters that only js-yaml misreads. No replacement depends on its
 * context: in a comment or in any other scalar it leaves the structure unchanged.
 */
export function maskIncompatibleCharacters(text: string): string {
  return replaceQuoteEscapes(text.replace(LITERAL_INDICATOR, 'x').replace(TRAILING_LINE_BREAK, '\n'), "x'");
}

/** Replaces each `\'`, an escape that only go-yaml has. */
export function replaceQuoteEscapes(text: string, replacement: string): string {
  if (!text.includes("\\'")) return text;
  return text.replace(QUOTE_OR_BACKSLASH_ESCAPE, (escape) => (escape === "\\'" ? replacement : escape));
}

/** Returns the repair for js-yaml's error `reason` at `offset`, or undefined if go-yaml rejects `text` there too. */
export function findRepair(reason: string, text: string, offset: number): Repair | undefined {
  const lineStart = text.lastIndexOf('\n', offset - 1) + 1;
  const prefix = text.slice(lineStart, offset);
  if (prefix.trim() === '') return offset < text.length ? repairLineStart(reason, text, lineStart, offset) : undefined;
  // A comment that no space precedes: `"a"#c`, `[a,#c`, `|#c`.
  if (text[offset] === '#' && /\S/.test(prefix.slice(-1))) return { offset, padding: 1 };
  // js-yaml treats any tab before a flow collection's content as indentation: `key:\t[a]`.
  if (reason === DEFICIENT_INDENTATION && prefix.includes('\t')) {
    return { offset: lineStart, mask: prefix.replaceAll('\t', ' ') };
  }
  if (/\btag (?:handle|suffix) cannot/.test(reason)) return maskTag(text, lineStart, offset);
  return splitAliasKey(prefix, lineStart);
}

/** If `line` ends with `*anchor:`, separates the colon, which js-yaml parses as part of the name. */
function splitAliasKey(line: string, lineStart: number): Repair | undefined {
  const colon = line.search(ALIAS_KEY);
  return colon < 0 ? undefined : { offset: lineStart + colon, padding: 1 };
}

/** Returns the repair for an error at the first token of a line. A line that needs more padding fails again. */
function repairLineStart(reason: string, text: string, lineStart: number, offset: number): Repair | undefined {
  const { line: previousLine, start: previousLineStart } = getPreviousLine(text, lineStart);
  const indentation = text.slice(lineStart, offset).search(/\t|$/);
  const padding = previousLine.search(/[^ -]|$/) + 1 - indentation;
  if (reason === DEFICIENT_INDENTATION) return { offset: lineStart, padding: Math.max(1, padding) };
  // A comment that ends a block scalar, because a blank line above it is indented further.
  if (text[offset] === '#') return { offset, mask: ' '.repeat(getLineEnd(text, offset) - offset) };
  // A block scalar's header in the column of its key, or a flow node on the line after its tag or anchor.
  const isNode = /[|>]/.test(text.charAt(offset)) || reason.startsWith('missed comma');
  if (isNode && padding > 0 && EXPECTS_NODE.test(previousLine)) return { offset: lineStart, padding: 1 };
  return splitAliasKey(previousLine, previousLineStart);
}

/** Returns the last line before `lineStart` that is neither blank nor a comment. */
function getPreviousLine(text: string, lineStart: number): { line: string; start: number } {
  for (let end = lineStart - 1; end > 0;) {
    const start = text.lastIndexOf('\n', end - 1) + 1;
    const line = text.slice(start, end);
    if (/^\s*[^\s#]/.test(line)) return { line, start };
    end = start - 1;
  }
  return { line: '', start: 0 };
}

/** Masks the tag at `offset`, since only go-yaml allows `!` and flow indicators in a tag. */
function maskTag(text: string, lineStart: number, offset: number): Repair | undefined {
  for (const { 0: tag, index } of text.slice(lineStart, getLineEnd(text, offset)).matchAll(TAG)) {
    const start = lineStart + index;
    if (start < offset && offset <= start + tag.length) return { offset: start + 1, mask: 'x'.repeat(tag.length - 1) };
  }
  return undefined;
}

function getLineEnd(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  return end < 0 ? text.length : end;
}
