import { CREDENTIAL } from './text.ts';

/** Replaces a value that must not be saved in a snapshot. */
export const WITHHELD = '(withheld)';

/** A longer line is minified JSON or encoded data, which may contain any value. */
const MAX_LINE_LENGTH = 300;
const SECRET_PATTERN = new RegExp(
  [
    /passw|passphrase|token|(?:api|access|private|account|secret)[-_ ]?key|authoriz|bearer|-----BEGIN/,
    // A scalar where a Secret reference is expected.
    /(?:secret|credential|userdata|kubeconfig|bundle)\w*["']?\s*[:=] *\S/,
    // Users paste the token itself as the name in this field.
    /secretRef["']?\s*:/,
    CREDENTIAL,
    // A password or a query string in a URL.
    /\S@|\?\S*=/,
    /[\w+/]{48}/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);

/** The name of a Secret's kind or of its `stringData`, however it is quoted or escaped, or a kind that a template prints. */
const SECRET_MANIFEST = /(?:(?<!\w)|\\[nt])(?:[A-Z]\w{0,60})?Secret\b|stringData|kind[\\"']{0,8}:[\s\\"']{0,16}\{\{/;

/** Whether YAML or JSON text may define a Secret. A variable or an alias can put its values on any line of the text. */
export function mayDefineSecret(text: string): boolean {
  return SECRET_MANIFEST.test(text);
}

/** Returns whether `line` of YAML may contain a secret. It prefers false positives to false negatives. */
export function mayContainSecret(line: string): boolean {
  return line.length > MAX_LINE_LENGTH || SECRET_PATTERN.test(line);
}
