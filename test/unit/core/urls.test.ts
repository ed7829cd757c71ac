import { expect, test } from 'vitest';
import { getEndpointError, hasPassword, getUrlError, redactUrlCredentials } from '../../../src/core/url.ts';

const SCHEMES = ['https', 'socks5'];

test.each([
  'https://hub.example',
  'HTTPS://hub.example:1/a%20b?c#d',
  'socks5://user:p@ss@hub.example:65535',
  'https://user name@h',
  'https://hub.example:',
  'https://[2001:db8::1]',
  'https://[2001:db8::1]:6443',
])('Go can dial %s', (url) => expect(getUrlError(url, SCHEMES)).toBeUndefined());

test.each([
  ['hub.example', 'start the URL with https:// or socks5://'],
  ['http://hub.example', 'start the URL'],
  [' https://hub.example', 'start the URL'],
  ['https://hub.example/\n', 'line breaks'],
  ['https://hub.example/100%', '%25'],
  ['https://hub.example/%2', '%25'],
  ['https://', 'host name'],
  ['https://:6443', 'host name'],
  ['https://user@', 'host name'],
  ['https://hub example', 'host name'],
  ['https://[2001:db8::1', 'host name'],
  ['https://hub.example:0', 'port'],
  ['https://hub.example:65536', 'port'],
  ['https://hub.example:1e3', 'port'],
  ['https://hub.example:+443', 'port'],
])('Go cannot dial %j', (url, remediation) => expect(getUrlError(url, SCHEMES)).toContain(remediation));

test.each(['hub.example', 'hub.example:6443', 'hub.example:6443/', 'http://hub.example', 'https://hub.example/k8s'])(
  'client-go accepts %s as an API server endpoint',
  (endpoint) => expect(getEndpointError(endpoint)).toBeUndefined(),
);

test.each([
  ['hub.example/k8s', 'only a host and port'],
  ['ftp://hub.example', 'https:// or http://'],
  ['hub.example:port', 'use a port'],
])('client-go rejects %s as an API server endpoint', (endpoint, remediation) =>
  expect(getEndpointError(endpoint)).toContain(remediation),
);

test.each([
  ['https://proxy.example/a', 'https://proxy.example/a'],
  ['socks5://user:p@s/s\n@proxy.example', 'socks5://***@proxy.example'],
  ['user:secret@proxy.example', '***@proxy.example'],
  ['https://proxy.example/?token=secret', 'https://proxy.example/?***'],
])('redacts %j to %s', (url, expected) => expect(redactUrlCredentials(url)).toBe(expected));

test.each([
  ['http://user:s@proxy.example', true],
  ['user:secret@proxy.example', true],
  ['http://user@proxy.example:3128', false],
  ['http://user:@proxy.example', false],
  ['http://proxy.example:3128', false],
  ['http://proxy.example:3128/a@b', false],
])('%s has a password: %s', (url, expected) => expect(hasPassword(url)).toBe(expected));
