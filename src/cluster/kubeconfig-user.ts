import { resolve } from 'node:path';
import { UserError } from '../core/errors.ts';
import { stringAt, valueAt, type JsonObject } from '../core/json.ts';
import { quote } from '../core/text.ts';
import {
  formatBearerToken,
  CREDENTIAL_FILE_TTL_MS,
  createFileReader,
  type ClusterConfig,
  type Credentials,
} from './cluster-config.ts';
import { createExecPluginRunner } from './exec-plugin.ts';
import { decodeJwtClaims } from './jwt.ts';
import { readFields, USER_FIELDS, type FieldValues } from './kubeconfig-fields.ts';
import type { KubeconfigEntry } from './kubeconfig-files.ts';
import { createPemReader } from './kubeconfig-pem.ts';

type UserFields = FieldValues<typeof USER_FIELDS>;

/**
 * Returns the credential provider and the impersonation headers of the user `entry`.
 * @param getClusterInfo Returns the `spec.cluster` that an exec plugin may receive.
 */
export function readUser(
  entry: KubeconfigEntry,
  getClusterInfo: () => JsonObject,
): Omit<ClusterConfig, 'context' | 'namespace' | 'endpoint'> {
  const { title } = entry;
  const user = readFields(entry.getFields(), USER_FIELDS, title);
  if (user.exec && user['auth-provider']) throw new UserError(`${title} has both exec and auth-provider: remove one`);
  const runPlugin = user.exec && createExecPluginRunner(user.exec, entry, getClusterInfo);
  const getAuthorization = createAuthorizationReader(user, entry);
  const readCert = createPemReader(entry, user, 'client-certificate');
  const readKey = createPemReader(entry, user, 'client-key');
  if (readCert && !readKey) throw new UserError(`${title} has a client-certificate but no client-key`);

  const getStaticCredentials = (): Credentials => ({
    authorization: getAuthorization?.(),
    ...(readCert && { cert: readCert(), key: readKey?.() }),
    expiresAt: Date.now() + CREDENTIAL_FILE_TTL_MS,
  });
  // As in kubectl, a plugin runs only for a user who has no other credentials.
  return {
    getCredentials: runPlugin && !getAuthorization && !readCert ? runPlugin : getStaticCredentials,
    impersonationHeaders: getImpersonationHeaders(user, title),
  };
}

function createAuthorizationReader(
  user: UserFields,
  { title, directory }: KubeconfigEntry,
): (() => string) | undefined {
  const { token, tokenFile, username, password, 'auth-provider': provider } = user;
  if (username ?? password) {
    if (token ?? tokenFile) throw new UserError(`${title} has both a token and a username or password: remove one`);
    return () => `Basic ${Buffer.from(`${username ?? ''}:${password ?? ''}`).toString('base64')}`;
  }
  if (tokenFile) {
    const readTokenFile = createFileReader(resolve(directory, tokenFile), `tokenFile of ${title}`);
    return () => {
      try {
        return formatBearerToken(readTokenFile());
      } catch (error) {
        if (token) return formatBearerToken(token);
        throw error;
      }
    };
  }
  if (token) return () => formatBearerToken(token);
  return provider && (() => formatBearerToken(getOidcToken(provider, title)));
}

/**
 * Returns the `id-token` of `provider` and throws if it has expired. Does not refresh it: that can invalidate the
 * refresh token in the kubeconfig, which only kubectl writes.
 */
function getOidcToken(provider: JsonObject, title: string): string {
  if (provider.name !== 'oidc') {
    const name = quote(stringAt(provider, 'name'));
    throw new UserError(`${title} has auth-provider ${name}, which kubectl no longer supports: use an exec plugin`);
  }
  const token = stringAt(provider, 'config', 'id-token');
  if (Number(valueAt(decodeJwtClaims(token), 'exp')) * 1000 > Date.now()) return token;
  throw new UserError(
    `${title} has auth-provider "oidc" with a missing or expired id-token: ` +
      'run a kubectl command in this context to refresh it, or use an exec plugin',
  );
}

function getImpersonationHeaders(user: UserFields, title: string): Record<string, string | string[]> {
  const { as: name, 'as-uid': uid, 'as-groups': groups = [], 'as-user-extra': extra = {} } = user;
  if (name === undefined) {
    if (!uid && groups.length === 0 && Object.keys(extra).length === 0) return {};
    throw new UserError(`${title} has as-uid, as-groups or as-user-extra, which need "as" to name a user`);
  }
  // Node sends a header's characters as single bytes, and the API server reads them as UTF-8.
  const encodeUtf8 = (text: string): string => Buffer.from(text).toString('latin1');
  const escapeHeaderKey = (key: string): string =>
    encodeURIComponent(key).replaceAll('(', '%28').replaceAll(')', '%29');
  return {
    'impersonate-user': encodeUtf8(name),
    ...(uid && { 'impersonate-uid': encodeUtf8(uid) }),
    'impersonate-group': groups.map(encodeUtf8),
    ...Object.fromEntries(
      Object.entries(extra).map(([key, values]) => [
        `impersonate-extra-${escapeHeaderKey(key)}`,
        values.map(encodeUtf8),
      ]),
    ),
  };
}
