import { formatList } from './text.ts';

// Parses a URL as Go does. The URL class normalizes text that Go rejects, and rejects hosts that Go accepts.
const URL_PARTS = /^(?:([a-z][a-z\d+.-]*):\/\/)?([^/?#]*)([^?#]*)/i;
const HOST = /^(?:\[[^\]\s]+\]|[^\s%[\\^`{|}]+)$/;
const INVALID_CHARACTER = /\p{Cc}|%(?![\da-f]{2})/iu;

/** Returns a remediation if a Go client cannot dial `url` with one of `schemes`, or undefined if it can. */
export function getUrlError(url: string, schemes: readonly string[]): string | undefined {
  const [, scheme = '', authority = ''] = URL_PARTS.exec(url) ?? [];
  if (!schemes.includes(scheme.toLowerCase())) {
    const prefixes = schemes.map((allowedScheme) => `${allowedScheme}://`);
    return `start the URL with ${formatList(prefixes, 'or')}`;
  }
  if (INVALID_CHARACTER.test(url)) return 'remove line breaks and control characters, and write a "%" as "%25"';

  const address = authority.slice(authority.lastIndexOf('@') + 1);
  const colonIndex = address.lastIndexOf(':');
  const [host, port] =
    colonIndex > address.lastIndexOf(']')
      ? [address.slice(0, colonIndex), address.slice(colonIndex + 1)]
      : [address, ''];
  if (!HOST.test(host)) return 'give a host name or an IP address, with no spaces';
  if (port !== '' && !(/^\d+$/.test(port) && Number(port) >= 1 && Number(port) <= 65535))
    return 'use a port from 1 to 65535';
  return undefined;
}

/** Like `getUrlError`, for an API server `endpoint`, which client-go also accepts as a bare host and port. */
export function getEndpointError(endpoint: string): string | undefined {
  const [, scheme, , path = ''] = URL_PARTS.exec(endpoint) ?? [];
  if (!scheme && path.length > 1) return 'give a URL that starts with https://, or only a host and port';
  return getUrlError(scheme ? endpoint : `https://${endpoint}`, ['https', 'http']);
}

/** Redacts the query of `url`, and everything before the last `@`, since a password may contain any character. */
export function redactUrlCredentials(url: string): string {
  return url.replace(/^([a-z\d]+:\/\/)?.*@/is, '$1***@').replace(/\?.*/s, '?***');
}

export function hasPassword(url: string): boolean {
  const [, , authority = ''] = URL_PARTS.exec(url) ?? [];
  return /:./s.test(authority.slice(0, Math.max(authority.lastIndexOf('@'), 0)));
}
