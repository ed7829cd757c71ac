import { expect, test } from 'vitest';
import { mayContainSecret } from '../../../src/core/secrets.ts';

test.each([
  'Password: a',
  'apikey: a',
  'private_key: a',
  'userData: a',
  '"kubeconfigText" = a',
  'secretRef:',
  '"secretRef" :',
  'id: sha256~abcdefghijklmnopqrst',
  'url: https://ann@host',
  'url: https://host?sig=a',
  `data: ${'a'.repeat(48)}`,
  '- '.repeat(150) + 'a',
])('detects a possible secret in %s', (line) => expect(mayContainSecret(line)).toBe(true));

test.each(['region: eu', 'userDataSecret:', 'key: infra', 'note: @ noon', `id: ${'a'.repeat(47)}`, '- '.repeat(150)])(
  'detects no secret in %s',
  (line) => expect(mayContainSecret(line)).toBe(false),
);
