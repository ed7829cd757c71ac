import Fastify, { type FastifyInstance } from 'fastify';
import { LIMITS } from './limits.ts';
import type { Metrics } from './metrics.ts';
import { NO_SCHEMAS } from './no-schemas.ts';

/**
 * Creates the plain HTTP server for probes and metrics.
 * @param getNotReadyReason Returns why the server is not ready, or undefined if it is ready.
 */
export function createOpsServer(getNotReadyReason: () => string | undefined, { registry }: Metrics): FastifyInstance {
  const app = Fastify({
    schemaController: NO_SCHEMAS,
    requestTimeout: LIMITS.receiveTimeoutMs,
    forceCloseConnections: true,
  });
  app.get('/healthz', () => 'ok\n');
  app.get('/readyz', (_request, reply) => {
    const reason = getNotReadyReason();
    return reply.code(reason === undefined ? 200 : 503).send(`${reason ?? 'ok'}\n`);
  });
  app.get('/metrics', async (_request, reply) => reply.type(registry.contentType).send(await registry.metrics()));
  return app;
}
