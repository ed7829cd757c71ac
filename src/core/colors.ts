import { styleText } from 'node:util';

const STYLES = ['bold', 'dim', 'red', 'green', 'yellow', 'cyan'] as const;

export type Colors = Readonly<Record<(typeof STYLES)[number], (text: string) => string>>;

/** Returns a function for each terminal style. If `isEnabled` is false, each returns its text unchanged. */
export function createColors(isEnabled: boolean): Colors {
  const entries = STYLES.map((style) => [
    style,
    (text: string) => (isEnabled ? styleText(style, text, { validateStream: false }) : text),
  ]);
  return Object.fromEntries(entries) as Colors;
}
