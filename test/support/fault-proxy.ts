import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, request as httpsRequest } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { ControlPlane } from './control-plane.ts';

/**
 * `reject` responds with 500, and a number with 429 and that Retry-After; neither forwards the request. `lose-reply`
 * forwards the request and then closes the connection.
 */
export type InjectedFault = 'reject' | 'lose-reply' | number | undefined;

/** Called with a request line, such as `POST /api/v1/namespaces`, before the request is forwarded. */
export type RequestHook = (request: string) => InjectedFault | Promise<InjectedFault>;

/**
 * Starts a fault-injecting loopback proxy for the API server of `plane`, with its certificate. Access reviews count as
 * reads.
 */
export async function startFaultProxy(
  plane: ControlPlane,
  onWrite: RequestHook,
  onRead?: RequestHook,
): Promise<{ url: string; stop(): void }> {
  const cert = readFileSync(plane.caFile);
  const relayRequest = async (request: IncomingMessage, response: ServerResponse): Promise<unknown> => {
    const { method = '', url = '', headers } = request;
    const body = await buffer(request);
    const isWrite = method !== 'GET' && !url.includes('accessreviews');
    const fault = await (isWrite ? onWrite : onRead)?.(`${method} ${url}`);
    if (fault === 'reject') return response.writeHead(500).end('injected failure');
    if (typeof fault === 'number')
      return response.writeHead(429, { 'retry-after': String(fault) }).end('Too many requests');

    const upstream = httpsRequest(plane.url + url, { method, headers, ca: cert, agent: false }).end(body);
    const [reply] = (await once(upstream, 'response')) as [IncomingMessage];
    if (fault === 'lose-reply') return buffer(reply).then(() => response.destroy());
    response.writeHead(reply.statusCode ?? 0, { 'content-type': reply.headers['content-type'] ?? '' }).flushHeaders();
    return pipeline(reply, response);
  };
  const server = createServer(
    { cert, key: readFileSync(join(plane.directory, 'apiserver.key')) },
    (request, response) => {
      relayRequest(request, response).catch(() => response.destroy());
    },
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop: () => server.close().closeAllConnections(),
  };
}
