import { mayContainSecret } from '../core/secrets.ts';
import type { Source } from '../lang/yaml/source.ts';

const LINES_BEFORE = 2;
const FIELD_LINE_PATTERN = /^[ -]{0,300}[^\s-][^\s]{0,300}:(?:\s|$)/;
/**
 * Matches a document that contains a Secret at any depth. None of its lines is displayed, since aliases can copy its
 * values anywhere.
 */
const SECRET_PATTERN = /kind[\\"']{0,8}\s*:\s*[\\"']{0,8}\w*secret|(?:\b|\\n)(?:string)?data\b[\\"']{0,8}\s*[:/]/i;
/** Matches a document in which a plain `value` key may contain a secret. */
const VALUE_CONTAINER_PATTERN = /clusterOverrides|\b(?:env|parameters)["']?: *[[\n]/;
const VALUE_KEY_PATTERN = /\bvalue["']?:/;

/** Selects the source lines that are displayed with a finding, unless they may contain a secret. */
export class Excerpts {
  #containsSecrets: boolean | undefined;
  #containsValues: boolean | undefined;
  readonly #source: Source;
  readonly #documentText: string;

  /** @param documentText The text of the enclosing document, or of the entire template. */
  constructor(source: Source, documentText: string) {
    this.#source = source;
    this.#documentText = documentText;
  }

  /**
   * Returns the excerpt that ends at `line`, or undefined if it may contain a secret.
   * @param firstLine The first line of the object.
   */
  getExcerpt(line: number, firstLine: number): string[] | undefined {
    if ((this.#containsSecrets ??= SECRET_PATTERN.test(this.#documentText))) return undefined;
    const source = this.#source;
    const lines = [source.getLineText(line)];
    // Include only siblings and parents: a more indented line ends a value whose key would not be displayed.
    while (lines.length <= LINES_BEFORE && line - lines.length >= firstLine) {
      const previousLine = source.getLineText(line - lines.length);
      if (!FIELD_LINE_PATTERN.test(previousLine) || getIndent(previousLine) > getIndent(lines[0] ?? '')) break;
      lines.unshift(previousLine);
    }
    const isSensitive = (text: string): boolean =>
      mayContainSecret(text) ||
      // JSON values may share a line.
      SECRET_PATTERN.test(text) ||
      (VALUE_KEY_PATTERN.test(text) && (this.#containsValues ??= VALUE_CONTAINER_PATTERN.test(this.#documentText)));
    return lines.some(isSensitive) ? undefined : lines;
  }
}

function getIndent(line: string): number {
  return line.search(/[^\s-]/);
}
