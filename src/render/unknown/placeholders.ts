import { findUnknownFields, type UnknownField } from '../../core/unknown-fields.ts';

/** `{{ … }}`, `{% … %}`, `${…}`, `$(NAME)`, `$NAME`, `$name` and `<name>`. Only the start of the first three is needed. */
const BUILT_IN_PATTERN =
  /\{\{|\{%|\$\{|\$\(\w{1,80}\)|\$[A-Z_][A-Z\d_]{1,80}|(?<!\w)\$[a-z]\w|<[A-Za-z_][^<>\n]{0,80}>/;
/** An upper-case part of a name, between `-` or `.`: `CLUSTERID`, `SITE_NAME`, `AZ1`. */
const UPPER_CASE_TOKEN = /(?<![^-.])[A-Z][A-Z\d_]{1,80}(?![^-.])/g;
const NAME_KEY = /name(?:space)?s?$|^clusterSets?$/i;
/** The maximum number of characters inspected on each side of a violation in a long line. */
const MAX_CONTEXT_LENGTH = 200;

/** Detects placeholders: text that is substituted before an object is applied, so that its value is unknown. */
export class Placeholders {
  readonly #pattern: RegExp;
  readonly #prefixes: readonly string[];

  constructor(tokens: readonly string[] = []) {
    const escaped = tokens.map((token) => RegExp.escape(token));
    this.#pattern = new RegExp([BUILT_IN_PATTERN.source, ...escaped].join('|'));
    this.#prefixes = ['{{', '{%', '$', '<', ...tokens];
  }

  /** A faster `hasPlaceholder` for a whole document. */
  mayHavePlaceholder(text: string): boolean {
    return this.#prefixes.some((prefix) => text.includes(prefix)) && this.hasPlaceholder(text);
  }

  readonly hasPlaceholder = (text: unknown): boolean => typeof text === 'string' && this.#pattern.test(text);

  /** Like `hasPlaceholder`, but `{{` and `$name` belong to the policy's templates. */
  readonly hasPolicyPlaceholder = (text: string): boolean => !text.includes('{{') && this.hasPlaceholder(text);

  /** Returns whether the line at `offset` of the policy template `text` has a placeholder of another tool. */
  hasPlaceholderInTemplateLine(text: string, offset: number): boolean {
    const before = text.slice(Math.max(offset - MAX_CONTEXT_LENGTH, 0), offset);
    const after = text.slice(offset, offset + MAX_CONTEXT_LENGTH);
    const line = before.slice(before.lastIndexOf('\n') + 1) + after.replace(/\n.*/s, '');
    return this.hasPlaceholder(line.replace(/\{\{|\$(?=[a-z])/g, ''));
  }

  /** Returns every field of `root` whose key or scalar value contains a placeholder. */
  findFields(root: unknown): UnknownField[] {
    return findUnknownFields(root, 'placeholder', this.hasPlaceholder);
  }
}

/**
 * Returns whether `value`, in a field named `key`, is a name such as `CLUSTERID-storage-a`. It is either a placeholder
 * that a script replaces or an invalid name, and the file does not show which.
 */
export function isPossiblePlaceholderName(value: unknown, key: string): boolean {
  if (typeof value !== 'string' || !NAME_KEY.test(key)) return false;
  const substituted = value.replace(UPPER_CASE_TOKEN, 'x');
  return substituted !== value && /^[a-z\d.-]+$/.test(substituted);
}
