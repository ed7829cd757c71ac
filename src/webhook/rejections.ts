import type { Socket } from 'node:net';
import type { FastifyError } from 'fastify';
import type { Logger } from 'pino';
import { LIMITS, formatMebibytes } from './limits.ts';
import type { Metrics } from './metrics.ts';

// An `import` of this module would also load Node's fetch client, which slows startup.
const { STATUS_CODES } = process.getBuiltinModule('node:http');

interface Reply {
  code(status: number): Reply;
  header(name: string, value: string): Reply;
  send(body: object): unknown;
}

export interface RejectionHandlers {
  readonly handleRequestError: (error: FastifyError, request: { socket: Socket }, reply: Reply) => void;
  /** Handles an error that occurs before a request is parsed: TLS, HTTP syntax or a receive timeout. */
  readonly handleConnectionError: (error: Error & { code: string }, socket: Socket) => void;
}

/**
 * Creates the handlers that send an HTTP error instead of an AdmissionReview. They also log the error, since the API
 * server does not show it to users.
 */
export function createRejectionHandlers(bodyLimit: number, metrics: Metrics, log: Logger): RejectionHandlers {
  const messagesByErrorCode: Record<string, string> = {
    FST_ERR_CTP_BODY_TOO_LARGE: `the body exceeds the limit of ${formatMebibytes(bodyLimit)} (--max-body)`,
    FST_ERR_CTP_INVALID_MEDIA_TYPE: 'the content type must be application/json',
    ERR_HTTP_REQUEST_TIMEOUT: `the request did not arrive within the limit of ${LIMITS.receiveTimeoutMs / 1000} seconds`,
  };
  const recordRejection = (code: number, error: Error & { code: string }, socket: Socket): object => {
    const message = messagesByErrorCode[error.code] ?? error.message;
    metrics.countRejectedRequest(code);
    log.warn(
      { code, client: socket.remoteAddress, err: code === 500 ? error : undefined },
      `rejected a request: ${message}`,
    );
    return { apiVersion: 'v1', kind: 'Status', status: 'Failure', code, message };
  };

  return {
    handleRequestError: (error, { socket }, reply) => {
      const code = error.statusCode ?? 500;
      // The API server retries a 429 that has this header.
      if (code === 429) reply.header('retry-after', '1');
      reply.code(code).send(recordRejection(code, error, socket));
    },
    handleConnectionError: (error, socket) => {
      if (error.code !== 'ECONNRESET') {
        const code = error.code === 'ERR_HTTP_REQUEST_TIMEOUT' ? 408 : 400;
        const body = JSON.stringify(recordRejection(code, error, socket));
        const head = `HTTP/1.1 ${code} ${STATUS_CODES[code] ?? ''}\r\ncontent-type: application/json\r\nconnection: close`;
        if (socket.writable) socket.write(`${head}\r\n\r\n${body}`);
      }
      socket.destroy();
    },
  };
}
