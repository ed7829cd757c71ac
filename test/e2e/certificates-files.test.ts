import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { BINDING, SET } from '../../src/kinds/ocm.ts';
import { createExampleObject } from '../../src/packs/shared/examples.ts';
import {
  createClientCredentials,
  createKeyPairFiles,
  projectVolume,
  getServedCertificate,
} from '../support/certificates.ts';
import { ControlPlane } from '../support/control-plane.ts';
import { describeE2e } from '../support/e2e.ts';
import type { Fleetgate } from '../support/fleetgate.ts';
import { registerFleetgate } from '../support/gated-cluster.ts';
import { findFreePort, createTempDirectory, waitUntil } from '../support/processes.ts';
import { writeCluster } from '../support/traffic.ts';

const [apiServer, untrustedClient] = await Promise.all([createClientCredentials(), createClientCredentials()]);

/** Writes the API server's `--admission-control-config-file` as in docs/certificates.md, and returns its path. */
function writeAdmissionConfig(host: string) {
  const directory = createTempDirectory();
  const [kubeConfigFile, file] = [join(directory, 'kubeconfig'), join(directory, 'admission.yaml')];
  const user = { 'client-certificate-data': btoa(apiServer.cert), 'client-key-data': btoa(apiServer.key) };
  writeFileSync(kubeConfigFile, JSON.stringify({ apiVersion: 'v1', kind: 'Config', users: [{ name: host, user }] }));
  const apiVersion = 'apiserver.config.k8s.io/v1';
  const configuration = { apiVersion, kind: 'WebhookAdmissionConfiguration', kubeConfigFile };
  const plugins = ['ValidatingAdmissionWebhook', 'MutatingAdmissionWebhook'].map((name) => ({ name, configuration }));
  writeFileSync(file, dump({ apiVersion, kind: 'AdmissionConfiguration', plugins }));
  return file;
}

describeE2e('mounted certificates and --client-ca', () => {
  const [certDir, clientCaDir] = [createTempDirectory(), createTempDirectory()];
  let plane: ControlPlane;
  let fleetgate: Fleetgate;

  beforeAll(async () => {
    const port = await findFreePort();
    const apiServerFlags = [`--admission-control-config-file=${writeAdmissionConfig(`127.0.0.1:${port}`)}`];
    plane = await ControlPlane.start({ crds: ['ocm'], apiServerFlags });
    projectVolume(certDir, await createKeyPairFiles());
    projectVolume(clientCaDir, { 'ca.crt': apiServer.ca });
    fleetgate = await registerFleetgate(plane, ['--client-ca', join(clientCaDir, 'ca.crt')], { port, certDir });
  });
  afterAll(async () => {
    await fleetgate?.kill();
    await plane?.stop();
  });

  /** Returns whether the handshake succeeds, in which case the empty body causes status 400. */
  const isClientAccepted = ({ cert, key }: { cert?: string; key?: string }) =>
    fleetgate.post('/validate', {}, { cert, key }).then(
      ({ status }) => status === 400,
      () => false,
    );

  async function expectOnlyTheApiServer() {
    expect([await writeCluster(plane, true), await writeCluster(plane, false)]).toEqual(['allowed', 'denied']);
    expect([
      await isClientAccepted(apiServer),
      await isClientAccepted(untrustedClient),
      await isClientAccepted({}),
    ]).toEqual([true, false, false]);
  }

  it('suggests the name of another object in a response', async () => {
    const input = JSON.stringify(
      createExampleObject(BINDING, { name: 'europa', namespace: 'default' }, { clusterSet: 'europa' }),
    );
    await plane.apply(createExampleObject(SET, { name: 'europe' }, {}));
    await waitUntil('a suggestion', async () => {
      const { stderr } = await plane.kubectl(['create', '--dry-run=server', '-f', '-'], { input });
      return stderr.includes('did you mean "europe"');
    });
  });

  it('accepts only clients with the API server certificate', expectOnlyTheApiServer);

  it('accepts only the API server after the certificate and its CA are swapped', async () => {
    const files = await createKeyPairFiles();
    projectVolume(certDir, files);
    await waitUntil('the new leaf', async () => (await getServedCertificate(fleetgate.port)) === files['tls.crt']);
    // The API server opens new connections for a changed caBundle.
    await waitUntil('the new caBundle', async () => {
      const stored = await plane.kubectlOk(['get', 'validatingwebhookconfiguration', 'fleetgate-local', '-o=json']);
      return stored.includes(btoa(files['ca.crt'])) && (await writeCluster(plane, false)) === 'denied';
    });
    await expectOnlyTheApiServer();
  });

  it('keeps the last valid client CA, and reloads a new one', async () => {
    projectVolume(clientCaDir, { 'ca.crt': '' });
    await waitUntil('a warning', () => fleetgate.program.stdout.includes('keeping the last good client CA'));
    await expectOnlyTheApiServer();
    projectVolume(clientCaDir, { 'ca.crt': untrustedClient.ca });
    await waitUntil('the new client CA', () => isClientAccepted(untrustedClient), 20_000);
    expect([await isClientAccepted(apiServer), await isClientAccepted({})]).toEqual([false, false]);
  });
});
