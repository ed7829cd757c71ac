import { cpSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { loadAll } from 'js-yaml';
import { valueAt } from '../../src/core/json.ts';
import { Balancer } from './balancer.ts';
import type { ControlPlane } from './control-plane.ts';
import { runFleetgate, startFleetgate, type Fleetgate, type ServeOptions } from './fleetgate.ts';
import { createTempDirectory, waitUntil } from './processes.ts';

export const DEPLOY_DIRECTORY = fileURLToPath(new URL('../../deploy', import.meta.url));
const NAMESPACE = 'fleetgate';

interface PodSpec {
  readonly serviceAccountName: string;
  readonly containers: [Container];
  readonly volumes: { name: string; configMap?: { name: string }; secret?: { secretName: string } }[];
}

interface Container {
  readonly args: string[];
  readonly env?: { name: string; value?: string }[];
  readonly volumeMounts: { name: string; mountPath: string }[];
}

interface Manifest {
  readonly kind: string;
  spec?: object;
  readonly webhooks?: { clientConfig: { service: { port: number } } }[];
}

/**
 * Returns a copy of the directory `deploy` with `config`, updated by `fleetgate manifests --update`.
 * @param modulePaths Files to add to the ConfigMap beside the config.
 */
export async function createDeployDirectory(
  config: object,
  deploy = DEPLOY_DIRECTORY,
  fleetgate = runFleetgate,
  modulePaths: readonly string[] = [],
): Promise<string> {
  const copy = realpathSync(createTempDirectory());
  cpSync(deploy, copy, { recursive: true });
  const file = join(copy, 'base/config.yaml');
  writeFileSync(file, JSON.stringify(config));
  for (const path of modulePaths) {
    cpSync(path, join(copy, 'base', basename(path)));
    const kustomization = join(copy, 'base/kustomization.yaml');
    writeFileSync(kustomization, readFileSync(kustomization, 'utf8').replace('files: [', `$&${basename(path)}, `));
  }
  const { status, stderr } = await fleetgate(['manifests', '--config', file, '--update', copy]);
  if (status !== 0) throw new Error(stderr);
  return copy;
}

/** Writes a kustomization of `base` (the base or an overlay) and `components`, and returns its directory. */
export function createKustomization(base: string, components: readonly string[], deploy = DEPLOY_DIRECTORY): string {
  const directory = realpathSync(createTempDirectory());
  const getRelativePath = (target: string): string => relative(directory, join(deploy, target));
  const kustomization = {
    resources: [getRelativePath(base)],
    components: components.map((name) => getRelativePath(`components/${name}`)),
  };
  writeFileSync(join(directory, 'kustomization.yaml'), JSON.stringify(kustomization));
  return directory;
}

/** A kustomization of deploy/, applied to a control plane that has no nodes: replicas are local processes. */
export class Installation {
  readonly #replicas: Fleetgate[] = [];
  readonly plane: ControlPlane;
  /** The load balancer that the Service resolves to. */
  readonly balancer: Balancer;
  /** The kustomization directory that `reapply` applies. */
  kustomization: string;

  private constructor(plane: ControlPlane, balancer: Balancer, kustomization: string) {
    this.plane = plane;
    this.balancer = balancer;
    this.kustomization = kustomization;
  }

  /** Applies the manifests, and starts no replica. */
  static async apply(plane: ControlPlane, kustomization = join(DEPLOY_DIRECTORY, 'base')): Promise<Installation> {
    const installation = new Installation(plane, await Balancer.start(), kustomization);
    await installation.reapply();
    return installation;
  }

  /**
   * Runs `kubectl apply` with `flags`, such as `--server-side`. Only the Service's address differs from the manifests.
   */
  async reapply(flags: readonly string[] = []): Promise<void> {
    const items = loadAll(await this.plane.kubectlOk(['kustomize', this.kustomization])) as Manifest[];
    for (const item of items) {
      if (item.kind === 'Service') item.spec = { type: 'ExternalName', externalName: 'localhost' };
      for (const { clientConfig } of item.webhooks ?? []) clientConfig.service.port = this.balancer.port;
    }
    const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
    await this.plane.kubectlOk(['apply', ...flags, '-f', '-'], { input });
  }

  /**
   * Runs the stored Deployment's container with `flags` appended. Waits until the balancer routes to it or, with
   * `waitFor: '/healthz'`, only until it listens.
   */
  async startReplica(flags: readonly string[] = [], options: ServeOptions = {}): Promise<Fleetgate> {
    const { args, env } = await prepareContainer(this.plane, await fetchPodSpec(this.plane));
    const replica = await startFleetgate([...args.slice(1), ...flags], {
      certDir: null,
      ...options,
      env: { ...env, ...options.env },
    });
    this.#replicas.push(replica);
    void this.balancer.monitorBackend(replica, replica.program.exited);
    if (options.waitFor !== '/healthz')
      await waitUntil('the replica to become a Service endpoint', () => this.balancer.isBackendReady(replica));
    return replica;
  }

  /** Kills every replica, and leaves the Service with no endpoint. */
  async killReplicas(): Promise<void> {
    await Promise.all(this.#replicas.splice(0).map((replica) => replica.kill()));
  }

  /** Stops the replicas and the balancer, but not the control plane. */
  async stop(): Promise<void> {
    await this.killReplicas();
    await this.balancer.stop();
  }
}

/** Returns the pod spec of the stored Deployment. */
export async function fetchPodSpec({ client }: ControlPlane): Promise<unknown> {
  const deployment = await client.call('GET', `/apis/apps/v1/namespaces/${NAMESPACE}/deployments/fleetgate`);
  return valueAt(deployment, 'spec', 'template', 'spec');
}

/**
 * Writes the volumes of `podSpec` to a temporary directory, and returns its container's arguments and environment with
 * a local address, mount paths and credentials.
 */
export async function prepareContainer(
  plane: ControlPlane,
  podSpec: unknown,
): Promise<{ args: string[]; env: NodeJS.ProcessEnv }> {
  const { serviceAccountName, containers, volumes } = podSpec as PodSpec;
  const [{ args, env = [], volumeMounts }] = containers;
  const root = createTempDirectory();
  for (const { name, mountPath } of volumeMounts) {
    const { configMap, secret } = volumes.find((volume) => volume.name === name) ?? {};
    const source = configMap ? `configmaps/${configMap.name}` : `secrets/${secret?.secretName ?? ''}`;
    const { data } = await plane.client.call('GET', `/api/v1/namespaces/${NAMESPACE}/${source}`);
    mkdirSync(root + mountPath, { recursive: true });
    for (const [file, text] of Object.entries(data as Record<string, string>))
      writeFileSync(join(root, mountPath, file), text, { encoding: secret ? 'base64' : 'utf8', mode: 0o440 });
  }

  const kubeconfig = await plane.createServiceAccountKubeconfig(NAMESPACE, serviceAccountName);
  const config = JSON.parse(readFileSync(kubeconfig, 'utf8')) as { contexts: [{ context: { namespace?: string } }] };
  config.contexts[0].context.namespace = NAMESPACE;
  writeFileSync(kubeconfig, JSON.stringify(config));

  const toLocalArgument = (arg: string): string =>
    arg.replace(/^--host=.*/, '--host=127.0.0.1').replace('=/', `=${root}/`);
  return {
    args: [...args.map(toLocalArgument), `--kubeconfig=${kubeconfig}`],
    env: {
      KUBERNETES_SERVICE_HOST: '127.0.0.1',
      KUBERNETES_SERVICE_PORT: String(plane.port),
      ...Object.fromEntries(env.map(({ name, value }) => [name, value])),
    },
  };
}
