import { generate } from 'selfsigned';
import { describe, expect, it } from 'vitest';
import { issueIdentity } from '../../../src/tls/issue.ts';
import { decodeKeyring, encodeKeyring } from '../../../src/tls/keyring.ts';

const HOST = 'fleetgate.fleetgate.svc';
const createIdentity = (host = HOST) => issueIdentity([host], { ca: 2e9, leaf: 1e9 }, Date.now());
const [current, next, old, otherHostIdentity] = await Promise.all([
  createIdentity(),
  createIdentity(),
  createIdentity(),
  createIdentity('other.svc'),
]);
const rsa = await generate(undefined, { algorithm: 'sha256' });

/** The literal format of docs/certificates.md. A release that reads a different format breaks upgrades. */
const SECRET_VALUES = {
  'ca.crt': current.ca.pem,
  'ca.key': current.ca.key,
  'tls.crt': current.leaf.pem,
  'tls.key': current.leaf.key,
  'next-ca.crt': next.ca.pem,
  'next-ca.key': next.ca.key,
  'next-tls.crt': next.leaf.pem,
  'next-tls.key': next.leaf.key,
  'next-trusted-at': '2027-01-02T03:04:05.000Z',
  'old-ca.crt': old.ca.pem + otherHostIdentity.ca.pem,
  'old-ca-until': '2027-04-01T00:00:00.000Z',
};

const encodeSecretData = (values: Record<string, string>) =>
  Object.fromEntries(Object.entries(values).map(([key, text]) => [key, btoa(text)]));

describe('the Secret', () => {
  it('is read and written in the documented format', () => {
    const { keyring, decodeError } = decodeKeyring(encodeSecretData(SECRET_VALUES), HOST);
    expect(decodeError).toBeUndefined();
    expect(keyring).toMatchObject({
      current,
      next,
      nextTrustedAt: Date.UTC(2027, 0, 2, 3, 4, 5),
      old: [{ pem: old.ca.pem }, { pem: otherHostIdentity.ca.pem }],
      oldUntil: Date.UTC(2027, 3, 1),
    });
    expect(encodeKeyring(keyring, undefined)).toEqual(encodeSecretData(SECRET_VALUES));
  });

  it('decodes without an error when it has no data', () => {
    expect(decodeKeyring(undefined, HOST)).toEqual({ keyring: { old: [] } });
  });

  it('drops the keys of a finished rotation, and preserves unknown keys', () => {
    const data = encodeKeyring({ current: next, old: [] }, encodeSecretData({ ...SECRET_VALUES, later: 'x' }));
    expect(Object.keys(data).sort()).toEqual(['ca.crt', 'ca.key', 'later', 'tls.crt', 'tls.key']);
  });

  it.each([
    [{ 'tls.crt': 'junk' }, 'tls.crt contains no PEM certificate'],
    [{ 'ca.key': '' }, 'ca.key contains no PEM private key'],
    [{ 'next-tls.key': current.leaf.key }, 'next-tls.key is not the key of next-tls.crt'],
    [{ 'tls.crt': old.leaf.pem, 'tls.key': old.leaf.key }, 'tls.crt is not signed by ca.crt'],
    [{ 'ca.crt': rsa.cert, 'ca.key': rsa.private }, 'ca.key is not an EC key'],
    [{ 'old-ca.crt': old.ca.pem.slice(0, 200) }, 'old-ca.crt contains a truncated certificate'],
    [{ 'old-ca.crt': old.ca.pem.replace(/\n.{8}/, '\n') }, 'old-ca.crt contains a malformed certificate'],
  ])('is read as empty when corrupt (%#)', (change, decodeError) => {
    expect(decodeKeyring(encodeSecretData({ ...SECRET_VALUES, ...change }), HOST)).toEqual({
      keyring: { old: [] },
      decodeError,
    });
  });

  it('is read as empty when its leaf is for another Service', () => {
    expect(decodeKeyring(encodeSecretData(SECRET_VALUES), 'renamed.fleetgate.svc').decodeError).toMatch(
      /does not cover renamed/,
    );
  });
});
