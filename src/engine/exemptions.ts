import type { User } from '../core/cluster.ts';
import { stringAt, type JsonObject } from '../core/json.ts';
import { matchesName } from '../core/patterns.ts';

/** Every list that is given must match. A name that ends in `*` matches by prefix. */
export interface Exemption {
  readonly users?: readonly string[];
  readonly groups?: readonly string[];
  readonly namespaces?: readonly string[];
  readonly kinds?: readonly string[];
  readonly names?: readonly string[];
  readonly rules?: readonly string[];
  /** The expiry time: an RFC 3339 time, or a date, which means 00:00 UTC. */
  readonly expires?: string;
  readonly reason?: string;
}

/** The properties of a review that an exemption matches. */
interface Write {
  readonly user?: User | undefined;
  readonly namespace: string | undefined;
  readonly kind: string;
  readonly object: JsonObject;
}

/** Returns the expiry time in milliseconds since the epoch, or Infinity if `expires` is not set. */
export function getExpiryTime({ expires }: Exemption): number {
  return expires === undefined ? Infinity : Date.parse(expires);
}

export function coversRule({ rules }: Exemption, ruleId: string): boolean {
  return !rules || matchesName(rules, ruleId);
}

export function coversReview(exemption: Exemption, { user, namespace, kind, object }: Write): boolean {
  const { users, groups, namespaces, kinds, names } = exemption;
  return (
    (!users || matchesName(users, user?.username)) &&
    (!groups || (user?.groups ?? []).some((group) => matchesName(groups, group))) &&
    (!namespaces || matchesName(namespaces, namespace)) &&
    (!kinds || matchesName(kinds, kind)) &&
    (!names || matchesName(names, stringAt(object, 'metadata', 'name'))) &&
    Date.now() < getExpiryTime(exemption)
  );
}
