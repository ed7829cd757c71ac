import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { getServedCertificate } from '../../support/certificates.ts';
import { runFleetgate, startFleetgate } from '../../support/fleetgate.ts';
import { findFreePort, createTempDirectory } from '../../support/processes.ts';

async function startServer(...args: Parameters<typeof startFleetgate>) {
  const server = await startFleetgate(...args);
  onTestFinished(async () => void (await server.kill()));
  return server;
}

describe('serve', () => {
  it('shares one new pair between two servers that start concurrently, in certs/ by default', async () => {
    const cwd = createTempDirectory();
    const certDir = join(cwd, 'certs');
    const [first, second] = await Promise.all([startServer([], { cwd, certDir: null }), startServer([], { certDir })]);
    const leaf = readFileSync(join(certDir, 'tls.crt'), 'utf8');
    expect([await getServedCertificate(first.port), await getServedCertificate(second.port)]).toEqual([leaf, leaf]);
    // This verifies the leaf against ca.crt.
    expect((await second.post('/validate', {})).status).toBe(400);
  });

  it('manages certificates in a pod, unless --cert-dir is given', async () => {
    const cwd = createTempDirectory();
    const kubeconfig = join(createTempDirectory(), 'kubeconfig');
    const config = {
      clusters: [{ name: 'gone', cluster: { server: `https://127.0.0.1:${await findFreePort()}` } }],
      users: [{ name: 'gone', user: {} }],
      contexts: [{ name: 'gone', context: { cluster: 'gone', user: 'gone' } }],
      'current-context': 'gone',
    };
    writeFileSync(kubeconfig, JSON.stringify(config));
    const pod = { cwd, env: { KUBERNETES_SERVICE_HOST: '127.0.0.1' }, waitFor: '/healthz' } as const;

    const { program } = await startServer(['--kubeconfig', kubeconfig], { ...pod, certDir: null });
    await program.waitUntil('a warning', () => program.stdout.includes('cannot manage certificates: cannot reach'));
    expect(readdirSync(cwd)).toEqual([]);

    const mounted = await startServer(['--kubeconfig', kubeconfig, '--cert-secret=fleetgate-tls'], pod);
    expect(await getServedCertificate(mounted.port)).toBe(readFileSync(join(mounted.certDir, 'tls.crt'), 'utf8'));
  });

  it.each([
    ['--cert-secret=tls', '--cert-secret needs a cluster'],
    ['--cert-secret=Bad/Name', 'For a name, use at most 253'],
    ['--service=a.b', 'For a name, use at most 63'],
    ['--cert-lifetime=90d', 'Give 10s or more; use a number with a unit'],
    ['--ca-lifetime=9s', 'Give 10s or more'],
    ['--client-ca=none.crt', 'none.crt, the file of --client-ca, is missing'],
    ['--client-ca=file', 'file contains no PEM certificate'],
    ['--cert-dir=file', 'cannot read file/tls.crt: not a directory'],
  ])('rejects %s with a one-line error', async (flag, expectedMessage) => {
    const cwd = createTempDirectory();
    writeFileSync(join(cwd, 'file'), '');
    const { status, stderr } = await runFleetgate(['serve', '--port=0', '--ops-port=0', flag], { cwd });
    expect([status, stderr.split('\n')]).toEqual([2, [expect.stringContaining(expectedMessage), '']]);
  });
});
