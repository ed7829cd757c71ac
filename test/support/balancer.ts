import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

const PROBE_INTERVAL_MS = 100;

export interface Backend {
  readonly port: number;
  readonly opsUrl: string;
}

/** Emulates kube-proxy: routes new connections round-robin to ready backends, and never moves an open connection. */
export class Balancer {
  readonly #readyBackends = new Set<Backend>();
  readonly #clients = new Set<Socket>();
  readonly #server = createServer({ noDelay: true }, (socket) => this.#forwardConnection(socket));
  #connectionCount = 0;

  static async start(): Promise<Balancer> {
    const balancer = new Balancer();
    await once(balancer.#server.listen(0, '127.0.0.1'), 'listening');
    return balancer;
  }

  get port(): number {
    return (this.#server.address() as AddressInfo).port;
  }

  isBackendReady(backend: Backend): boolean {
    return this.#readyBackends.has(backend);
  }

  /** Polls the `/readyz` endpoint of `backend` until `exited` resolves. */
  async monitorBackend(backend: Backend, exited: Promise<unknown>): Promise<void> {
    const abortController = new AbortController();
    void exited.then(() => abortController.abort());
    while (!abortController.signal.aborted) {
      const reply = await fetch(`${backend.opsUrl}/readyz`, { method: 'HEAD' }).catch(() => undefined);
      if (reply?.ok) this.#readyBackends.add(backend);
      else this.#readyBackends.delete(backend);
      await sleep(PROBE_INTERVAL_MS, undefined, { signal: abortController.signal }).catch(() => undefined);
    }
    this.#readyBackends.delete(backend);
  }

  /**
   * Closes all client connections to force new TLS handshakes, and waits for the peers to close. In-flight calls fail.
   */
  async dropConnections(): Promise<void> {
    await Promise.all(
      [...this.#clients].map((client) => new Promise((resolve) => client.once('close', resolve).end())),
    );
  }

  async stop(): Promise<void> {
    for (const client of this.#clients) client.destroy();
    await once(this.#server.close(), 'close');
  }

  #forwardConnection(client: Socket): void {
    const backend = [...this.#readyBackends][this.#connectionCount++ % this.#readyBackends.size];
    if (!backend) {
      client.resetAndDestroy();
      return;
    }
    const server = connect({ port: backend.port, host: '127.0.0.1', noDelay: true });
    this.#clients.add(client);
    client.pipe(server).pipe(client);
    server.on('error', () => client.destroy());
    // An unpiped socket is paused, so it would never read the peer's remaining bytes and never close.
    server.on('close', () => client.resume());
    client.on('error', () => undefined);
    client.on('close', () => {
      this.#clients.delete(client);
      server.destroy();
    });
  }
}
