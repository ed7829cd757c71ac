import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { loadKubeconfig } from '../../../src/cluster/kubeconfig.ts';
import { loadPodConfig } from '../../../src/cluster/pod-config.ts';
import { resolveProxyUrl } from '../../../src/cluster/proxy.ts';
import { createTempDirectory } from '../../support/processes.ts';

const kubeconfig = join(createTempDirectory(), 'config');

function loadKubeconfigText(text: string) {
  writeFileSync(kubeconfig, text);
  return loadKubeconfig({ kubeconfig });
}

const formatKubeconfig = ({ cluster = {}, user = {}, context = {}, top = {} }) =>
  JSON.stringify({
    clusters: [{ name: 'c', cluster: { server: 'https://127.0.0.1:1', ...cluster } }],
    users: [
      { name: 'u', user },
      { name: 'unused', user: { typo: true } },
    ],
    contexts: [{ name: 'x', context: { cluster: 'c', user: 'u', ...context } }],
    'current-context': 'x',
    ...top,
  });

test.each([
  [formatKubeconfig({ user: { tokenfile: 'hunter2' } }), 'unknown field "tokenfile" (did you mean "tokenFile"?)'],
  [formatKubeconfig({ cluster: { proxy: 'hunter2' } }), 'cluster "c" of kubeconfig'],
  [formatKubeconfig({ context: { constructor: 1 } }), 'unknown field "constructor"'],
  [formatKubeconfig({ top: { currentContext: 'x' } }), 'unknown field "currentContext"'],
  [formatKubeconfig({ top: { contexts: [{ name: 'x', namespace: 'a' }] } }), 'unknown field "namespace"'],
  [formatKubeconfig({ top: { users: [{ name: 'u' }, { name: 'u' }] } }), 'two users named "u"'],
  [formatKubeconfig({ top: { kind: 'Secret' } }), 'its kind must be Config'],
  [formatKubeconfig({ context: { user: 'v' } }), 'has no user "v"'],
  [formatKubeconfig({ context: { cluster: '' } }), 'names no cluster'],
  [
    formatKubeconfig({ cluster: { 'insecure-skip-tls-verify': 'false' } }),
    'insecure-skip-tls-verify must be true or false',
  ],
  [formatKubeconfig({ cluster: { server: '127.0.0.1:6443' } }), 'starts with https:// or http://'],
  [
    formatKubeconfig({ cluster: { server: 'https://me:hunter2@127.0.0.1' } }),
    'server must have no user name, password',
  ],
  [formatKubeconfig({ cluster: { 'proxy-url': 'me:hunter2@127.0.0.1' } }), 'proxy-url of cluster "c"'],
  [formatKubeconfig({ user: { 'client-key-data': 'hunter2' } }), 'client-key-data must be PEM'],
  [`${formatKubeconfig({})}\n---\n${formatKubeconfig({})}`, 'several YAML documents'],
  ['users:\n- user: { token: *hunter2 }', 'line 2'],
  ['users:\n- user: { token: !hunter2 }', 'line 2'],
  ['hunter2', 'not a YAML mapping'],
  ['', 'has no current context'],
])('rejects %s with an error that names the cause and contains no credential', (text, expectedMessage) => {
  expect(() => loadKubeconfigText(text)).toThrow(expectedMessage);
  expect(() => loadKubeconfigText(text)).not.toThrow('hunter2');
});

test("reads the context's namespace, and treats null fields as absent", () => {
  const config = loadKubeconfigText(
    formatKubeconfig({ context: { namespace: 'team' }, user: { exec: null }, top: { preferences: {} } }),
  );
  expect(config).toMatchObject({ context: 'x', namespace: 'team' });
});

test('sends a password over https, and no credential over http', () => {
  const user = { username: 'me', password: 'hunter2' };
  expect(loadKubeconfigText(formatKubeconfig({ user })).getCredentials()).toMatchObject({
    authorization: `Basic ${btoa('me:hunter2')}`,
  });
  expect(
    loadKubeconfigText(formatKubeconfig({ user, cluster: { server: 'http://127.0.0.1:1' } })).getCredentials(),
  ).toEqual({});
});

test("uses an oidc provider's id-token until it expires", () => {
  const createToken = (exp: number) => `e30.${Buffer.from(JSON.stringify({ exp })).toString('base64url')}.c2ln`;
  const loadWithTokenExpiry = (exp: number) =>
    loadKubeconfigText(
      formatKubeconfig({ user: { 'auth-provider': { name: 'oidc', config: { 'id-token': createToken(exp) } } } }),
    );
  expect(loadWithTokenExpiry(2 ** 33).getCredentials()).toMatchObject({
    authorization: `Bearer ${createToken(2 ** 33)}`,
  });
  expect(loadWithTokenExpiry(1).getCredentials).toThrow('run a kubectl command in this context to refresh it');
});

test.each([
  ['api.example.com', '', true],
  ['api.example.com', 'EXAMPLE.com', false],
  ['example.com', 'example.com', false],
  ['example.com', '.example.com,*.example.com', true],
  ['api.example.com', '*.example.com', false],
  ['badexample.com', 'example.com', true],
  ['api.example.com', 'example.com:443', false],
  ['api.example.com:6443', 'example.com:443', true],
  ['172.30.0.1', '.svc,172.30.0.0/16', false],
  ['172.31.0.1', '172.30.0.0/16,172.31.0.0/99,0.1', true],
  ['[fd02::1]', 'fd02::/112', false],
  ['[fd02::1]:6443', '[fd02::1]:6443', false],
  ['api.example.com', '*', false],
  ['localhost', '', false],
  ['[::1]', '', false],
])('%s with NO_PROXY=%s is proxied: %s', (host, NO_PROXY, isProxied) => {
  expect(resolveProxyUrl({ server: `https://${host}` }, { HTTPS_PROXY: 'proxy:3128', NO_PROXY })?.href).toBe(
    isProxied ? 'http://proxy:3128/' : undefined,
  );
});

test("sends a pod's token over https regardless of the port", () => {
  vi.stubEnv('KUBERNETES_SERVICE_HOST', '127.0.0.1');
  vi.stubEnv('KUBERNETES_SERVICE_PORT', '8080');
  expect(loadPodConfig().endpoint.server).toBe('https://127.0.0.1:8080');
  vi.unstubAllEnvs();
});
