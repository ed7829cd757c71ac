import { ControlPlane, type ControlPlaneOptions } from './control-plane.ts';
import { startFleetgate, type Fleetgate, type ServeOptions } from './fleetgate.ts';
import { findFreePort, waitUntil } from './processes.ts';

export interface GatedCluster {
  readonly plane: ControlPlane;
  readonly fleetgate: Fleetgate;
  stop(): Promise<void>;
}

interface WebhookConfiguration {
  readonly webhooks?: readonly { readonly rules?: readonly { apiGroups: string[]; resources: string[] }[] }[];
}

/** Objects that the upstream CRDs accept, so that they reach both the mutating and the validating phase. */
const PROBES = [
  createProbe('cluster.open-cluster-management.io', 'v1', 'ManagedCluster', '', { hubAcceptsClient: false }),
  createProbe('machine.openshift.io', 'v1beta1', 'MachineSet', '/namespaces/default', {}),
  createProbe('core.kubefed.io', 'v1beta1', 'KubeFedConfig', '/namespaces/default', { scope: 'Namespaced' }),
];

/** Starts a control plane with fleetgate registered as its webhook. `options.flags` are extra flags for `serve`. */
export async function startGatedCluster(
  options: ControlPlaneOptions & { readonly flags?: readonly string[] },
): Promise<GatedCluster> {
  const plane = await ControlPlane.start(options);
  try {
    const fleetgate = await registerFleetgate(plane, options.flags);
    const stop = async (): Promise<void> => {
      await fleetgate.kill();
      await plane.stop();
    };
    return { plane, fleetgate, stop };
  } catch (error) {
    await plane.stop();
    throw error;
  }
}

/** Starts `serve --kubeconfig … --register …`, and waits until the API server calls it. */
export async function registerFleetgate(
  plane: ControlPlane,
  flags: readonly string[] = [],
  options: ServeOptions = {},
): Promise<Fleetgate> {
  const port = options.port ?? (await findFreePort());
  const register = ['--kubeconfig', plane.kubeconfig, '--register', `https://127.0.0.1:${port}`];
  const fleetgate = await startFleetgate([...register, ...flags], { ...options, port });
  try {
    await waitForWebhookCalls(plane, fleetgate);
  } catch (error) {
    await fleetgate.kill();
    throw error;
  }
  return fleetgate;
}

/** Sends dry-run requests until `fleetgate` has received a review at each endpoint registered for an installed kind. */
async function waitForWebhookCalls(plane: ControlPlane, fleetgate: Fleetgate): Promise<void> {
  for (const [type, endpoint] of [
    ['mutating', 'mutate'],
    ['validating', 'validate'],
  ] as const) {
    const { items } = await plane.client.call(
      'GET',
      `/apis/admissionregistration.k8s.io/v1/${type}webhookconfigurations`,
    );
    const rules = (items as WebhookConfiguration[]).flatMap(({ webhooks = [] }) =>
      webhooks.flatMap(({ rules = [] }) => rules),
    );
    const fetchReviewMetrics = async (): Promise<string> =>
      (await fleetgate.fetchMetrics())
        .split('\n')
        .filter((line) => line.includes(`${endpoint}"`))
        .join();
    for (const { group, plural, path, body } of PROBES) {
      const isCovered = rules.some((rule) => rule.apiGroups.includes(group) && rule.resources.includes(plural));
      if (!isCovered || !(await plane.client.get(path))) continue;
      const initialMetrics = await fetchReviewMetrics();
      await waitUntil(`the API server to call /${endpoint}`, async () => {
        // A denial also proves that the webhook was called.
        const failure = await plane.client.call('POST', path, { body, query: { dryRun: 'All' } }).then(
          () => undefined,
          (error: unknown) => error as Error,
        );
        if ((await fetchReviewMetrics()) !== initialMetrics) return true;
        if (failure) throw failure;
        return false;
      });
      break;
    }
  }
}

function createProbe(
  group: string,
  version: string,
  kind: string,
  scope: string,
  spec: object,
): { group: string; plural: string; path: string; body: object } {
  const plural = `${kind.toLowerCase()}s`;
  const body = { apiVersion: `${group}/${version}`, kind, metadata: { name: 'probe' }, spec };
  return { group, plural, path: `/apis/${group}/${version}${scope}/${plural}`, body };
}
