import { decodeJwtClaims } from '../../cluster/jwt.ts';
import { stringAt, type JsonObject } from '../../core/json.ts';
import { isKubeFedCredential } from '../../kinds/kubefed-credential.ts';
import { metaOf } from '../../core/object.ts';

export interface TokenOwner {
  readonly name: string;
  readonly uid: string;
}

export function decodeToken(secret: JsonObject | undefined): string {
  return Buffer.from(stringAt(secret, 'data', 'token'), 'base64').toString();
}

/**
 * Returns the service account whose token a join stored in `secret`; a join creates both in namespaces with the same
 * name. Returns undefined for any other Secret, such as one with an unrelated `token`.
 */
export function getTokenOwner(secret: JsonObject | undefined): TokenOwner | undefined {
  if (!secret || !isKubeFedCredential(secret)) return undefined;
  const claims = decodeJwtClaims(decodeToken(secret));
  const subject = stringAt(claims, 'sub');
  const prefix = `system:serviceaccount:${metaOf(secret).namespace}:`;
  if (!subject.startsWith(prefix)) return undefined;
  return {
    name: subject.slice(prefix.length),
    uid: stringAt(claims, 'kubernetes.io/serviceaccount/service-account.uid'),
  };
}
