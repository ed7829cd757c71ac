// The string formats that the API server validates in a custom resource, matching kube-openapi's strfmt.
import { isIPv6 } from 'node:net';
import { DURATION_REMEDIATION, parseDuration } from '../../core/duration.ts';
import { isBase64 } from '../../core/text.ts';

export interface StringFormat {
  /** Returns whether `text` is valid, or undefined if only Go's parser could decide. */
  readonly test: (text: string) => boolean | undefined;
  readonly remediation: string;
}

const DURATION_UNIT = /\d\s*(?:(?:ns|us|µs|ms|s|m|h|hr|d|w|wk)(?![a-zµ])|nano|micro|milli|sec|min|hour|day|week)/i;
const TIME = /^(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:.\d+)?(?:z|[-+]\d\d:\d\d)$/;
const MAC =
  /^(?:[\da-f]{2}([-:])(?:[\da-f]{2}\1){4}(?:(?:[\da-f]{2}\1){2}|(?:[\da-f]{2}\1){14})?[\da-f]{2}|(?:[\da-f]{4}\.){2}(?:[\da-f]{4}\.|(?:[\da-f]{4}\.){7})?[\da-f]{4})$/i;

export function isDate(text: string): boolean {
  const time = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) : NaN;
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(text);
}

function isDateTime(text: string): boolean {
  const [date = '', time = ''] = text.toLowerCase().split('t', 2);
  return isDate(date) && TIME.test(time);
}

/** Kubernetes still allows the leading zeros that Go no longer does. */
function isLenientIPv4(text: string): boolean {
  const parts = text.split('.', 5);
  return parts.length === 4 && parts.every((part) => /^\d+$/.test(part) && Number(part) <= 255);
}

function isStrictIPv6(text: string): boolean {
  return !text.includes('%') && isIPv6(text);
}

function isLenientIPv6(text: string): boolean {
  return isStrictIPv6(text.replace(/(?<![\da-f])0+(?=[\da-f])/gi, ''));
}

function isCidr(text: string): boolean {
  const [, address = '', bits] = /^([^/]*)\/(\d+)$/.exec(text) ?? [];
  return isLenientIPv4(address) ? Number(bits) <= 32 : isLenientIPv6(address) && Number(bits) <= 128;
}

function isRequestUri(text: string): boolean | undefined {
  if (text === '*') return true;
  if (/(?![\x80-\x9f])\p{Cc}/u.test(text)) return false;
  const [, scheme, rest = ''] = /^([a-z][a-z\d+.-]*:)?([^?]*)/i.exec(text) ?? [];
  if (!rest.startsWith('/')) return scheme !== undefined;
  const [, authority = '', path = rest] = (scheme && /^\/\/([^/]*)(.*)$/s.exec(rest)) || [];
  if (/%(?![\da-f]{2})/i.test(path) || authority.includes(' ')) return false;
  return /^(?:[\w.:~-]*@)?[\w.~-]*(?::\d*)?$/.test(authority) || undefined;
}

function isHostname(text: string): boolean | undefined {
  if (text.length > 255 || /^$|^[-.]|[\s!"#%&'()*,/:;?@[\\\]_{}]|\.\.|\.$/.test(text)) return false;
  return /^(?:[a-z\d]{1,63}|(?:[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?\.)+[a-z]{2,63})$/i.test(text) || undefined;
}

function isEmail(text: string): boolean | undefined {
  return text.includes('@') && (/^[\w+-]+(?:\.[\w+-]+)*@[\w-]+(?:\.[\w-]+)*$/.test(text) || undefined);
}

function createPatternFormat(pattern: RegExp, description: string): StringFormat {
  return { test: (text) => pattern.test(text), remediation: `use ${description}` };
}

function createUuidFormat(version = '[\\da-f]', variant = '[\\da-f]'): StringFormat {
  const pattern = `^[\\da-f]{8}-?[\\da-f]{4}-?${version}[\\da-f]{3}-?${variant}[\\da-f]{3}-?[\\da-f]{12}$`;
  return createPatternFormat(
    new RegExp(pattern, 'i'),
    version.length === 1 ? `a UUID of version ${version}` : 'a UUID',
  );
}

const NOT_IMPLEMENTED: StringFormat = { test: () => undefined, remediation: '' };

/** Keyed by format name without hyphens. The API server ignores any other format. */
const FORMATS = new Map<string, StringFormat>(
  Object.entries({
    bsonobjectid: createPatternFormat(/^[\da-f]{24}$/i, '24 hexadecimal digits'),
    byte: { test: (text) => text !== '' && isBase64(text), remediation: 'encode it in base64' },
    cidr: { test: isCidr, remediation: 'use a CIDR, such as "10.0.0.0/16"' },
    creditcard: NOT_IMPLEMENTED,
    date: { test: isDate, remediation: 'use a date, such as "2026-01-31"' },
    datetime: { test: isDateTime, remediation: 'use a date and a time, such as "2026-01-31T10:00:00Z"' },
    duration: {
      test: (text) => parseDuration(text) !== undefined || DURATION_UNIT.test(text),
      remediation: DURATION_REMEDIATION,
    },
    email: { test: isEmail, remediation: 'use an email address' },
    hexcolor: createPatternFormat(/^#?(?:[\da-f]{3}){1,2}$/i, 'a color, such as "#ff8800"'),
    hostname: { test: isHostname, remediation: 'use a host name' },
    ipv4: {
      test: (text) => isLenientIPv4(text) || (text.includes('.') && isLenientIPv6(text)),
      remediation: 'use an IPv4 address',
    },
    ipv6: { test: isStrictIPv6, remediation: 'use an IPv6 address' },
    isbn: NOT_IMPLEMENTED,
    isbn10: NOT_IMPLEMENTED,
    isbn13: NOT_IMPLEMENTED,
    // Newer Go releases also accept an address with no separators.
    mac: {
      test: (text) => (/^[\da-f]{12,40}$/i.test(text) ? undefined : MAC.test(text)),
      remediation: 'use a MAC address',
    },
    password: { test: () => true, remediation: '' },
    rgbcolor: NOT_IMPLEMENTED,
    ssn: NOT_IMPLEMENTED,
    uri: { test: isRequestUri, remediation: 'use an absolute URL or path, such as "https://example.com/a"' },
    uuid: createUuidFormat(),
    uuid3: createUuidFormat('3'),
    uuid4: createUuidFormat('4', '[89ab]'),
    uuid5: createUuidFormat('5', '[89ab]'),
  } satisfies Record<string, StringFormat>),
);

export function findStringFormat(name: string): StringFormat | undefined {
  return name === '' ? undefined : FORMATS.get(name.replaceAll('-', ''));
}
