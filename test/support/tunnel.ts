import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { createServer as createTlsServer, type TlsOptions } from 'node:tls';

export interface Tunnel {
  /** `127.0.0.1:port`. */
  readonly address: string;
  /** The CONNECT request of each client so far, or `socks5`. */
  readonly requests: string[];
  stop(): void;
}

const SOCKS_VERSION = 5;

/**
 * Starts an HTTP and SOCKS5 proxy on loopback that connects every client to loopback `port`. With `tls`, it serves
 * HTTPS.
 */
export async function startTunnel(port: number, tls?: TlsOptions): Promise<Tunnel> {
  const requests: string[] = [];
  const relayConnection = async (client: Socket): Promise<void> => {
    const [greeting] = (await once(client, 'data')) as [Buffer];
    if (greeting[0] === SOCKS_VERSION) {
      requests.push('socks5');
      client.write(Buffer.of(SOCKS_VERSION, 0));
      await once(client, 'data');
      client.write(Buffer.of(SOCKS_VERSION, 0, 0, 1, 127, 0, 0, 1, 0, 0));
    } else {
      requests.push(greeting.toString());
      client.write('HTTP/1.1 200 OK\r\n\r\n');
    }
    await pipeline(client, connect(port, '127.0.0.1'), client);
  };
  const handleConnection = (client: Socket): void => void relayConnection(client).catch(() => client.destroy());
  const server = tls ? createTlsServer(tls, handleConnection) : createServer(handleConnection);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { address: `127.0.0.1:${(server.address() as AddressInfo).port}`, requests, stop: () => server.close() };
}
