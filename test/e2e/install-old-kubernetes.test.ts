import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import type { ControlPlane } from '../support/control-plane.ts';
import { createTempDirectory } from '../support/processes.ts';
import { getOrBuildDirectory } from '../support/released.ts';
import { skipIfUnavailable } from '../support/skip.ts';

const INSTALL_SCRIPT = `"$(command -v micromamba || command -v mamba || command -v conda)" create --yes --quiet --prefix "$PWD/env" \\
  --no-deps --override-channels --channel conda-forge kubernetes-server=1.29`;

describe('on Kubernetes 1.29', () => {
  let plane: ControlPlane;
  let docs: typeof import('../support/workstation.ts');
  let installError: string | undefined;

  beforeAll(async () => {
    const directory = await getOrBuildDirectory('kubernetes-server-1.29', INSTALL_SCRIPT).catch(
      (error) => void (installError = String(error)),
    );
    if (!directory) return;
    // tools.ts reads this variable at import time.
    process.env.KUBEBUILDER_ASSETS = join(directory, 'env/bin');
    docs = await import('../support/workstation.ts');
    plane = await (await import('../support/control-plane.ts')).ControlPlane.start();
  }, 600_000);
  beforeEach((context) => skipIfUnavailable(installError, context));
  afterAll(() => plane?.stop());

  async function expectInstallFailure(commands: string, message: RegExp, base = 'base') {
    const workstation = new docs.Workstation(plane);
    workstation.writeFile('my-fleetgate/kustomization.yaml', { resources: [`../deploy/${base}`] });
    const { status, stderr } = await workstation.runShell(commands);
    expect(stderr).toMatch(message);
    expect(status).not.toBe(0);
    const kinds = 'namespace,clusterrole,validatingwebhookconfiguration,mutatingwebhookconfiguration';
    expect(await plane.kubectlOk(['get', kinds, '-o=name'])).not.toContain('fleetgate');
  }
  const VERSION_ERROR = /fleetgate needs Kubernetes 1\.30 or later, and this cluster runs v1\.29/;

  it.each(['base', 'overlays/openshift'])(
    'the documented commands for %s install nothing, and report the minimum version',
    (base) =>
      expectInstallFailure(
        docs.getDocumentedCommands('kubectl apply -k'),
        /fleetgate-needs-kubernetes-1\.30-or-later/,
        base,
      ),
  );

  it('Helm installs nothing, and reports the minimum version', () =>
    expectInstallFailure(docs.getDocumentedCommands('helm install'), VERSION_ERROR));

  it('--register registers nothing, and reports the minimum version', () => {
    const flags = `--port=0 --ops-port=0 --cert-dir=${createTempDirectory()} --kubeconfig="$KUBECONFIG"`;
    return expectInstallFailure(`fleetgate serve ${flags} --register=https://127.0.0.1:1`, VERSION_ERROR);
  });
});
