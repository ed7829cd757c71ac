import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { KubeClient } from '../../src/cluster/client.ts';
import { loadKubeconfig } from '../../src/cluster/kubeconfig.ts';
import { stringAt } from '../../src/core/json.ts';
import { loadCrds, type Crd, type CrdSet } from './crds.ts';
import { runWithEditor, type EditResult, type EditStep } from './edit.ts';
import { sendHttpsRequest } from './https.ts';
import {
  findFreePort,
  Program,
  removeDirectory,
  runProgram,
  createTempDirectory,
  waitUntil,
  type ProcessResult,
  type RunOptions,
} from './processes.ts';
import { getToolPath, type Tool } from './tools.ts';

export interface ControlPlaneOptions {
  readonly crds?: readonly CrdSet[];
  /** Installs the minimal CRDs, which validate nothing, even if FLEETGATE_CRDS is set. */
  readonly minimalCrds?: boolean;
  readonly namespaces?: readonly string[];
  readonly apiServerFlags?: readonly string[];
  /** Controllers to run in kube-controller-manager, such as `serviceaccount-token`, `namespace`, `garbagecollector`. */
  readonly controllers?: readonly string[];
}

export interface KubectlOptions extends RunOptions {
  /** A user to impersonate. */
  readonly as?: string;
  /** Default: the administrator's kubeconfig. */
  readonly kubeconfig?: string;
  readonly program?: 'kubectl' | 'oc';
}

const USERS = ['alice', 'bob', 'carol', 'dave'] as const;

/** A temporary etcd and kube-apiserver on loopback. */
export class ControlPlane {
  readonly directory = createTempDirectory();
  /** The path of the administrator's kubeconfig. */
  readonly kubeconfig = join(this.directory, 'admin.kubeconfig');
  /** The API server's certificate and the CA that signed it. */
  readonly caFile = join(this.directory, 'apiserver.crt');
  readonly #token = randomUUID();
  readonly #keyFile = join(this.directory, 'service-accounts.key');
  readonly #programs: Program[] = [];
  #apiServer: Program | undefined;
  #client: KubeClient | undefined;
  readonly #options: ControlPlaneOptions;
  readonly port: number;
  readonly etcdUrl: string;

  private constructor(options: ControlPlaneOptions, port: number, etcdUrl: string) {
    this.#options = options;
    this.port = port;
    this.etcdUrl = etcdUrl;
  }

  static async start(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
    const plane = new ControlPlane(options, await findFreePort(), `http://127.0.0.1:${await findFreePort()}`);
    try {
      await plane.#startEtcd();
      await plane.startApiServer();
      if (options.controllers) plane.#startControllers(options.controllers);
      for (const name of options.namespaces ?? [])
        await plane.client.call('POST', '/api/v1/namespaces', { body: { metadata: { name } } });
      await plane.installCrds(options.crds ?? []);
      return plane;
    } catch (error) {
      await plane.stop();
      throw error;
    }
  }

  get url(): string {
    return `https://127.0.0.1:${this.port}`;
  }

  /** An API client with the administrator's credentials. */
  get client(): KubeClient {
    return (this.#client ??= new KubeClient(
      loadKubeconfig({ kubeconfig: this.writeKubeconfig({ token: this.#token }, {}, this.kubeconfig) }),
    ));
  }

  /** Runs kubectl with `args`. Does not throw on a non-zero exit status. */
  kubectl(args: readonly string[], options: KubectlOptions = {}): Promise<ProcessResult> {
    const { as, kubeconfig = this.kubeconfig, program = 'kubectl' } = options;
    const env = { KUBECONFIG: kubeconfig, KUBECACHEDIR: join(this.directory, 'cache'), KUBERC: 'off', ...options.env };
    return runProgram(getToolPath(program), as === undefined ? args : [...args, `--as=${as}`], { ...options, env });
  }

  /** Runs kubectl with `args` and returns its stdout. Throws on a non-zero exit status. */
  async kubectlOk(args: readonly string[], options?: KubectlOptions): Promise<string> {
    return requireSuccess(await this.kubectl(args, options)).stdout;
  }

  /** Runs `kubectl apply` on `objects`: YAML text, an object or an array. Does not throw on a denial. */
  tryApply(objects: string | object, options?: KubectlOptions): Promise<ProcessResult> {
    const serializeDocuments = (): string[] => [objects].flat().map((object) => `---\n${JSON.stringify(object)}\n`);
    const input = typeof objects === 'string' ? objects : serializeDocuments().join('');
    return this.kubectl(['apply', '-f', '-'], { ...options, input });
  }

  /** Like `tryApply`, but throws when kubectl fails. Warnings are in `stderr`. */
  async apply(objects: string | object, options?: KubectlOptions): Promise<ProcessResult> {
    return requireSuccess(await this.tryApply(objects, options));
  }

  /** Runs `kubectl edit …args`, and applies the next of `steps` each time the editor opens. */
  edit(args: readonly string[], steps: readonly EditStep[], options: KubectlOptions = {}): Promise<EditResult> {
    return runWithEditor(steps, (env) =>
      this.kubectl(['edit', ...args], { ...options, env: { ...env, ...options.env } }),
    );
  }

  /** Installs or replaces the CRD sets and single CRDs in `sources`, and waits until they are served. */
  async installCrds(sources: readonly (CrdSet | Crd)[], minimal = this.#options.minimalCrds): Promise<void> {
    const crds = sources.flatMap((source) => (typeof source === 'string' ? loadCrds(source, minimal) : [source]));
    for (const body of crds) {
      await this.client.call('PATCH', `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${body.metadata.name}`, {
        body,
        contentType: 'application/apply-patch+yaml',
        query: { fieldManager: 'fleetgate-tests', force: 'true' },
      });
    }
    for (const { metadata, spec } of crds) {
      const groupVersionPath = `/apis/${spec.group}/${spec.versions.find(({ served }) => served)?.name ?? ''}`;
      const isDiscovered = async (): Promise<boolean> =>
        JSON.stringify(await this.client.call('GET', groupVersionPath)).includes(`"${spec.names.plural}"`);
      await waitUntil(
        metadata.name,
        async () => (await isDiscovered()) && this.client.get(`${groupVersionPath}/${spec.names.plural}`),
      );
    }
    removeDirectory(join(this.directory, 'cache'));
  }

  /** Returns the path of a kubeconfig for the user `name`, who has only the permissions that RBAC grants. */
  createUserKubeconfig(name: (typeof USERS)[number]): string {
    return this.writeKubeconfig({ token: `${this.#token}-${name}` });
  }

  /** Returns the path of a kubeconfig with a token for an existing service account. */
  async createServiceAccountKubeconfig(namespace: string, name: string): Promise<string> {
    const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
    const reply = await this.client.call('POST', path, { body: { spec: {} } });
    return this.writeKubeconfig({ token: stringAt(reply, 'status', 'token') });
  }

  /** Writes a kubeconfig with the `user` fields (default: the administrator's) and extra `cluster` fields to `file`. */
  writeKubeconfig(
    user: object = { token: this.#token },
    cluster: object = {},
    file = join(this.directory, `${randomUUID()}.kubeconfig`),
  ): string {
    const ca = readFileSync(this.caFile, 'base64');
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'test', cluster: { server: this.url, 'certificate-authority-data': ca, ...cluster } }],
      users: [{ name: 'test', user }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
      'current-context': 'test',
    };
    writeFileSync(file, JSON.stringify(config), { mode: 0o600 });
    return file;
  }

  async killApiServer(): Promise<void> {
    await this.#apiServer?.kill();
  }

  /** Starts kube-apiserver. After `killApiServer`, restarts it with the same port and data. */
  async startApiServer(): Promise<void> {
    this.#apiServer = this.#startProgram('kube-apiserver', [
      `--etcd-servers=${this.etcdUrl}`,
      `--cert-dir=${this.directory}`,
      `--secure-port=${this.port}`,
      '--bind-address=127.0.0.1',
      '--advertise-address=127.0.0.1',
      '--endpoint-reconciler-type=none',
      '--service-cluster-ip-range=10.0.0.0/24',
      '--authorization-mode=RBAC',
      `--token-auth-file=${join(this.directory, 'tokens.csv')}`,
      `--service-account-key-file=${this.#keyFile}`,
      `--service-account-signing-key-file=${this.#keyFile}`,
      '--service-account-issuer=https://kubernetes.default.svc',
      ...(this.#options.apiServerFlags ?? []),
    ]);
    await this.#apiServer.waitUntil('kube-apiserver to be ready', async () => {
      const ready = await sendHttpsRequest(`${this.url}/readyz`, { ca: readFileSync(this.caFile) });
      return ready.status === 200 && this.client.get('/api/v1/namespaces/default');
    });
  }

  async stop(): Promise<void> {
    this.#client?.close();
    await Promise.all(this.#programs.map((program) => program.kill()));
    removeDirectory(this.directory);
  }

  async #startEtcd(): Promise<void> {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    writeFileSync(this.#keyFile, privateKey.export({ type: 'sec1', format: 'pem' }));
    const users = USERS.map((name) => `${this.#token}-${name},${name},${name}\n`);
    writeFileSync(join(this.directory, 'tokens.csv'), `${this.#token},admin,admin,system:masters\n${users.join('')}`);
    const peerUrl = `http://127.0.0.1:${await findFreePort()}`;
    const etcd = this.#startProgram('etcd', [
      `--data-dir=${join(this.directory, 'etcd')}`,
      `--listen-client-urls=${this.etcdUrl}`,
      `--advertise-client-urls=${this.etcdUrl}`,
      `--listen-peer-urls=${peerUrl}`,
      `--initial-advertise-peer-urls=${peerUrl}`,
      `--initial-cluster=default=${peerUrl}`,
      '--unsafe-no-fsync',
    ]);
    await etcd.waitUntil('etcd to be healthy', async () => (await fetch(`${this.etcdUrl}/health`)).ok);
  }

  #startControllers(controllers: readonly string[]): void {
    this.#startProgram('kube-controller-manager', [
      `--kubeconfig=${this.kubeconfig}`,
      `--controllers=${controllers.join()}`,
      `--service-account-private-key-file=${this.#keyFile}`,
      `--root-ca-file=${this.caFile}`,
      '--leader-elect=false',
      '--secure-port=0',
    ]);
  }

  #startProgram(name: Tool, args: readonly string[]): Program {
    const program = new Program(getToolPath(name), args);
    this.#programs.push(program);
    return program;
  }
}

function requireSuccess(result: ProcessResult): ProcessResult {
  if (result.status !== 0) throw new Error(`kubectl failed:\n${result.stderr}`);
  return result;
}
