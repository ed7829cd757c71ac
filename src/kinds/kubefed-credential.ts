import { isObject, stringAt, valueAt, type JsonObject } from '../core/json.ts';

/**
 * Returns whether `secret` has the format in which a join stores a member's token: type Opaque, no owner, the key
 * `token` and optionally `ca.crt`. In KubeFed's namespace, such a Secret is orphaned if no KubeFedCluster references
 * it.
 */
export function isKubeFedCredential(secret: JsonObject): boolean {
  const keys = isObject(secret.data) ? Object.keys(secret.data) : [];
  return (
    ['', 'Opaque'].includes(stringAt(secret, 'type')) &&
    keys.includes('token') &&
    keys.every((key) => key === 'token' || key === 'ca.crt') &&
    valueAt(secret, 'metadata', 'ownerReferences', 0) === undefined
  );
}
