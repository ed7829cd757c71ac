import type { JsonObject } from '../../src/core/json.ts';
import { readSources } from '../../src/workspace/files.ts';
import { Workspace } from '../../src/workspace/workspace.ts';
import { parseSourceObjects } from '../../src/workspace/objects.ts';

/** Reads the objects in `paths` in the same way as `--state`. */
export async function readObjects(paths: readonly string[]): Promise<JsonObject[]> {
  return parseSourceObjects(await readSources(new Workspace(), paths), paths);
}
