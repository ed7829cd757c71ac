import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { stringAt } from '../core/json.ts';
import { formatBearerToken, CREDENTIAL_FILE_TTL_MS, createFileReader, type ClusterConfig } from './cluster-config.ts';

const SOURCE_DESCRIPTION = "the pod's service account";

/**
 * Loads the in-cluster config from the pod's service account.
 * @param root The directory that is prefixed to the standard service account path.
 */
export function loadPodConfig(root = ''): ClusterConfig {
  const podConfig = new KubeConfig();
  podConfig.loadFromCluster(root);
  const { server = '', caFile = '' } = podConfig.getCurrentCluster() ?? {};
  const readToken = createFileReader(
    stringAt(podConfig.getCurrentUser(), 'authProvider', 'config', 'tokenFile'),
    SOURCE_DESCRIPTION,
  );
  return {
    namespace: podConfig.getContextObject(podConfig.getCurrentContext())?.namespace?.trim(),
    // The library infers http from some port numbers, which would send the token unencrypted.
    endpoint: { server: server.replace(/^http:/, 'https:'), readCa: createFileReader(caFile, SOURCE_DESCRIPTION) },
    getCredentials: () => ({
      authorization: formatBearerToken(readToken()),
      expiresAt: Date.now() + CREDENTIAL_FILE_TTL_MS,
    }),
  };
}
