import { randomBytes } from 'node:crypto';
import { UserError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { isKubeFedCredential } from '../../kinds/kubefed-credential.ts';
import { metaOf } from '../../core/object.ts';
import { quote } from '../../core/text.ts';
import { getSecretName, type MemberRegistry } from './registry.ts';
import type { MembershipRequest } from './request.ts';
import { getTokenOwner } from './token.ts';

/**
 * Returns the name of the host Secret in which to store the token. An existing Secret with that name is safe to update.
 */
export function chooseSecretName(request: MembershipRequest, registry: MemberRegistry): string {
  if (registry.cluster) return getJoinedSecretName(request, registry, getSecretName(registry.cluster));
  const { secretName, host, printProgress } = request;
  if (secretName === undefined) return getDefaultSecretName(request, registry);

  const description = host.describeObject(registry.getSecretRef(secretName));
  const otherCluster = registry.otherClustersBySecret.get(secretName);
  if (otherCluster !== undefined)
    throw new UserError(`${description} is used by cluster ${quote(otherCluster)}: choose another --secret-name`);
  const stored = registry.secrets.get(secretName);
  if (!stored || (registry.isLeftoverSecret(stored) && canUpdateSecret(stored))) return secretName;
  if (!isKubeFedCredential(stored))
    throw new UserError(`${description} is not a member's credential: choose another --secret-name`);
  // The Secret is either a leftover, which must not block the join, or an unrelated token, which must not be
  // overwritten.
  printProgress(`keep ${description}, which join cannot safely replace; the token is stored in another Secret`);
  return getDefaultSecretName(request, registry);
}

function getJoinedSecretName(
  { name, account, host }: MembershipRequest,
  registry: MemberRegistry,
  secretName: string,
): string {
  const { credential, otherClustersBySecret } = registry;
  if (!otherClustersBySecret.has(secretName) && (!credential || getTokenOwner(credential)?.name === account.name))
    return secretName;
  const description = host.describeObject(registry.getSecretRef(secretName));
  throw new UserError(
    `${quote(name)} is already joined, with ${description}, which join may not change: unjoin it first`,
  );
}

function getDefaultSecretName({ name }: MembershipRequest, registry: MemberRegistry): string {
  const leftover = registry.listLeftoverSecrets().find(canUpdateSecret);
  // The name is generated here, not by `generateName`, so that rollback can find the Secret if the create response is
  // lost.
  return leftover
    ? metaOf(leftover).name
    : `${name.slice(0, 57).replace(/\.$/, '')}-${randomBytes(3).toString('hex').slice(1)}`;
}

function canUpdateSecret(secret: JsonObject): boolean {
  return secret.immutable !== true && !metaOf(secret).deleting;
}
