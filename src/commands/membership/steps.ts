// Joins may run concurrently. Each annotates the objects that it writes with its join ID, and undoes only those that
// still have that ID. A join that depends on an annotated object first claims it by removing the annotation. Every
// update and delete is conditional on the version that was read.
import { randomUUID } from 'node:crypto';
import { getApiPath } from '../../cluster/api-path.ts';
import { hasStatus } from '../../cluster/api-error.ts';
import { UserError } from '../../core/errors.ts';
import { jsonEqual, stringAt, type JsonObject } from '../../core/json.ts';
import { getApiVersion } from '../../core/kind.ts';
import { metaOf } from '../../core/object.ts';
import { KUBEFED } from '../../kinds/kubefed.ts';
import type { ObjectRef, DesiredObject } from './objects.ts';
import { createRequiredPermission, type RequiredPermission } from './permissions.ts';
import type { TargetCluster } from './target-cluster.ts';

const JOIN_ID_ANNOTATION = 'fleetgate.dev/join-id';
const MAX_CONFLICT_ATTEMPTS = 5;
const CONFLICT_MESSAGE = 'someone else has changed it';

/** The result of an undo. If the write was kept, `keptMessage` gives the reason. */
export type UndoResult = 'undone' | 'nothing to undo' | { readonly keptMessage: string };

export interface MembershipStep {
  readonly cluster: TargetCluster;
  /** For example, `create Secret a/b in the host`. */
  readonly description: string;
  /** The permissions that `run` and `undo` require. */
  readonly requiredPermissions: readonly RequiredPermission[];
  /** Performs the step. Returns false if no change was needed. */
  run(interrupt?: AbortSignal): Promise<boolean>;
  /** Reverts the step. Safe to call whether or not `run` took effect. */
  undo?(signal: AbortSignal): Promise<UndoResult>;
}

const getJoinId = (object: JsonObject | undefined): string | undefined =>
  metaOf(object).annotations[JOIN_ID_ANNOTATION];
const getUid = (object: JsonObject | undefined): string => stringAt(object, 'metadata', 'uid');
const createInUseResult = (cluster: TargetCluster, ref: ObjectRef): UndoResult => ({
  keptMessage: `keep ${cluster.describeObject(ref)}, which another join uses`,
});

function withJoinId(object: JsonObject, joinId: string | undefined): JsonObject {
  const annotations = { ...metaOf(object).annotations, [JOIN_ID_ANNOTATION]: joinId };
  return { ...object, metadata: { ...(object.metadata as object), annotations } };
}

/**
 * Returns the step that creates `desired` in `cluster`.
 * @param getContent Supplies fields that depend on earlier steps.
 */
export function planCreate(
  cluster: TargetCluster,
  desired: DesiredObject,
  getContent = (): JsonObject => desired.content,
): MembershipStep {
  const joinId = randomUUID();
  let created: JsonObject | undefined;
  return {
    cluster,
    description: `create ${cluster.describeObject(desired)}`,
    requiredPermissions: [
      createRequiredPermission('create', desired),
      createRequiredPermission('get', desired),
      createRequiredPermission('delete', desired),
    ],
    run: async () => {
      created = await postObject(cluster, { ...desired, content: getContent() }, joinId);
      return true;
    },
    undo: (signal) =>
      retryOnConflict(cluster, desired, signal, async (current) => {
        if (!current) return 'nothing to undo';
        if (getJoinId(current) !== joinId)
          return getUid(current) === getUid(created) ? createInUseResult(cluster, desired) : 'nothing to undo';
        if (!metaOf(current).deleting) await deleteWithPreconditions(cluster, desired, current, signal);
        return 'undone';
      }),
  };
}

/**
 * Returns the step that creates the namespace `desired`. It is never undone: deleting a namespace deletes its contents,
 * and no precondition prevents other clients from adding objects to it.
 */
export function planCreateNamespace(cluster: TargetCluster, desired: DesiredObject): MembershipStep {
  const joinId = randomUUID();
  return {
    cluster,
    description: `create ${cluster.describeObject(desired)}`,
    requiredPermissions: [createRequiredPermission('create', desired), createRequiredPermission('get', desired)],
    run: async () => {
      try {
        await postObject(cluster, desired, joinId);
        return true;
      } catch (error) {
        if (hasStatus(error, 409)) return false;
        throw error;
      }
    },
    undo: async (signal) =>
      getJoinId(await cluster.getObject(desired, { signal })) === joinId
        ? { keptMessage: `keep ${cluster.describeObject(desired)}, which others may have begun to use` }
        : 'nothing to undo',
  };
}

/**
 * Returns the step that removes the join ID from `stored`, or no step if it has none. It is never undone, because a
 * third join may have read the object without the ID.
 */
export function planClaim(cluster: TargetCluster, ref: ObjectRef, stored: JsonObject | undefined): MembershipStep[] {
  if (getJoinId(stored) === undefined) return [];
  const run = (): Promise<boolean> =>
    retryOnConflict(cluster, ref, undefined, async (current) => {
      if (!current || getUid(current) !== getUid(stored) || metaOf(current).deleting)
        throw new UserError('someone else has deleted it');
      // The other join may have rolled back its update of a KubeFedCluster since `stored` was read.
      if (!jsonEqual(current.spec, stored?.spec)) throw new UserError(CONFLICT_MESSAGE);
      if (getJoinId(current) !== undefined) await putObject(cluster, ref, withJoinId(current, undefined));
      return true;
    });
  return [
    {
      cluster,
      description: `take over ${cluster.describeObject(ref)}`,
      requiredPermissions: [createRequiredPermission('get', ref), createRequiredPermission('update', ref)],
      run,
    },
  ];
}

/**
 * Returns the step that sets the top-level `field` to `getValue()`. It fails if `field` differs from that of `stored`.
 */
export function planUpdate(
  cluster: TargetCluster,
  ref: ObjectRef,
  stored: JsonObject,
  field: string,
  getValue: () => object,
): MembershipStep {
  const joinId = randomUUID();
  let isWritten = false;
  return {
    cluster,
    description: `update ${cluster.describeObject(ref)}`,
    requiredPermissions: [createRequiredPermission('get', ref), createRequiredPermission('update', ref)],
    run: () =>
      retryOnConflict(cluster, ref, undefined, async (current) => {
        if (!current || !jsonEqual(current[field], stored[field])) throw new UserError(CONFLICT_MESSAGE);
        if (jsonEqual(current[field], getValue())) return false;
        await putObject(cluster, ref, withJoinId({ ...current, [field]: getValue() }, joinId));
        return (isWritten = true);
      }),
    undo: (signal) =>
      retryOnConflict(cluster, ref, signal, async (current) => {
        if (!current || !jsonEqual(current[field], getValue())) return 'nothing to undo';
        if (getJoinId(current) !== joinId) return isWritten ? createInUseResult(cluster, ref) : 'nothing to undo';
        await putObject(cluster, ref, withJoinId({ ...current, [field]: stored[field] }, undefined), signal);
        return 'undone';
      }),
  };
}

/**
 * Returns the step that deletes `stored`. It fails if the object was recreated since it was read, or a join has written
 * or claimed it.
 */
export function planDelete(cluster: TargetCluster, ref: ObjectRef, stored: JsonObject): MembershipStep {
  const run = async (): Promise<boolean> => {
    // KubeFed updates a KubeFedCluster's status every few seconds, so only its UID is a precondition.
    const expected = ref.kind === KUBEFED.cluster ? { metadata: { uid: getUid(stored) } } : stored;
    await deleteWithPreconditions(cluster, ref, expected).catch((error: unknown) => {
      if (!hasStatus(error, 409)) throw error;
      return retryOnConflict(cluster, ref, undefined, async (current) => {
        if (!current) return;
        if (getUid(current) !== getUid(stored) || getJoinId(current) !== getJoinId(stored))
          throw new UserError(CONFLICT_MESSAGE);
        await deleteWithPreconditions(cluster, ref, current);
      });
    });
    return true;
  };
  return {
    cluster,
    description: `delete ${cluster.describeObject(ref)}`,
    requiredPermissions: [createRequiredPermission('delete', ref)],
    run,
  };
}

/** Calls `action` with the current object at `ref`, and retries with a fresh read after a 409 Conflict. */
async function retryOnConflict<T>(
  cluster: TargetCluster,
  ref: ObjectRef,
  signal: AbortSignal | undefined,
  action: (current: JsonObject | undefined) => Promise<T>,
): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await action(await cluster.getObject(ref, { signal }));
    } catch (error) {
      if (!hasStatus(error, 409) || attempt === MAX_CONFLICT_ATTEMPTS) throw error;
    }
  }
}

function postObject(
  cluster: TargetCluster,
  { kind, name, namespace, annotations, content }: DesiredObject,
  joinId: string,
): Promise<JsonObject> {
  const object = { apiVersion: getApiVersion(kind), kind: kind.kind, metadata: { name, namespace, annotations } };
  return cluster.client.call('POST', getApiPath(kind, { namespace }), {
    body: withJoinId({ ...object, ...content }, joinId),
  });
}

function putObject(
  cluster: TargetCluster,
  ref: ObjectRef,
  body: JsonObject,
  signal?: AbortSignal,
): Promise<JsonObject> {
  return cluster.client.call('PUT', getApiPath(ref.kind, ref), { body, signal });
}

async function deleteWithPreconditions(
  cluster: TargetCluster,
  ref: ObjectRef,
  stored: JsonObject,
  signal?: AbortSignal,
): Promise<void> {
  const resourceVersion = stringAt(stored, 'metadata', 'resourceVersion') || undefined;
  const body = { preconditions: { uid: getUid(stored), resourceVersion } };
  try {
    await cluster.client.call('DELETE', getApiPath(ref.kind, ref), { body, signal });
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
  }
}
