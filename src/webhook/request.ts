import type { User } from '../core/cluster.ts';
import { isObject, stringAt, type JsonObject } from '../core/json.ts';
import { formatCount } from '../core/text.ts';
import type { Review } from '../engine/review.ts';
import { hasMoreValuesThan, LIMITS, RequestError } from './limits.ts';

export const API_VERSION = 'admission.k8s.io/v1';
const DEFAULT_TIMEOUT_S = 10;
const MAX_TIMEOUT_S = 30;

export interface AdmissionRequest {
  readonly uid: string;
  readonly dryRun: boolean;
  /** Absent for requests that no rule may handle: a subresource such as `status` or `scale`, or CONNECT. */
  readonly review?: Review;
}

export function parseBody(body: string): unknown {
  if (hasMoreValuesThan(body, LIMITS.values))
    throw new RequestError(413, `the body exceeds the limit of ${formatCount(LIMITS.values, 'JSON value')}`);
  try {
    return JSON.parse(body);
  } catch {
    // V8's error message quotes the body, which may contain a secret.
    throw new RequestError(400, 'the body is not valid JSON');
  }
}

/** The properties of the HTTP request other than its body. */
export interface RequestTransport {
  /** The API server's `?timeout=`. */
  readonly timeout?: unknown;
  readonly bodyLength?: number | undefined;
  /** Whether the client presented a certificate from a CA of `--client-ca`. */
  readonly isClientAuthenticated?: boolean;
}

export function readRequest(body: unknown, transport: RequestTransport = {}): AdmissionRequest {
  const { timeout, bodyLength = 0, isClientAuthenticated = false } = transport;
  if (!isObject(body) || body.apiVersion !== API_VERSION || body.kind !== 'AdmissionReview') {
    throw new RequestError(400, `the body must be an AdmissionReview of ${API_VERSION}`);
  }
  const { request } = body;
  if (!isObject(request)) throw new RequestError(400, 'the AdmissionReview has no request');
  const { uid, operation, kind } = request;
  if (typeof uid !== 'string' || uid === '') throw new RequestError(400, 'request.uid must be a non-empty string');
  const dryRun = request.dryRun === true;
  if (operation === 'CONNECT' || request.subResource) return { uid, dryRun };
  if (operation !== 'CREATE' && operation !== 'UPDATE' && operation !== 'DELETE') {
    throw new RequestError(400, 'request.operation must be CREATE, UPDATE, DELETE or CONNECT');
  }
  if (!isObject(kind) || typeof kind.kind !== 'string')
    throw new RequestError(400, 'request.kind must name a group and a kind');
  // Without `oldObject` there is nothing to warn about, and a deletion is never denied.
  if (operation === 'DELETE' && !isObject(request.oldObject)) return { uid, dryRun };

  const review: Review = {
    source: 'admission',
    operation,
    group: typeof kind.group === 'string' ? kind.group : '',
    version: typeof kind.version === 'string' ? kind.version : '',
    kind: kind.kind,
    namespace: typeof request.namespace === 'string' ? request.namespace : '',
    object: requireRequestObject(request, operation === 'DELETE' ? 'oldObject' : 'object'),
    oldObject: operation === 'UPDATE' ? requireRequestObject(request, 'oldObject') : undefined,
    user: parseUserInfo(request.userInfo),
    mayDiscloseNames: isClientAuthenticated,
    isLarge: bodyLength > LIMITS.ordinaryBytes,
    timeoutMs: getReviewTimeoutMs(timeout),
  };
  return { uid, dryRun, review };
}

function requireRequestObject(request: JsonObject, key: 'object' | 'oldObject'): JsonObject {
  const object = request[key];
  if (!isObject(object))
    throw new RequestError(400, `request.${key} must be an object for ${stringAt(request, 'operation')}`);
  return object;
}

function parseUserInfo(userInfo: unknown): User | undefined {
  if (!isObject(userInfo)) return undefined;
  const { username = '', groups } = userInfo;
  const isWellFormed =
    typeof username === 'string' &&
    (!groups || (Array.isArray(groups) && groups.every((group) => typeof group === 'string')));
  if (!isWellFormed) throw new RequestError(400, 'request.userInfo must contain a username and a list of groups');
  return userInfo;
}

/**
 * Returns the time available for a review, given the query parameter `timeout`. Subtracts a margin, since the API
 * server rounds the remaining time up to a second and the response needs time in transit.
 */
function getReviewTimeoutMs(timeout: unknown): number {
  const requestedSeconds = typeof timeout === 'string' ? parseInt(timeout, 10) : NaN;
  const seconds = requestedSeconds > 0 ? Math.min(requestedSeconds, MAX_TIMEOUT_S) : DEFAULT_TIMEOUT_S;
  return Math.max(seconds * 1000 - 1200, 500);
}
