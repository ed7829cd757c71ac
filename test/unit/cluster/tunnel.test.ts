import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { Agent, createServer, request } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { routeThroughProxy } from '../../../src/cluster/tunnel.ts';
import { createKeyPairFiles } from '../../support/certificates.ts';
import { startTunnel } from '../../support/tunnel.ts';

const files = await createKeyPairFiles();
const server = createServer({ cert: files['tls.crt'], key: files['tls.key'] }, (_, response) => response.end('ok'));
await once(server.listen(0, '127.0.0.1'), 'listening');
const { port } = server.address() as AddressInfo;
const tunnel = await startTunnel(port);
afterAll(() => {
  tunnel.stop();
  server.close();
});

function sendRequest(proxyUrl: string, host = '127.0.0.1') {
  const agent = new Agent({ ca: files['ca.crt'] });
  routeThroughProxy(agent, new URL(proxyUrl), () => ({}));
  return request({ host, port, agent }).end();
}

test.each(['http', 'socks5'])('completes the TLS handshake before a request gets a %s tunnel', async (scheme) => {
  const pendingRequest = sendRequest(`${scheme}://${tunnel.address}`);
  const [socket] = await once(pendingRequest, 'socket');
  expect(socket.authorized).toBe(true);
  const [response] = await once(pendingRequest, 'response');
  expect(await text(response)).toBe('ok');
});

test.each(['http', 'socks5'])('verifies the destination host, not the address of the %s proxy', async (scheme) => {
  const [error] = await once(sendRequest(`${scheme}://${tunnel.address}`, '127.0.0.2'), 'error');
  expect(error.message).toContain("127.0.0.2 is not in the cert's list");
});

test('brackets an IPv6 destination, and decodes the proxy credentials', async () => {
  await once(sendRequest(`http://me:p%40ss@${tunnel.address}`, '::1'), 'error');
  expect(tunnel.requests.at(-1)).toContain(`CONNECT [::1]:${port} HTTP/1.1`);
  expect(tunnel.requests.at(-1)).toContain(`Basic ${btoa('me:p@ss')}`);
});

test('reports the status of a rejected CONNECT without the password', async () => {
  const proxy = createHttpServer().on('connect', (_, socket) => socket.end('HTTP/1.1 407 Denied\r\n\r\n'));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const [error] = await once(
    sendRequest(`http://me:s3cret@127.0.0.1:${(proxy.address() as AddressInfo).port}`),
    'error',
  );
  expect(error.message).toBe('the proxy responded to CONNECT with status 407');
});
