// The rotation state machine. It consists of pure functions of the Secret, the `caBundle` values and the time, so that
// any replica can execute any step.
import { BACKDATE_MS, isFleetgateCa, type Identity, type Lifetimes } from './issue.ts';
import type { Keyring } from './keyring.ts';
import type { Certificate, Credential } from './x509.ts';

export interface Observation {
  readonly keyring: Keyring;
  /** The CAs in the `caBundle` of each of this installation's webhooks. */
  readonly bundles: readonly (readonly Certificate[])[];
  readonly now: number;
}

/** One write of the Secret: `keyring`, with a new next identity for `stage` and a new leaf for `renew`. */
export interface RotationStep {
  readonly name: 'stage' | 'confirm' | 'unconfirm' | 'promote' | 'renew' | 'retire';
  readonly keyring: Keyring;
}

export interface Issuer {
  issueIdentity(): Promise<Identity>;
  issueLeaf(ca: Credential): Promise<Credential>;
}

const MAX_PROPAGATION_DELAY_MS = 60_000;
/** The delay when no other certificate can be served. A single API server loads a configuration much faster. */
const SHORT_PROPAGATION_DELAY_MS = 1000;
/** Bounds the size of the `caBundle` when the Secret is emptied repeatedly. */
const MAX_OLD_CA_COUNT = 10;

/**
 * Returns how many milliseconds a CA must be in every `caBundle` before its leaf is served, so that every API server
 * has loaded it.
 */
export function getPropagationDelay({ ca, leaf }: Lifetimes): number {
  return Math.min(MAX_PROPAGATION_DELAY_MS, ca / 8, leaf / 8);
}

/** Returns the CAs that every `caBundle` should contain, or undefined while the keyring must be reset. */
export function getDesiredBundle(observation: Observation): Certificate[] | undefined {
  const { current, next, old } = observation.keyring;
  if (shouldResetKeyring(observation)) return undefined;
  return [next?.ca, current?.ca, ...old].filter((ca) => ca !== undefined);
}

export function getNextStep(observation: Observation, lifetimes: Lifetimes): RotationStep | undefined {
  const { keyring, bundles, now } = observation;
  const { current, next, old, oldUntil } = keyring;
  const createStep = (name: RotationStep['name'], changes: Partial<Keyring> = {}): RotationStep => ({
    name,
    keyring: { ...keyring, ...changes },
  });

  if (shouldResetKeyring(observation)) {
    // Running replicas still serve a leaf signed by one of these CAs, for at most one leaf lifetime.
    const casInUse = filterUnexpiredCas([current?.ca, ...bundles.flat()], now);
    return { name: 'stage', keyring: createOldCaKeyring(casInUse, now + lifetimes.leaf) };
  }
  // A leaf expires no later than its CA, so renewal is skipped when it would not extend `notAfter`.
  if (current && isDueForRenewal(current.leaf, now) && Math.max(now, current.leaf.notAfter) < current.ca.notAfter)
    return createStep('renew');
  if (next ? now >= next.leaf.notAfter : current && isDueForRenewal(current.ca, now))
    return createStep('stage', { nextTrustedAt: undefined });

  if (next) {
    const isNextTrusted = isTrusted(next, observation);
    if (isNextTrusted && keyring.nextTrustedAt === undefined) return createStep('confirm', { nextTrustedAt: now });
    if (!isNextTrusted && keyring.nextTrustedAt !== undefined)
      return createStep('unconfirm', { nextTrustedAt: undefined });
    const casInUse = filterUnexpiredCas([current?.ca, ...old], now);
    if (hasPropagated(observation, casInUse.length > 0 ? getPropagationDelay(lifetimes) : SHORT_PROPAGATION_DELAY_MS)) {
      const lastLeafExpiresAt = Math.max(oldUntil ?? 0, current?.leaf.notAfter ?? 0);
      return { name: 'promote', keyring: { current: next, ...createOldCaKeyring(casInUse, lastLeafExpiresAt) } };
    }
  }
  if (oldUntil === undefined)
    return old.length > 0 ? createStep('retire', { oldUntil: now + lifetimes.leaf }) : undefined;
  return now > oldUntil ? createStep('retire', { old: [], oldUntil: undefined }) : undefined;
}

/** Returns the keyring that the step writes, with any new certificates from `issuer`. */
export async function applyStep({ name, keyring }: RotationStep, issuer: Issuer): Promise<Keyring> {
  if (name === 'stage') return { ...keyring, next: await issuer.issueIdentity() };
  if (name !== 'renew' || !keyring.current) return keyring;
  const { ca } = keyring.current;
  return { ...keyring, current: { ca, leaf: await issuer.issueLeaf(ca) } };
}

/**
 * Returns the identity that should replace `served`, or `served` itself. Never switches to a leaf that is expired or
 * whose CA is missing from a `caBundle`.
 */
export function selectIdentityToServe(observation: Observation, served: Identity | undefined): Identity | undefined {
  const { current, next } = observation.keyring;
  // A replica whose certificate is no longer trusted switches to `next` immediately. A starting replica waits for the
  // short delay, since it would otherwise take requests from working replicas.
  const fallback = served || hasPropagated(observation, SHORT_PROPAGATION_DELAY_MS) ? next : undefined;
  return [current, served, fallback].find((identity) => identity && isTrusted(identity, observation)) ?? served;
}

/**
 * Returns whether a replica without a usable Secret should overwrite `bundles` with `lastDesiredBundle`. Returns false
 * if they contain a newer fleetgate CA: other replicas have then rotated, possibly after a key leak.
 */
export function shouldRestoreBundles(
  bundles: Observation['bundles'],
  served: Identity | undefined,
  lastDesiredBundle: readonly Certificate[],
): boolean {
  if (!served || !containsCa(lastDesiredBundle, served.ca) || bundles.every((bundle) => containsCa(bundle, served.ca)))
    return false;
  return !bundles
    .flat()
    .some((ca) => isFleetgateCa(ca) && ca.notBefore >= served.ca.notBefore && !containsCa(lastDesiredBundle, ca));
}

/** Returns whether no bundle contains the identity's CA, so that every call to a replica that serves it fails. */
export function isAbsentFromAllBundles({ ca }: Identity, bundles: Observation['bundles']): boolean {
  return bundles.length > 0 && !bundles.some((bundle) => containsCa(bundle, ca));
}

/** Returns whether the Secret is empty, corrupt or expired, or is a restored backup that predates the CA in use. */
function shouldResetKeyring({ keyring: { current, next }, bundles, now }: Observation): boolean {
  const keyringCas = filterUnexpiredCas([current?.ca, next?.ca], now);
  if (keyringCas.length === 0) return true;
  const publishedCas = filterUnexpiredCas(bundles.flat().filter(isFleetgateCa), now);
  return current !== undefined && publishedCas.length > 0 && !keyringCas.some((ca) => containsCa(publishedCas, ca));
}

function isDueForRenewal({ notBefore, notAfter }: Certificate, now: number): boolean {
  return now >= (notBefore + BACKDATE_MS + notAfter) / 2;
}

function isTrusted({ ca, leaf }: Identity, { bundles, now }: Observation): boolean {
  return now < leaf.notAfter && bundles.every((bundle) => containsCa(bundle, ca));
}

function hasPropagated({ keyring: { nextTrustedAt = Infinity }, now }: Observation, delayMs: number): boolean {
  return now >= nextTrustedAt + delayMs;
}

function containsCa(bundle: readonly Certificate[], ca: Certificate): boolean {
  return bundle.some(({ pem }) => pem === ca.pem);
}

/** Returns the CAs that are unexpired at `now`, deduplicated and in their original order. */
function filterUnexpiredCas(cas: readonly (Certificate | undefined)[], now: number): Certificate[] {
  return [...new Map(cas.flatMap((ca) => (ca && now < ca.notAfter ? [[ca.pem, ca]] : []))).values()];
}

function createOldCaKeyring(cas: readonly Certificate[], until: number): Keyring {
  return { old: cas.slice(0, MAX_OLD_CA_COUNT), oldUntil: cas.length > 0 ? until : undefined };
}
