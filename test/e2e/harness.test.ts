import { afterAll, beforeAll, expect, it } from 'vitest';
import { describeE2e, describeWithTools } from '../support/e2e.ts';
import { startGatedCluster, type GatedCluster } from '../support/gated-cluster.ts';

describeE2e('the test harness', () => {
  let cluster: GatedCluster;
  beforeAll(async () => {
    cluster = await startGatedCluster({ crds: ['machine-api', 'kubefed', 'ocm', 'reports'], namespaces: ['team'] });
  });
  afterAll(() => cluster?.stop());

  async function expectEditRetry(program: 'kubectl' | 'oc') {
    const { plane } = cluster;
    await plane.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: program }, data: { colour: 'red' } });
    const steps = [
      (text: string) => text.replace('colour: red', 'not valid: red'),
      (text: string) => text.replace('not valid: red', 'colour: blue'),
    ];
    const { status, buffers } = await plane.edit(['configmap', program], steps, { program });
    expect(status).toBe(0);
    expect(buffers.map((buffer) => buffer.includes('was not valid'))).toEqual([false, true]);
    expect(await plane.kubectlOk(['get', 'configmap', program, '-o=jsonpath={.data.colour}'])).toBe('blue');
  }

  it('scripts kubectl edit', () => expectEditRetry('kubectl'));
  describeWithTools(['oc'], 'oc', () => it('scripts oc edit', () => expectEditRetry('oc')));

  it('gives users and service accounts no permissions by default', async () => {
    const { plane } = cluster;
    await plane.kubectlOk(['create', 'serviceaccount', 'robot', '-n', 'team']);
    const getStderr = async (options: object) => (await plane.kubectl(['get', 'secrets'], options)).stderr;
    expect(await getStderr({ as: 'eve' })).toContain('User "eve" cannot list');
    expect(await getStderr({ kubeconfig: plane.createUserKubeconfig('alice') })).toContain('User "alice" cannot list');
    const kubeconfig = await plane.createServiceAccountKubeconfig('team', 'robot');
    expect(await getStderr({ kubeconfig })).toContain('team:robot" cannot list');
  });

  it('preserves data across a restart of the API server', async () => {
    const { plane } = cluster;
    await plane.killApiServer();
    await expect(plane.client.get('/version')).rejects.toThrow('cannot reach');
    await plane.startApiServer();
    expect(await plane.kubectlOk(['get', 'namespace', 'team', '-o=name'])).toBe('namespace/team\n');
  });
});
