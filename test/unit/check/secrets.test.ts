import { expect, test } from 'vitest';
import { runCli } from '../../support/cli.ts';
import { createInvalidMachineSet, createFixtureDirectory, toYaml } from './support.ts';

const SECRET_VALUE = 'hunter2';
const HEAD = 'apiVersion: v1\nkind: Secret\n';
const secret = { apiVersion: 'v1', kind: 'Secret', stringData: { a: SECRET_VALUE }, metadata: {} };
const createFederatedObject = (kind: string, spec: object) => ({
  apiVersion: 'types.kubefed.io/v1beta1',
  kind,
  metadata: { name: 'a', namespace: 'shop' },
  spec,
});
const getCheckOutput = async (files: Record<string, unknown>, format = 'text') => {
  const { stdout, stderr } = await runCli(['check', '-o', format, '.'], { cwd: createFixtureDirectory(files) });
  return stdout + stderr;
};

const FILES = {
  'template.yaml': createFederatedObject('FederatedSecret', {
    template: { stringData: { a: SECRET_VALUE } },
    placment: SECRET_VALUE,
  }),
  'override.yaml': createFederatedObject('FederatedSecret', {
    overrides: [{ clusterName: 'east', clusterOverrides: [{ value: SECRET_VALUE, path: 'x', op: 'set' }] }],
  }),
  'env.yaml': createFederatedObject('FederatedDeployment', {
    overrides: [
      { clusterName: 'east', clusterOverrides: [{ value: SECRET_VALUE, path: 'spec/env/0/value', op: 'set' }] },
    ],
  }),
  'work.yaml': {
    apiVersion: 'work.open-cluster-management.io/v1',
    kind: 'ManifestWork',
    metadata: { name: 'a', namespace: 'east' },
    spec: { workload: { manifests: [secret] } },
  },
  'url.yaml': {
    apiVersion: 'core.kubefed.io/v1beta1',
    kind: 'KubeFedCluster',
    metadata: { name: 'a', namespace: 'kube-federation-system' },
    spec: { proxyURL: `ftp://admin:${SECRET_VALUE}@proxy`, apiEndpoint: 7, secretRef: SECRET_VALUE },
  },
  'token.yaml': {
    apiVersion: 'core.kubefed.io/v1beta1',
    kind: 'KubeFedCluster',
    metadata: { name: 'b', namespace: 'kube-federation-system' },
    spec: { apiEndpoint: 'https://east', secretRef: { name: `X_${SECRET_VALUE}` } },
  },
  'oauth.yaml': createFederatedObject('FederatedConfigMap', { placment: `sha256~${SECRET_VALUE.repeat(6)}` }),
  'pasted.yaml': toYaml(createInvalidMachineSet()).replace(
    'instanceType:',
    `userDataSecret: ${SECRET_VALUE}\n          instanceTipe:`,
  ),
  'list.json': JSON.stringify({ kind: 'List', items: [secret, createInvalidMachineSet()] }),
  'stream.json': JSON.stringify(secret) + JSON.stringify({ apiVersion: 'machine.openshift.io/v2', kind: 'Machine' }),
  'alias.yaml': `${HEAD}stringData:\n  a: *${SECRET_VALUE}\n`,
  'tag.yaml': `${HEAD}a: !${SECRET_VALUE}!x b\n---\n${HEAD}a: !${SECRET_VALUE}^ b\n`,
  'broken.yaml': `${HEAD}a: ${SECRET_VALUE}\n  b: ${SECRET_VALUE}\n`,
  'twice.yaml': `${HEAD}stringData:\n  a: ${SECRET_VALUE}\n  a: ${SECRET_VALUE}\n`,
  'chart.yaml': `{{- if .a }}\n${toYaml(createFederatedObject('FederatedSecret', { template: { stringData: { a: SECRET_VALUE } }, placment: SECRET_VALUE }))}{{- end }}\n`,
};

test.each(['text', 'json', 'sarif', 'junit', 'github'])(
  '-o %s names every file, and shows no secret',
  async (format) => {
    const output = await getCheckOutput(FILES, format);
    for (const file of Object.keys(FILES)) expect(output).toContain(file);
    expect(output).not.toContain(SECRET_VALUE);
  },
);

test('other lines are shown, also next to a document that is a Secret', async () => {
  const output = await getCheckOutput({ 'a.yaml': toYaml(secret, createInvalidMachineSet(), secret) });
  expect(output).toMatch(/\| +- name: drain\n.*owner: storage\n.*- name: drain\n +\| +\^{5}\n/);
});
