import { toCacheItem, type ClusterView } from '../../core/cluster.ts';
import { warning } from '../../core/finding.ts';
import { defineRule, type Scenario } from '../../core/rule.ts';
import { formatNumber } from '../../core/text.ts';
import { CLUSTER_AUTOSCALER } from '../../kinds/autoscaler.ts';
import { MACHINE_NAMESPACE } from '../../kinds/machine-api.ts';
import { createUnionSubject } from '../../schema/subject.ts';
import {
  createExampleClusterAutoscaler,
  createExampleMachineAutoscaler,
  createExampleScaleTarget,
} from './examples.ts';
import {
  clusterAutoscalers,
  controlPlaneSets,
  getResourceLimits,
  machineAutoscalers,
  machineSets,
  CLUSTER_AUTOSCALER_NAME,
  type Capacity,
} from './resources.ts';
import { clusterAutoscaler, machineAutoscaler } from './subjects.ts';

const LIMITS = [
  { resource: 'nodes', unit: 'nodes', path: ['maxNodesTotal'] },
  { resource: 'cores', unit: 'cores', path: ['cores', 'max'] },
  { resource: 'memory', unit: 'GiB of memory', path: ['memory', 'max'] },
] as const;

const createScenario = (maxNodesTotal: number): Scenario => ({
  object: createExampleClusterAutoscaler({ resourceLimits: { maxNodesTotal } }),
  state: [createExampleScaleTarget('workers'), createExampleScaleTarget('infra', 3), createExampleMachineAutoscaler()],
});

export const limitsCoverMaximums = defineRule({
  id: 'autoscaler/limits-cover-maximums',
  summary: "The cluster's limits should allow for every MachineAutoscaler's maxReplicas.",
  why: 'The limits count every node, also the control plane and sets that are not autoscaled. Scaling stops at the limit, and pods stay pending.',
  subject: createUnionSubject<object>('autoscaler', [clusterAutoscaler, machineAutoscaler]),
  severity: 'warn',
  reads: [clusterAutoscalers, machineAutoscalers, machineSets, controlPlaneSets],
  check: (_autoscaler, at, context) => {
    const { cluster, object } = context;
    if (context.kind === CLUSTER_AUTOSCALER.kind) {
      return findExceededLimits(getResourceLimits(object), cluster).map(({ path, text }) =>
        warning(
          at.child('spec', 'resourceLimits', ...path),
          `${text}, so scaling stops early; raise this limit, or lower the MachineAutoscalers' maxReplicas`,
        ),
      );
    }
    // Reported only on a write that raises the maximum, so that an audit reports each limit once.
    const reviewedAutoscaler = toCacheItem(machineAutoscalers, object);
    if (
      context.oldObject &&
      reviewedAutoscaler.maxReplicas <= toCacheItem(machineAutoscalers, context.oldObject).maxReplicas
    )
      return [];
    const limits = cluster.get(clusterAutoscalers, CLUSTER_AUTOSCALER_NAME)?.limits;
    return (limits ? findExceededLimits(limits, cluster, reviewedAutoscaler) : []).map(({ path, text }) =>
      warning(
        at.child('spec', 'maxReplicas'),
        `${text}, so scaling stops early; lower this, or raise resourceLimits.${path.join('.')} of the ClusterAutoscaler`,
      ),
    );
  },
  examples: { failing: createScenario(8), passing: createScenario(9) },
});

/**
 * Returns the `limits` that the cluster exceeds when every autoscaled MachineSet is at its `maxReplicas`. Unknown
 * quantities count as 0.
 */
function findExceededLimits(
  limits: Capacity,
  cluster: ClusterView,
  reviewedAutoscaler?: { readonly name: string; readonly target: string; readonly maxReplicas: number },
): { path: readonly string[]; text: string }[] {
  const activeLimits = LIMITS.filter(({ resource }) => limits[resource] > 0);
  if (activeLimits.length === 0) return [];
  const otherAutoscalers = cluster
    .list(machineAutoscalers, MACHINE_NAMESPACE)
    .filter(({ name }) => name !== reviewedAutoscaler?.name);
  const maxReplicasByTarget = new Map(
    [...otherAutoscalers, ...(reviewedAutoscaler ? [reviewedAutoscaler] : [])].map((autoscaler) => [
      autoscaler.target,
      autoscaler.maxReplicas,
    ]),
  );
  if (maxReplicasByTarget.size === 0) return [];

  const setsByName = new Map(cluster.list(machineSets, MACHINE_NAMESPACE).map((set) => [set.name, set]));
  const total = { nodes: cluster.list(controlPlaneSets, MACHINE_NAMESPACE)[0]?.replicas ?? 0, cores: 0, memory: 0 };
  for (const name of new Set([...setsByName.keys(), ...maxReplicasByTarget.keys()])) {
    const { replicas = 0, machineCapacity = { nodes: 1, cores: 0, memory: 0 } } = setsByName.get(name) ?? {};
    for (const { resource } of activeLimits)
      total[resource] += (maxReplicasByTarget.get(name) ?? replicas) * machineCapacity[resource];
  }
  return activeLimits
    .filter(({ resource }) => total[resource] > limits[resource])
    .map(({ resource, unit, path }) => ({
      path,
      text: `with every set at its maximum the cluster has at least ${formatNumber(Math.ceil(total[resource]))} ${unit}, and the limit is ${formatNumber(limits[resource])}`,
    }));
}
