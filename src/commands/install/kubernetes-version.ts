import type { KubeClient } from '../../cluster/client.ts';
import { UserError } from '../../core/errors.ts';
import { stringAt } from '../../core/json.ts';

/**
 * The first release in which match conditions cannot be disabled. An API server without the feature silently drops
 * them.
 */
const MIN_MINOR_VERSION = 30;

export async function requireKubernetesVersion(client: KubeClient): Promise<void> {
  const version = await client.call('GET', '/version');
  // Some distributions report a minor version such as "29+".
  if (parseInt(stringAt(version, 'minor')) < MIN_MINOR_VERSION) {
    throw new UserError(
      `fleetgate needs Kubernetes 1.${MIN_MINOR_VERSION} or later, and this cluster runs ${stringAt(version, 'gitVersion')}`,
    );
  }
}
