import type { Server, ServerOptions } from 'node:https';
import Fastify, { type FastifyInstance, type FastifyReply, type onRequestHookHandler } from 'fastify';
import type { Logger } from 'pino';
import type { Phase } from '../core/targets.ts';
import { LIMITS, formatMebibytes, RequestError } from './limits.ts';
import type { Metrics } from './metrics.ts';
import { NO_SCHEMAS } from './no-schemas.ts';
import { createRejectionHandlers } from './rejections.ts';
import { API_VERSION, parseBody, readRequest, type AdmissionRequest } from './request.ts';
import type { Reviewer } from './reviewer.ts';
import { WaitingReviews } from './waiting-reviews.ts';

/**
 * Exceeds the API server's idle timeout of 90 seconds, so that the client closes first: a request on a closing
 * connection is not retried.
 */
const KEEP_ALIVE_MS = 120_000;

/** Returns the response to the dry run of `fleetgate status`, or undefined for any other request. */
export type StatusHandler = (phase: Phase, request: AdmissionRequest) => Promise<object> | undefined;

export interface WebhookOptions {
  readonly tls: ServerOptions;
  readonly reviewer: Reviewer;
  readonly handleStatusRequest: StatusHandler;
  readonly metrics: Metrics;
  readonly log: Logger;
  readonly bodyLimit: number;
  /** While this returns true, each response closes its connection, so that the client reconnects to another replica. */
  readonly isDraining: () => boolean;
}

export function createWebhookServer({
  tls,
  reviewer,
  handleStatusRequest,
  metrics,
  log,
  bodyLimit,
  isDraining,
}: WebhookOptions): FastifyInstance<Server> {
  const rejectionHandlers = createRejectionHandlers(bodyLimit, metrics, log);
  const app = Fastify({
    https: {
      ...tls,
      handshakeTimeout: LIMITS.receiveTimeoutMs,
      headersTimeout: LIMITS.receiveTimeoutMs,
      connectionsCheckingInterval: 1000,
    },
    schemaController: NO_SCHEMAS,
    bodyLimit,
    keepAliveTimeout: KEEP_ALIVE_MS,
    requestTimeout: LIMITS.receiveTimeoutMs,
    // A 503 would fail the write, and a request that has already arrived can still be served.
    return503OnClosing: false,
    clientErrorHandler: rejectionHandlers.handleConnectionError,
  });
  app.server.maxConnections = LIMITS.connections;

  // Fastify's default parser rejects `__proto__`, which the API server forwards as data.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('application/json', { parseAs: 'string' }, (_request, body, done) => done(null, body));

  const sendResponse = (reply: FastifyReply, response: object, shouldClose = isDraining()): void => {
    if (shouldClose) void reply.header('connection', 'close');
    void reply.send({ apiVersion: API_VERSION, kind: 'AdmissionReview', response });
  };
  const onRequest = limitBytesInFlight(bodyLimit);
  const isClientAuthenticated = tls.requestCert === true && tls.rejectUnauthorized === true;
  const waitingReviews = new WaitingReviews();
  for (const phase of ['validate', 'mutate'] as const) {
    app.post<{ Body?: string; Querystring: { timeout?: unknown } }>(
      `/${phase}`,
      { onRequest },
      ({ body, query }, reply) => {
        waitingReviews.requireCapacity(body ?? '');
        const transport = { timeout: query.timeout, bodyLength: body?.length, isClientAuthenticated };
        const request = readRequest(body === undefined ? body : parseBody(body), transport);
        // Closing the connection lets the next dry run reach another replica.
        const statusReply = handleStatusRequest(phase, request)?.then((statusResponse) =>
          sendResponse(reply, statusResponse, true),
        );
        if (statusReply) return statusReply;
        const response = reviewer.reviewRequest(phase, request);
        if (response instanceof Promise)
          return waitingReviews
            .track(body ?? '', response)
            .then((resolvedResponse) => sendResponse(reply, resolvedResponse));
        sendResponse(reply, response);
        return undefined;
      },
    );
  }

  app.setNotFoundHandler(() => {
    throw new RequestError(404, 'send an AdmissionReview by POST to /validate or /mutate');
  });
  app.setErrorHandler(rejectionHandlers.handleRequestError);
  return app;
}

function limitBytesInFlight(bodyLimit: number): onRequestHookHandler<Server> {
  const limit = Math.max(LIMITS.bytesInFlight, bodyLimit);
  let bytesInFlight = 0;
  return ({ headers }, reply, done) => {
    const bytes = headers['transfer-encoding'] === undefined ? Number(headers['content-length'] ?? 0) : bodyLimit;
    if (bytes > LIMITS.ordinaryBytes && bytes <= bodyLimit) {
      if (bytesInFlight + bytes > limit) {
        done(
          new RequestError(429, `large requests exceed the limit of ${formatMebibytes(limit)} in flight; try again`),
        );
        return;
      }
      bytesInFlight += bytes;
      reply.raw.once('close', () => (bytesInFlight -= bytes));
    }
    done();
  };
}
