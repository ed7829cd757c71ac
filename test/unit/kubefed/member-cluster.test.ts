import { describe, expect, test } from 'vitest';
import { toCacheItem } from '../../../src/core/cluster.ts';
import { listRequiredResources } from '../../../src/core/pack.ts';
import { createExampleKubeFedCluster, createExampleSecret } from '../../../src/packs/kubefed/examples.ts';
import { kubefedPack } from '../../../src/packs/kubefed/index.ts';
import { markDeleting, mergeMetadata, runPack } from './fixtures.ts';

const secret = createExampleSecret();
const createScenario = (spec: Record<string, unknown>) => ({
  object: createExampleKubeFedCluster(spec),
  state: [secret],
});

describe('apiEndpoint', () => {
  test.each([
    'api.example.com',
    'api.example.com:6443',
    'api.example.com:6443/',
    'HTTPS://API.example.com:65535',
    'http://10.0.0.1:8080',
    'https://api_east:',
    'https://[fe80::1%25eth0]:6443',
    '[::1]',
    'https://user@rancher.example.com/k8s/clusters/c-1',
  ])('%j is admitted', async (apiEndpoint) => {
    expect((await runPack(createScenario({ apiEndpoint }))).summaries).toEqual([]);
  });

  test.each([
    'tcp://api.example.com',
    'https://',
    'https://:6443',
    'https:/api.example.com',
    'https//api.example.com',
    'api.example.com/k8s',
    'api.example.com:0',
    'api.example.com:65536',
    'https://api.example.com:https',
    'https://api.example.com:1e3',
    'https://api example.com',
    ' https://api.example.com',
    'https://api.example.com/\n',
    'https://api.example.com/%zz',
    'https://[::1',
  ])('%j is denied', async (apiEndpoint) => {
    expect((await runPack(createScenario({ apiEndpoint }))).summaries).toEqual(['deny cluster-urls spec.apiEndpoint']);
  });
});

test.each([
  [{ proxyURL: '' }, []],
  [{ proxyURL: 'socks5://proxy:1080' }, []],
  [{ proxyURL: 'proxy.example.com:3128' }, ['deny cluster-urls spec.proxyURL']],
  [{ apiEndpoint: '' }, ['deny cluster-shape spec.apiEndpoint']],
  [{ secretRef: undefined }, ['deny cluster-shape spec.secretRef']],
  [{ secretRef: { name: '' } }, ['deny cluster-shape spec.secretRef.name']],
  [{ caBundle: 'ZXhhbXBs\nZQ==\n' }, []],
  [{ caBundle: 'ZXhhbXBsZQ' }, ['deny cluster-tls spec.caBundle']],
  [{ disabledTLSValidations: ['*'] }, ['warn cluster-exposure spec.disabledTLSValidations[0]']],
  [{ proxyURL: 'http://me:hunter2@proxy:3128' }, ['warn cluster-exposure spec.proxyURL']],
  [{ apiEndpoint: 'https://me:hunter2@api:6443' }, ['warn cluster-exposure spec.apiEndpoint']],
  [{ disabledTLSValidations: ['SubjectName', 'ValidityPeriod'] }, []],
  [{ disabledTLSValidations: ['SubjectName', '*'] }, ['deny cluster-tls spec.disabledTLSValidations[1]']],
  [{ disabledTLSValidations: ['All'] }, ['deny cluster-shape spec.disabledTLSValidations[0]']],
])('%j', async (spec, expected) => {
  expect((await runPack(createScenario(spec))).summaries).toEqual(expected);
});

test.each([
  { proxyURL: 'ftp://user:hunter2@proxy' },
  { proxyURL: 'user:hunter2@proxy:3128' },
  { proxyURL: 'http://user:hunter2/#@?@proxy' },
  { apiEndpoint: 'https://api:0/?token=hunter2' },
  { caBundle: '-----BEGIN PRIVATE KEY-----\nhunter2' },
])('omits the credential in %j from messages', async (spec) => {
  const text = (await runPack(createScenario(spec))).messages;
  expect(text).toContain('Invalid value');
  expect(text).not.toContain('hunter2');
});

test.each([
  'eyJhbGciOiJSUzI1NiIsImtpZCI6Imh1bnRlcjIifQ.eyJzdWIiOiJ4In0.c2ln',
  'sha256~Zm9vYmFyZm9vYmFyZm9vYmFyZm9vYmFyZm9vYmFyZm9v',
  '07401b.f395accd246ae52d',
  '9f86d081884c7d659a2feaa0c55ad015',
  'Hunter2!',
])('omits the token %s from messages when it is pasted as the Secret name', async (name) => {
  const text = (await runPack(createScenario({ secretRef: { name } }))).messages;
  expect(text).toContain('Secret');
  expect(text).not.toContain(name.slice(0, 8));
});

describe('the referenced Secret', () => {
  const object = createExampleKubeFedCluster();
  const createStateWithSecret = (fields: object) => [{ ...secret, stringData: undefined, ...fields }];

  test.each([
    [[], '"east-token": there is no Secret'],
    [[mergeMetadata(secret, { namespace: 'shop' })], '"east-token": there is no Secret'],
    [createStateWithSecret({ data: { token: '' } }), 'nothing under the key "token"'],
    [createStateWithSecret({ data: { Token: 'eA==' } }), 'rename its key "Token"'],
  ])('causes a warning in case %#', async (state, text) => {
    expect((await runPack({ object, state })).summaries).toEqual(['warn cluster-secret spec.secretRef.name']);
    expect((await runPack({ object, state })).messages).toContain(text);
  });

  test('may be a service account token Secret without data', async () => {
    expect(
      (await runPack({ object, state: createStateWithSecret({ type: 'kubernetes.io/service-account-token' }) }))
        .summaries,
    ).toEqual([]);
  });

  test('is a leftover only if it is not being deleted and no other cluster uses it', async () => {
    const validateDeletion = async (...state: any[]) =>
      (await runPack({ oldObject: object, state: [object, ...state] })).summaries;
    expect(await validateDeletion(secret)).toEqual(['warn leftover-secret spec.secretRef.name']);
    expect(await validateDeletion(markDeleting(secret))).toEqual([]);
    expect(await validateDeletion(secret, mergeMetadata(object, { name: 'west' }))).toEqual([]);
  });

  test('is read only in the configured namespace, and none of its values is retained', () => {
    const [secrets, ...others] = listRequiredResources([kubefedPack.create({ namespace: 'fed' })]).filter(
      ({ kind }) => kind === 'Secret',
    );
    expect([secrets!.onlyIn, others]).toEqual(['fed', []]);
    expect(toCacheItem(secrets!, { ...secret, data: { 'ca.crt': 'eA==' } })).toEqual({
      name: 'east-token',
      namespace: 'kube-federation-system',
      deleting: false,
      keys: ['ca.crt', 'token'],
      hasToken: true,
    });
  });
});
