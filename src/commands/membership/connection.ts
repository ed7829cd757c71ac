import { hasStatus } from '../../cluster/api-error.ts';
import { KubeClient } from '../../cluster/client.ts';
import { formatBearerToken } from '../../cluster/cluster-config.ts';
import { getErrorMessage, UserError } from '../../core/errors.ts';
import { stringAt, type JsonObject } from '../../core/json.ts';
import type { TargetCluster } from './target-cluster.ts';

/** The connection settings in a KubeFedCluster's spec. */
export interface MemberConnection {
  readonly apiEndpoint: string;
  readonly caBundle?: string | undefined;
  readonly proxyURL?: string | undefined;
  readonly disabledTLSValidations?: readonly string[] | undefined;
}

/** Returns the connection settings of the member's kubeconfig context. */
export function getMemberConnection({ client }: TargetCluster): MemberConnection {
  const { readCa, proxyUrl, skipTlsVerify } = client.config.endpoint;
  return {
    apiEndpoint: client.server,
    caBundle: readCa?.().toString('base64'),
    proxyURL: proxyUrl,
    disabledTLSValidations: skipTlsVerify ? ['*'] : undefined,
  };
}

export interface AcceptedRisks {
  readonly allowInsecureTls?: boolean;
  readonly allowProxyPassword?: boolean;
}

/**
 * Throws if a kubeconfig setting would expose a credential once it is stored in the host, unless `acceptedRisks` allows
 * that setting.
 */
export function checkConnectionRisks({ client, description }: TargetCluster, acceptedRisks: AcceptedRisks): void {
  const { server, skipTlsVerify, proxyUrl } = client.config.endpoint;
  const proxy = proxyUrl === undefined ? undefined : new URL(proxyUrl);
  const risks = [];
  if (!server.startsWith('https:'))
    risks.push(
      "an http server, which would receive the token unencrypted: use a context with the API server's https address",
    );
  if (skipTlsVerify && !acceptedRisks.allowInsecureTls) {
    risks.push(
      "insecure-skip-tls-verify, with which KubeFed would send the member's token to any server at that address: " +
        'give the context a certificate-authority, or pass --allow-insecure-tls',
    );
  }
  // Some proxies accept a token as the username.
  if ((proxy?.password || proxy?.username) && !acceptedRisks.allowProxyPassword) {
    risks.push(
      'credentials in its proxy-url, which every user who can read KubeFedClusters would see: ' +
        'remove them, or pass --allow-proxy-password',
    );
  }
  if (risks.length > 0) throw new UserError(`${description} has ${risks.join('; and it has ')}`);
}

export const getApiEndpoint = (cluster: JsonObject): string => stringAt(cluster, 'spec', 'apiEndpoint');

/** Returns whether `first` and `second` are the same URL. As in KubeFed, the scheme defaults to https. */
export function isSameEndpoint(first: string, second: string): boolean {
  const normalizeEndpoint = (endpoint: string): string => {
    const url = endpoint.includes('://') ? endpoint : `https://${endpoint}`;
    return URL.canParse(url) ? new URL(url).href.replace(/\/$/, '') : endpoint;
  };
  return normalizeEndpoint(first) === normalizeEndpoint(second);
}

/** Requests `/api` from the member with `connection` and `token`, as KubeFed would. Returns the error, if any. */
async function probeConnection(connection: MemberConnection, token?: string): Promise<unknown> {
  const { apiEndpoint: server, caBundle, proxyURL: proxyUrl, disabledTLSValidations } = connection;
  const readCa = caBundle ? (): Buffer => Buffer.from(caBundle, 'base64') : undefined;
  const client = new KubeClient({
    endpoint: { server, readCa, proxyUrl, skipTlsVerify: disabledTLSValidations !== undefined },
    getCredentials: () => ({ authorization: token && formatBearerToken(token) }),
  });
  try {
    await client.call('GET', '/api');
    return undefined;
  } catch (error) {
    return error;
  } finally {
    client.close();
  }
}

/** Returns whether the TLS handshake succeeds with `connection`. An HTTP error response counts as success. */
export async function canConnect(connection: MemberConnection): Promise<boolean> {
  return !hasStatus(await probeConnection(connection), 0);
}

/** Throws if `member` is reachable only with `tls-server-name`, for which a KubeFedCluster has no field. */
export async function checkServerName(member: TargetCluster): Promise<void> {
  if (!member.client.config.endpoint.tlsServerName || (await canConnect(getMemberConnection(member)))) return;
  throw new UserError(
    `${member.description} is reached only with tls-server-name, which KubeFed cannot use: ` +
      "give the context a server address that the member's certificate names",
  );
}

export async function checkToken(connection: MemberConnection, token: string): Promise<void> {
  const error = await probeConnection(connection, token);
  if (error) throw new UserError(`the token does not work at ${connection.apiEndpoint}: ${getErrorMessage(error)}`);
}
