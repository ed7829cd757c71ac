/** A location in a file. `line` and `column` are 1-based. */
export interface Location {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** The source lines up to and including `line`. Undefined if they may contain a secret. */
  readonly excerpt?: readonly string[];
  /** The number of characters from `column` that the violation spans. */
  readonly width?: number;
}
