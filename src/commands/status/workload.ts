import { getApiPath } from '../../cluster/api-path.ts';
import { hasStatus } from '../../cluster/api-error.ts';
import type { KubeClient } from '../../cluster/client.ts';
import { getErrorMessage } from '../../core/errors.ts';
import { stringAt, valueAt, type JsonObject } from '../../core/json.ts';
import { metaOf, type Labels } from '../../core/object.ts';
import { quoteShellArgument, truncateText } from '../../core/text.ts';
import {
  createFailedCheck,
  createOkCheck,
  formatLogHint,
  createUncheckedCheck,
  createWarningCheck,
  type StatusCheck,
} from './check.ts';
import type { ServiceReference } from './registration.ts';

interface DeploymentState {
  readonly desiredCount: number;
  readonly readyCount: number;
  /** The reasons why some pods are not ready or were not created. */
  readonly causes: readonly string[];
  /** Whether a pod is in a back-off, or the rollout has failed or exceeded its progress deadline. */
  readonly isStalled: boolean;
}

/** The state of the Deployment that has the Service's name, or the reason why it is unknown. */
export type Workload =
  DeploymentState | { readonly missing: 'Service' | 'Deployment' } | { readonly forbidden: string };

interface NotReadyCause {
  readonly text: string;
  readonly isStalled: boolean;
}

export async function readWorkload(client: KubeClient, service: ServiceReference): Promise<Workload> {
  const getObject = (group: string, plural: string): Promise<JsonObject | undefined> =>
    client.get(getApiPath({ group, versions: ['v1'], plural }, service));
  try {
    if (!(await getObject('', 'services'))) return { missing: 'Service' };
    const deployment = await getObject('apps', 'deployments');
    if (!deployment) return { missing: 'Deployment' };
    const desiredCount = Number(valueAt(deployment, 'spec', 'replicas') ?? 1);
    const readyCount = Number(valueAt(deployment, 'status', 'readyReplicas') ?? 0);
    const existingCount = Number(valueAt(deployment, 'status', 'replicas') ?? 0);
    const causes =
      readyCount < Math.max(desiredCount, existingCount) ? await findNotReadyCauses(client, deployment) : [];
    return {
      desiredCount,
      readyCount,
      causes: causes.map(({ text }) => text),
      isStalled: causes.some(({ isStalled }) => isStalled),
    };
  } catch (error) {
    if (hasStatus(error, 403)) return { forbidden: getErrorMessage(error) };
    throw error;
  }
}

/**
 * Compares the ready and desired replica counts of `workload`.
 * @param respondedCount The number of replicas that reported ready in a dry run, which is more recent than the
 * Deployment's status.
 */
export function checkWorkload(
  workload: Workload,
  { namespace, name }: ServiceReference,
  respondedCount: number,
): StatusCheck {
  if ('forbidden' in workload)
    return createUncheckedCheck(
      'replicas',
      workload.forbidden,
      `request the get permission on services and deployments in ${namespace}`,
    );
  if ('missing' in workload) {
    const message = `there is no ${workload.missing} ${namespace}/${name}`;
    if (respondedCount > 0)
      return createWarningCheck('replicas', `${message}, so replicas are not counted`, "give it the Service's name");
    return createFailedCheck('replicas', message, 'apply the manifests again');
  }

  const { desiredCount, causes, isStalled } = workload;
  const readyCount = Math.max(workload.readyCount, respondedCount);
  const summary = `${readyCount} of ${desiredCount} ready in Deployment ${namespace}/${name}`;
  if (desiredCount === 0 && readyCount === 0)
    return createFailedCheck(
      'replicas',
      summary,
      `kubectl scale -n ${quoteShellArgument(namespace)} deployment/${quoteShellArgument(name)} --replicas=2`,
    );
  if (readyCount < desiredCount || causes.length > 0) {
    const remedy = `a replica exits on an invalid config; ${formatLogHint(namespace)}, and the pods' events`;
    return (readyCount === 0 || isStalled ? createFailedCheck : createWarningCheck)(
      'replicas',
      [summary, ...causes].join('; '),
      remedy,
    );
  }
  if (respondedCount > 0 && respondedCount < readyCount) {
    const message = `${summary}, but the dry runs reached only ${respondedCount}, so the others' config and state are not shown`;
    return createWarningCheck(
      'replicas',
      message,
      'run this again; session affinity or topology-aware routing can hide a replica',
    );
  }
  return createOkCheck('replicas', summary);
}

async function findNotReadyCauses(client: KubeClient, deployment: JsonObject): Promise<NotReadyCause[]> {
  const labels = (valueAt(deployment, 'spec', 'selector', 'matchLabels') ?? {}) as Labels;
  const labelSelector = Object.entries(labels)
    .map((label) => label.join('='))
    .join();
  const path = getApiPath({ group: '', versions: ['v1'], plural: 'pods' }, { namespace: metaOf(deployment).namespace });
  // A quota or security policy that rejects the pods is visible only in the Deployment's conditions.
  const causes = getStatusConditions(deployment)
    .filter(({ type, reason }) => type === 'ReplicaFailure' || reason === 'ProgressDeadlineExceeded')
    .map((condition): NotReadyCause => ({ text: formatCondition(condition), isStalled: true }));
  try {
    for await (const { items } of client.listPages(path, { query: { labelSelector } }))
      causes.push(...items.flatMap(getPodNotReadyCauses));
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    causes.push({ text: 'you may not list its pods to see why some are not ready', isStalled: false });
  }
  return causes;
}

function getPodNotReadyCauses(pod: JsonObject): NotReadyCause[] {
  const { name, deleting } = metaOf(pod);
  const conditions = getStatusConditions(pod);
  if (deleting || conditions.some(({ type, status }) => type === 'Ready' && status === 'True')) return [];
  const cause =
    valueAt(pod, 'status', 'containerStatuses', 0, 'state', 'waiting') ??
    conditions.find(({ status }) => status === 'False');
  return [
    {
      text: `pod ${name}: ${formatCondition(cause) || 'not ready'}`,
      isStalled: stringAt(cause, 'reason').endsWith('BackOff'),
    },
  ];
}

function getStatusConditions(object: JsonObject): JsonObject[] {
  return (valueAt(object, 'status', 'conditions') ?? []) as JsonObject[];
}

function formatCondition(condition: unknown): string {
  const message = truncateText(stringAt(condition, 'message'), 200);
  return stringAt(condition, 'reason') + (message && ` (${message})`);
}
