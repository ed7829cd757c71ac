const SALT = /tmpl(\d*)(?:value|block)/g;

/**
 * The tokens that replace the output of template actions, so that the surrounding text can be parsed. They consist of
 * lowercase letters and digits, so each is a plain YAML scalar, a template identifier, and valid in a name or a label.
 * Only the code that parses such text looks for them; it passes on the result as `UnknownFields`.
 */
export class UnknownTokens {
  static readonly #UNSALTED = new UnknownTokens('');
  /** The start of every token. */
  readonly prefix: string;
  readonly #tokenPattern: RegExp;
  readonly #linePattern: RegExp;

  private constructor(salt: string) {
    this.prefix = `tmpl${salt}`;
    this.#tokenPattern = new RegExp(`${this.prefix}(?:value|block)\\d+x`, 'g');
    this.#linePattern = new RegExp(`^(?:${this.prefix}value\\d+x\\s*){1,64}(?:\\s#.*)?$`);
  }

  /** Returns tokens that do not occur in `source`. They also serve every text that is derived from it. */
  static createFor(source: string): UnknownTokens {
    const usedSalts = new Set(source.matchAll(SALT).map(([, salt]) => salt));
    if (!usedSalts.has('')) return UnknownTokens.#UNSALTED;
    let salt = 0;
    while (usedSalts.has(String(salt))) salt++;
    return new UnknownTokens(String(salt));
  }

  /** Returns the token for an action's output within a line. Actions that print the same expression share an `id`. */
  createValueToken(id: number): string {
    return `${this.prefix}value${id}x`;
  }

  /** Returns a token for zero or more lines: as a key, more keys; as a list item, more items; as a value, anything. */
  createBlockToken(id: number): string {
    return `${this.prefix}block${id}x`;
  }

  /** Returns the offset of the first token in `text`, or -1. */
  findFirstOffset(text: string): number {
    return text.search(this.#tokenPattern);
  }

  occursIn(text: string): boolean {
    return this.findFirstOffset(text) >= 0;
  }

  hasBlockToken(text: string): boolean {
    return text.includes(`${this.prefix}block`);
  }

  /** Returns whether `line` has only value tokens, and optionally a comment. */
  isTokenLine(line: string): boolean {
    return this.#linePattern.test(line);
  }

  /** Returns `text` with each token replaced. The default `replacement` is for display. */
  replaceAll(text: string, replacement = '{{…}}'): string {
    return text.replace(this.#tokenPattern, replacement);
  }
}
