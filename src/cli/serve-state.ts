import type { Logger } from 'pino';
import type { KubeClient } from '../cluster/client.ts';
import { NO_STATE, StaticState } from '../cluster/static-state.ts';
import { UserError } from '../core/errors.ts';
import { getResourceName } from '../core/kind.ts';
import type { Pack } from '../core/pack.ts';
import type { ClusterState } from '../core/state.ts';
import type { ResourceFreshness } from '../webhook/gauges.ts';
import { connectToCluster } from './connect.ts';

export interface StateFlags {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly state?: readonly string[];
}

export interface ServedState {
  readonly state: ClusterState;
  readonly description: string;
  readonly client?: KubeClient;
  readonly getNotReadyReason: () => string | undefined;
  readonly getFreshness: () => ResourceFreshness[];
}

export function isRunningInPod(): boolean {
  return Boolean(process.env.KUBERNETES_SERVICE_HOST);
}

/**
 * Opens the cluster state for `serve`. Connects to a cluster only with `--kubeconfig` or inside a pod, never implicitly
 * through ~/.kube/config.
 */
export async function openState(flags: StateFlags, packs: readonly Pack[], log: Logger): Promise<ServedState> {
  if (flags.context !== undefined && flags.kubeconfig === undefined)
    throw new UserError('--context needs --kubeconfig');
  if (flags.state) {
    const { openStateFiles } = await import('./state-files.ts');
    return createStaticServedState((await openStateFiles(flags.state)).state, flags.state.join(', '));
  }
  if (flags.kubeconfig === undefined && !isRunningInPod()) {
    log.warn('no cluster state, so the rules that read it are skipped; give --kubeconfig or --state');
    return createStaticServedState(new StaticState([], NO_STATE), 'none');
  }

  const client = await connectToCluster(flags.kubeconfig === undefined ? 'pod' : flags, (line) => log.info(line));
  const { LiveState } = await import('../cluster/live-state.ts');
  const state = new LiveState(client, packs, log);
  return {
    state,
    client,
    description: client.server,
    getNotReadyReason: () => state.watchers.find(({ isInitialized }) => !isInitialized)?.stores.incomplete?.message,
    getFreshness: () =>
      state.watchers
        .filter(({ isIdle }) => !isIdle)
        .map(({ resource, stores, confirmedAt }) => ({
          resource: getResourceName(resource),
          readable: !stores.incomplete,
          optional: resource.onlyIn !== undefined,
          confirmedAt,
        })),
  };
}

function createStaticServedState(state: ClusterState, description: string): ServedState {
  return { state, description, getNotReadyReason: () => undefined, getFreshness: () => [] };
}
