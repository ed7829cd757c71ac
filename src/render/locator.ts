import { isKeyFinding, type Finding } from '../core/finding.ts';
import { stringAt } from '../core/json.ts';
import { getExistingPathPrefix } from '../core/field-set.ts';
import { Outline, type DuplicateKey, type Span } from '../lang/yaml/outline.ts';
import type { ParsedDocument } from '../lang/yaml/parse.ts';
import { getRawOffsets } from '../lang/yaml/scalars.ts';
import type { SourceFragment } from '../lang/yaml/source.ts';
import { findUnconditionalDuplicateKeys, toPrintedField } from '../lang/yaml/templates.ts';
import type { Location } from '../core/location.ts';
import type { Excerpts } from './excerpts.ts';
import type { FieldPath } from '../core/field-set.ts';

const MAX_HIGHLIGHT_LENGTH = 80;

/** Returns the file location of `offset` in the fragment, without an excerpt. */
export function getFragmentLocation({ source, toSourceOffset }: SourceFragment, offset: number): Location {
  const { line, column } = source.getPosition(toSourceOffset(offset));
  return { file: source.file, line, column };
}

/** Maps the fields of a parsed document to locations in its file. The outline is built lazily. */
export class Locator {
  #cachedOutline: Outline | undefined;
  #areKeysTaken = false;
  /** Cached source offsets of each string that contains a finding, keyed by the string's start offset. */
  readonly #offsets = new Map<number, number[]>();
  readonly document: SourceFragment;
  readonly #parsed: ParsedDocument;
  readonly excerpts: Excerpts;

  constructor(document: SourceFragment, parsed: ParsedDocument, excerpts: Excerpts) {
    this.document = document;
    this.#parsed = parsed;
    this.excerpts = excerpts;
  }

  get #outline(): Outline {
    return (this.#cachedOutline ??= new Outline(this.#parsed));
  }

  /**
   * Returns the location of `field` in the object at `objectPath`: its value if that is on one line, otherwise its key.
   * If `isKeyViolation` is true, it is always the key.
   */
  locate(objectPath: FieldPath, field: FieldPath, isKeyViolation: boolean): Location {
    const { head, value } = this.#outline.locateField([...objectPath, ...field]);
    const span = isKeyViolation || !value || this.#isMultiline(value) ? head : value;
    return this.locateSpan(span, this.locateKey(objectPath).line);
  }

  locateFinding(objectPath: FieldPath, finding: Pick<Finding, 'at' | 'code' | 'offset'>): Location {
    const { at, offset } = finding;
    const field = [...objectPath, ...at.segments];
    const textField = getExistingPathPrefix(this.#parsed.value, field);
    const isKey = isKeyFinding(finding);
    if (offset === undefined || (isKey && textField.length === field.length))
      return this.locate(objectPath, at.segments, isKey);
    const start = this.getDocumentOffset(textField, offset);
    const token = /^[^\s:]*/.exec(this.document.text.slice(start, start + MAX_HIGHLIGHT_LENGTH))?.[0] ?? '';
    return this.locateSpan({ start, end: start + token.length }, this.locateKey(objectPath).line);
  }

  /** Returns the location of the key of `field`, without an excerpt. */
  locateKey(field: FieldPath): Location {
    return getFragmentLocation(this.document, this.#outline.locateField(field).head.start);
  }

  locateSpan({ start, end }: Span, firstLine = 1): Location {
    const { file, line, column } = getFragmentLocation(this.document, start);
    const last = getFragmentLocation(this.document, Math.max(start, end - 1));
    const width = last.line === line ? Math.max(last.column + 1 - column, 1) : 1;
    return { file, line, column, width, excerpt: this.excerpts.getExcerpt(line, Math.min(line, firstLine)) };
  }

  /**
   * Returns whether a template certainly outputs `fields` together. False if they come from branches that may be
   * mutually exclusive.
   * @param line An offset in one additional line that must be output with them.
   */
  isCertain(fields: readonly FieldPath[], line?: number): boolean {
    const templateFields = fields.map((field) => toPrintedField(this.#parsed, this.#outline, field));
    return (
      this.document.isCertain?.(
        line === undefined ? templateFields : [...templateFields, { offset: line, is: 'scalar' }],
      ) ?? true
    );
  }

  /** Returns the keys that are duplicated in every template variant. Subsequent calls return an empty array. */
  takeDuplicateKeys(): DuplicateKey[] {
    if (!this.#parsed.mayHaveDuplicateKeys || this.#areKeysTaken) return [];
    this.#areKeysTaken = true;
    return findUnconditionalDuplicateKeys(this.document, this.#outline);
  }

  /** Returns the document offset of the character at `offset` in the string value of `field`. */
  getDocumentOffset(field: FieldPath, offset: number): number {
    const { head, value } = this.#outline.locateField(field);
    if (!value) return head.start;
    const offsets = this.#offsets.getOrInsertComputed(value.start, () =>
      getRawOffsets(stringAt(this.#parsed.value, ...field), this.document.text.slice(value.start, value.end)),
    );
    return value.start + (offsets[Math.min(offset, offsets.length - 1)] ?? 0);
  }

  #isMultiline({ start, end }: Span): boolean {
    return this.document.text.slice(start - 1, end).includes('\n');
  }
}
