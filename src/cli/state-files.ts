import { KindRecognizer } from '../render/kind-recognizer.ts';
import { overlayState } from '../cluster/overlay.ts';
import { StaticState } from '../cluster/static-state.ts';
import type { Resource } from '../core/cluster.ts';
import { UserError } from '../core/errors.ts';
import { stringAt, type JsonObject } from '../core/json.ts';
import { getGroupVersionKind } from '../core/object.ts';
import type { ClusterState } from '../core/state.ts';
import { quote } from '../core/text.ts';
import { readSources } from '../workspace/files.ts';
import { parseSourceObjects, type ObjectValidator } from '../workspace/objects.ts';
import { Workspace } from '../workspace/workspace.ts';
import type { GroupSchemas } from '../schema/openapi/documents.ts';
import { KINDS } from '../kinds/index.ts';

export interface StateFiles {
  readonly state: ClusterState;
  /** The objects from the files that are not part of a snapshot. */
  readonly objects: readonly JsonObject[];
  /** The snapshot directory, if any. */
  readonly snapshot?: string;
  /** Returns the snapshot's schemas of an API group. */
  readonly readGroupSchemas?: (group: string) => GroupSchemas | undefined;
  /** Returns the snapshot's objects of `resources`, followed by `objects`. Used by `plan`. */
  readonly listAllObjects: (resources: readonly Resource[]) => readonly JsonObject[];
}

/** Opens the `paths` of `--state`: manifest files, a snapshot, or a snapshot overlaid with manifest files. */
export async function openStateFiles(paths: readonly string[]): Promise<StateFiles> {
  const found = await readSources(new Workspace(), paths);
  const objects = parseSourceObjects(found, paths, createIdentityValidator());
  const [snapshot, secondSnapshot] = found.snapshots;
  if (snapshot === undefined) return { state: new StaticState(objects), objects, listAllObjects: () => objects };
  if (secondSnapshot !== undefined)
    throw new UserError(`--state: ${snapshot} and ${secondSnapshot} are both snapshots; give one`);
  const { SavedState } = await import('../commands/snapshot/saved-state.ts');
  const { readStoredGroup } = await import('../commands/snapshot/schema-files.ts');
  const savedState = new SavedState(snapshot);
  return {
    state: overlayState(savedState, objects),
    objects,
    snapshot,
    readGroupSchemas: (group) => readStoredGroup(snapshot, group),
    listAllObjects: (resources) => [...resources.flatMap((resource) => savedState.listObjects(resource)), ...objects],
  };
}

/**
 * Returns a validator that reports a misspelled kind or a missing name. Such an object would be omitted from the state,
 * and rules would treat it as absent.
 */
function createIdentityValidator(): ObjectValidator {
  const kinds = new KindRecognizer(KINDS);
  return (object) => {
    const { group, kind } = getGroupVersionKind(object);
    const known = kinds.recognize(object);
    if (known?.covered.group !== group) return undefined;
    if (known.kind !== kind) return `the kind ${quote(kind)} does not exist; write ${quote(known.kind)}`;
    const hasName = ['name', 'generateName'].some((key) => stringAt(object, 'metadata', key) !== '');
    return hasName ? undefined : `a ${kind} has no metadata.name`;
  };
}
