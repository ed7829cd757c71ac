import { isObject, getListAt, stringAt, valueAt, type JsonObject } from '../core/json.ts';
import { metaOf, type Labels } from '../core/object.ts';
import { WITHHELD } from '../core/secrets.ts';
import { LAST_APPLIED } from '../kinds/last-applied.ts';
import { UNKNOWN } from '../lang/cel/values.ts';

export interface Taint {
  readonly key: string;
  readonly value: string;
  readonly effect: string;
  /** '' until the hub has set it. */
  readonly timeAdded: string;
}

/** The fields of a ManagedCluster that determine which Placements select it. */
export interface ClusterFacts {
  readonly labels: Labels;
  /** A value that a snapshot withheld is `UNKNOWN`. */
  readonly annotations: Readonly<Record<string, string | typeof UNKNOWN>> | undefined;
  readonly taints: readonly Taint[];
  readonly accepted: boolean;
  /** Undefined if the object has no `status`, as in a manifest file. */
  readonly status: ClusterStatus | undefined;
}

interface ClusterStatus {
  readonly claims: Labels;
  readonly conditions: readonly Readonly<Record<'type' | 'status' | 'reason', string>>[];
  readonly allocatable: unknown;
  readonly capacity: unknown;
  readonly version: unknown;
}

/** Fields that change often or are large. A CEL expression that reads one has an unknown result. */
export const OMITTED_FIELDS: ReadonlySet<string> = new Set([
  ...['uid', 'resourceVersion', 'generation', 'creationTimestamp', 'finalizers', 'ownerReferences', 'managedFields'],
  ...['leaseDurationSeconds', 'managedClusterClientConfigs', 'message', 'lastTransitionTime', 'observedGeneration'],
  LAST_APPLIED,
]);

/** Returns the fields `keys` of each item of `list`, as strings. */
export function pickStringFields<K extends string>(list: unknown, ...keys: readonly K[]): Record<K, string>[] {
  return getListAt(list).map(
    (item) => Object.fromEntries(keys.map((key) => [key, stringAt(item, key)])) as Record<K, string>,
  );
}

export function extractClusterFacts(object: JsonObject): ClusterFacts {
  const { labels, annotations } = metaOf(object);
  const { spec, status } = object;
  const others = Object.entries(annotations)
    .filter(([key]) => key !== LAST_APPLIED)
    .map(([key, value]) => [key, value === WITHHELD ? UNKNOWN : value] as const);
  return {
    labels,
    annotations: others.length > 0 ? Object.fromEntries(others) : undefined,
    taints: pickStringFields(valueAt(spec, 'taints'), 'key', 'value', 'effect', 'timeAdded'),
    accepted: valueAt(spec, 'hubAcceptsClient') === true,
    status: isObject(status) ? extractClusterStatus(status) : undefined,
  };
}

function extractClusterStatus({
  clusterClaims,
  conditions,
  allocatable,
  capacity,
  version,
}: JsonObject): ClusterStatus {
  return {
    claims: Object.fromEntries(
      getListAt(clusterClaims).map((claim) => [stringAt(claim, 'name'), stringAt(claim, 'value')]),
    ),
    conditions: pickStringFields(conditions, 'type', 'status', 'reason'),
    allocatable,
    capacity,
    version,
  };
}

/** Returns `cluster` with `UNKNOWN` as the value of every annotation. */
export function redactAnnotations<T extends ClusterFacts>(cluster: T): T {
  if (!cluster.annotations) return cluster;
  return { ...cluster, annotations: Object.fromEntries(Object.keys(cluster.annotations).map((key) => [key, UNKNOWN])) };
}

/** Returns the cluster as OCM passes it to CEL, without the empty fields that Go omits. */
export function toCelValue({
  name,
  labels,
  annotations,
  taints,
  accepted,
  status,
}: ClusterFacts & { name: string }): JsonObject {
  const { claims = {}, version, ...reported } = status ?? {};
  const clusterClaims = Object.entries(claims).map(([claim, value]) =>
    value ? { name: claim, value } : { name: claim },
  );
  return {
    apiVersion: 'cluster.open-cluster-management.io/v1',
    kind: 'ManagedCluster',
    metadata: { ...omitEmptyFields({ name, labels }), ...(annotations && { annotations }) },
    spec: { ...omitEmptyFields({ taints: taints.map(omitEmptyFields) }), hubAcceptsClient: accepted },
    status: { conditions: null, ...omitEmptyFields({ ...reported, clusterClaims }), version: version ?? {} },
  };
}

function omitEmptyFields(fields: object): JsonObject {
  const isEmpty = (value: unknown): boolean => !value || (typeof value === 'object' && Object.keys(value).length === 0);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value)));
}
