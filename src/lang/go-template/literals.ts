/** Go's rules for numbers, strings and character constants. */

const DIGITS = String.raw`\d[\d_]*`;
const HEX_DIGITS = String.raw`[\da-f][\da-f_]*`;
const INTEGER = /^(?:0x[\da-f_]+|0b[01_]+|0o[0-7_]+|0[0-7_]*|[1-9][\d_]*)$/;
const DECIMAL_FLOAT = new RegExp(String.raw`^(?:${DIGITS}(?:\.(?:${DIGITS})?)?|\.${DIGITS})(?:e[+-]?${DIGITS})?$`);
const HEX_FLOAT = new RegExp(String.raw`^0x_?(?=\.?[\da-f])(${HEX_DIGITS})?(?:\.(${HEX_DIGITS})?)?p([+-]?${DIGITS})$`);

const ESCAPE = /(?:\\x[\da-fA-F]{2}|\\[0-3][0-7]{2}){1,4096}|\\u[\da-fA-F]{4}|\\U[\da-fA-F]{8}|\\[^]?/g;
const ONE_CHARACTER = /^(?:[^\\]|\\(?:x..|[0-3]..|u.{4}|U.{8}|.))$/su;
const CONTROL_CHARACTERS: Readonly<Record<string, string>> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};

/** Returns whether `text` is a valid Go number. `imaginary` is the imaginary part of a complex one, such as `+2i`. */
export function isNumberLiteral(text: string, imaginary = ''): boolean {
  if (imaginary !== '') return imaginary.endsWith('i') && isFloat(text) && isNumberLiteral(imaginary);
  if (text.endsWith('i')) return isFloat(text.slice(0, -1));
  return isInteger(text) || (/[.ep]/i.test(text) && isFloat(text));
}

/** Returns `text` in lowercase without its sign, or an empty string if an underscore is not followed by a digit. */
function normalizeMagnitude(text: string): string {
  const magnitude = text.toLowerCase().replace(/^[+-]/, '');
  return (magnitude.startsWith('0x') ? /_(?![\da-f])/ : /_(?!\d)/).test(magnitude) ? '' : magnitude;
}

function isInteger(text: string): boolean {
  const magnitude = normalizeMagnitude(text);
  if (!INTEGER.test(magnitude)) return false;
  const digits = magnitude.replaceAll('_', '').replace(/^0(?=\d)/, '0o');
  // Only a number with no sign may use all 64 bits.
  const maxValue = text.startsWith('-') ? 2n ** 63n : 2n ** (text.startsWith('+') ? 63n : 64n) - 1n;
  return Number.isFinite(Number(digits)) && BigInt(digits) <= maxValue;
}

function isFloat(text: string): boolean {
  const magnitude = normalizeMagnitude(text);
  if (DECIMAL_FLOAT.test(magnitude)) return Number.isFinite(Number(magnitude.replaceAll('_', '')));
  const parts: (string | undefined)[] | null = HEX_FLOAT.exec(magnitude);
  if (!parts) return false;
  const [, integerPart = '', fraction = '', exponent = ''] = parts.map((part) => part?.replaceAll('_', ''));
  const digits = (integerPart + fraction).replace(/^0+/, '');
  const leading = digits.slice(0, 16);
  const scale = Number(exponent) + 4 * (digits.length - leading.length - fraction.length);
  return digits === '' || Number.isFinite(Number(`0x${leading}`) * 2 ** scale);
}

/** Returns the value of `literal`, in any of the three quote styles, or undefined if Go would reject it. */
export function unquoteLiteral(literal: string): string | undefined {
  const [quoteCharacter, inner] = [literal.charAt(0), literal.slice(1, -1)];
  if (quoteCharacter === '`') return inner.replaceAll('\r', '');
  if (quoteCharacter === "'" && !ONE_CHARACTER.test(inner)) return undefined;
  if (!inner.includes('\\')) return inner;
  let value = '';
  let copiedOffset = 0;
  for (const { 0: escape, index } of inner.matchAll(ESCAPE)) {
    const decoded = decodeEscape(escape, quoteCharacter);
    if (decoded === undefined) return undefined;
    value += inner.slice(copiedOffset, index) + decoded;
    copiedOffset = index + escape.length;
  }
  return value + inner.slice(copiedOffset);
}

function decodeEscape(escape: string, quoteCharacter: string): string | undefined {
  const letter = escape.charAt(1);
  if (escape.length <= 2) return letter === quoteCharacter || letter === '\\' ? letter : CONTROL_CHARACTERS[letter];
  if (letter === 'u' || letter === 'U') {
    const code = parseInt(escape.slice(2), 16);
    return code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? undefined : String.fromCodePoint(code);
  }
  // Hexadecimal and octal escapes are bytes, several of which may encode one UTF-8 character.
  const bytes = escape.split('\\').slice(1);
  return Buffer.from(bytes.map((byte) => Number(byte.startsWith('x') ? `0${byte}` : `0o${byte}`))).toString();
}
