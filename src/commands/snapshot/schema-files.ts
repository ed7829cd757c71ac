// How a `--state` directory stores a cluster's schemas: one JSON file per API group, read on first use.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { KubeClient } from '../../cluster/client.ts';
import type { Discovery } from '../../cluster/discovery.ts';
import { getErrorMessage, UserError } from '../../core/errors.ts';
import { isObject, valueAt } from '../../core/json.ts';
import { dnsSubdomainFault } from '../../core/names.ts';
import { readText } from '../../workspace/text.ts';
import { readGroupSchemas } from '../../cluster/schemas/cluster-schemas.ts';
import type { GroupSchemas } from '../../schema/openapi/documents.ts';

const SCHEMAS_DIRECTORY = 'schemas';

/** A file to write, with its path relative to the snapshot directory; or the error from reading a group's schemas. */
export type SchemaFile =
  | { readonly group: string; readonly path: string; readonly text: string }
  | { readonly group: string; readonly error: unknown };

/** Returns the relative path for `group`. The extension is not `.json`, so that manifest discovery skips the file. */
function getSchemaFilePath(group: string): string {
  return `${SCHEMAS_DIRECTORY}/${group || 'core'}.openapi`;
}

/** Yields one file for each API group that the cluster serves. The text is deterministic. */
export async function* generateSchemaFiles(client: KubeClient, discovery: Discovery): AsyncGenerator<SchemaFile> {
  for (const group of discovery.groupNames.filter(isGroupName)) {
    yield await readGroupSchemas(client, discovery, group).then(
      (schemas) => ({ group, path: getSchemaFilePath(group), text: `${JSON.stringify(schemas, null, '\t')}\n` }),
      (error: unknown) => ({ group, error }),
    );
  }
}

/** Returns the schemas of `group` in the snapshot `directory`, or undefined if it has none. */
export function readStoredGroup(directory: string, group: string): GroupSchemas | undefined {
  const file = join(directory, getSchemaFilePath(group));
  if (!isGroupName(group) || group === 'core' || !existsSync(file)) return undefined;
  try {
    const schemas: unknown = JSON.parse(readText(file));
    const kinds = valueAt(schemas, 'kinds');
    if (isObject(kinds) && Object.values(kinds).every((kindSchemas) => isObject(valueAt(kindSchemas, 'versions'))))
      return schemas as GroupSchemas;
    throw new Error('it does not list kinds and their versions');
  } catch (error) {
    throw new UserError(`cannot read ${file}: ${getErrorMessage(error)}; take the snapshot again`);
  }
}

/** Returns whether `group` is a valid name. It comes from a manifest or a server, and becomes part of a file path. */
function isGroupName(group: string): boolean {
  return group === '' || dnsSubdomainFault(group) === undefined;
}
