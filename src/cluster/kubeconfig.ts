import { UserError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { didYouMean, quote } from '../core/text.ts';
import type { ClusterConfig, ClusterEndpoint } from './cluster-config.ts';
import { CLUSTER_FIELDS, CONTEXT_FIELDS, readFields, type FieldValues } from './kubeconfig-fields.ts';
import { findKubeconfigFiles, mergeKubeconfigs, type KubeconfigEntry } from './kubeconfig-files.ts';
import { createPemReader } from './kubeconfig-pem.ts';
import { readUser } from './kubeconfig-user.ts';
import { loadPodConfig } from './pod-config.ts';
import { parseProxyUrl } from './proxy.ts';

type ClusterFields = FieldValues<typeof CLUSTER_FIELDS>;

export interface KubeconfigOptions {
  /** Default, as for kubectl: $KUBECONFIG, ~/.kube/config, then the pod's service account. */
  readonly kubeconfig?: string | undefined;
  readonly context?: string | undefined;
}

/**
 * Loads a kubeconfig as kubectl does, or throws an error that names the invalid field. The client library's loader is
 * not used: it merges files in the opposite order, and silently drops fields such as `tokenFile` and `as-groups`.
 */
export function loadKubeconfig(options: KubeconfigOptions): ClusterConfig {
  const files = findKubeconfigFiles(options.kubeconfig);
  if (files.length === 0) {
    if (process.env.KUBERNETES_SERVICE_HOST && options.context === undefined) return loadPodConfig();
    throw new UserError('found no kubeconfig: give --kubeconfig or set KUBECONFIG');
  }
  const source = `kubeconfig ${files.join(' + ')}`;
  const merged = mergeKubeconfigs(files);
  const getEntry = (section: 'context' | 'cluster' | 'user', name: string): KubeconfigEntry => {
    const entry = merged[section].get(name);
    if (entry) return entry;
    throw new UserError(`${source} has no ${section} ${quote(name)}${didYouMean(name, merged[section].keys())}`);
  };

  const name = options.context ?? merged.currentContext;
  if (name === undefined) throw new UserError(`${source} has no current context: name one`);
  const contextEntry = getEntry('context', name);
  const context = readFields(contextEntry.getFields(), CONTEXT_FIELDS, contextEntry.title);
  if (context.cluster === undefined) throw new UserError(`${contextEntry.title} names no cluster`);
  const clusterEntry = getEntry('cluster', context.cluster);
  const cluster = readFields(clusterEntry.getFields(), CLUSTER_FIELDS, clusterEntry.title);
  const endpoint = parseEndpoint(cluster, clusterEntry);
  const user =
    context.user === undefined
      ? undefined
      : readUser(getEntry('user', context.user), () => getExecClusterInfo(cluster, endpoint));
  return {
    context: name,
    namespace: context.namespace,
    endpoint,
    impersonationHeaders: user?.impersonationHeaders,
    // Like kubectl, send no credentials over plain HTTP.
    getCredentials: user && endpoint.server.startsWith('https:') ? user.getCredentials : () => ({}),
  };
}

function parseEndpoint(cluster: ClusterFields, entry: KubeconfigEntry): ClusterEndpoint {
  const { title } = entry;
  const { server = '', 'proxy-url': proxyUrl, 'insecure-skip-tls-verify': skipTlsVerify } = cluster;
  if (!/^https?:\/\//.test(server) || !URL.canParse(server))
    throw new UserError(`${title}: set server to a URL that starts with https:// or http://`);
  const { username, password } = new URL(server);
  if (username || password || /[?#]/.test(server))
    throw new UserError(`${title}: server must have no user name, password, query or fragment`);
  if (proxyUrl) parseProxyUrl(proxyUrl, `proxy-url of ${title}`);
  const readCa = createPemReader(entry, cluster, 'certificate-authority');
  if (readCa && skipTlsVerify)
    throw new UserError(`${title} has both a certificate-authority and insecure-skip-tls-verify: remove one`);
  if (readCa && !readCa().includes('-----BEGIN CERTIFICATE'))
    throw new UserError(`${title}: its certificate-authority contains no PEM certificate`);
  return {
    server: server.replace(/\/+$/, ''),
    readCa,
    skipTlsVerify,
    proxyUrl,
    tlsServerName: cluster['tls-server-name'],
  };
}

/** Returns the `spec.cluster` of an ExecCredential. */
function getExecClusterInfo({ extensions, ...cluster }: ClusterFields, { readCa }: ClusterEndpoint): JsonObject {
  return {
    ...cluster,
    'certificate-authority': undefined,
    'certificate-authority-data': readCa?.().toString('base64'),
    config: extensions?.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension ?? null,
  };
}
