import type { KubeClient } from '../cluster/client.ts';
import type { KubeconfigOptions } from '../cluster/kubeconfig.ts';
import { printNote } from './print.ts';

/**
 * Returns an authenticated client for `source`, and reports the cluster through `logMessage`. The client modules are
 * loaded lazily.
 * @param source `'pod'` selects the pod's service account.
 */
export async function connectToCluster(source: KubeconfigOptions | 'pod', logMessage = printNote): Promise<KubeClient> {
  const [{ KubeClient }, { loadKubeconfig }, { loadPodConfig }] = await Promise.all([
    import('../cluster/client.ts'),
    import('../cluster/kubeconfig.ts'),
    import('../cluster/pod-config.ts'),
  ]);
  const client = new KubeClient(source === 'pod' ? loadPodConfig() : loadKubeconfig(source));
  logMessage(`using ${client.description}`);
  await client.logIn();
  return client;
}
