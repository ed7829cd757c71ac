import { getApiPath } from '../api-path.ts';
import { hasStatus } from '../api-error.ts';
import type { KubeClient } from '../client.ts';
import type { Discovery } from '../discovery.ts';
import { isObject, getListAt, stringAt, valueAt, type JsonObject } from '../../core/json.ts';
import { getResourceName, type Kind } from '../../core/kind.ts';
import { CRD, getCrdSchemas, getSortedEntries, stripSchema } from '../../schema/openapi/documents.ts';
import type { GroupSchemas, KindSchemas, RawSchema } from '../../schema/openapi/documents.ts';

/**
 * Reads the schemas of the kinds in `group`, or only of `kindFilter`. If the user may not get a CRD, falls back to the
 * cluster's OpenAPI, which every user may read. That kind is then validated like a built-in kind: only field names and
 * types.
 */
export async function readGroupSchemas(
  client: KubeClient,
  discovery: Discovery,
  group: string,
  kindFilter?: ReadonlySet<string>,
): Promise<GroupSchemas> {
  const served = (await discovery.listKindsInGroup(group)).filter(({ kind }) => kindFilter?.has(kind) ?? true);
  const kinds = new Map<string, KindSchemas>();
  const definitions = new Map<string, RawSchema>();
  const published = new Map<string, JsonObject>();
  for (const servedKind of served) {
    const existing = kinds.get(servedKind.kind);
    if (existing && !existing.builtIn) continue;
    const crd = existing ? undefined : await tryGetCrd(client, servedKind);
    if (crd) {
      kinds.set(servedKind.kind, getCrdSchemas(crd));
      continue;
    }
    const [version] = servedKind.versions;
    const schemas = published.get(version) ?? (await fetchOpenApiSchemas(client, group, version));
    published.set(version, schemas);
    const name = Object.keys(schemas).find((key) => describesKind(schemas[key], servedKind));
    if (name !== undefined) addDefinition(name, schemas, definitions);
    // An aggregated API may serve a version without publishing its schema.
    const versions = { ...existing?.versions, [version]: { schema: name === undefined ? {} : { $ref: name } } };
    kinds.set(servedKind.kind, { builtIn: true, namespaced: servedKind.namespaced === true, versions });
  }
  return { kinds: toSortedRecord(kinds), ...(definitions.size > 0 && { definitions: toSortedRecord(definitions) }) };
}

async function tryGetCrd(client: KubeClient, kind: Kind): Promise<JsonObject | undefined> {
  if (!kind.group.includes('.')) return undefined;
  try {
    return await client.get(getApiPath(CRD, { name: getResourceName(kind) }));
  } catch (error) {
    if (hasStatus(error, 403)) return undefined;
    throw error;
  }
}

async function fetchOpenApiSchemas(client: KubeClient, group: string, version: string): Promise<JsonObject> {
  const document = await client.get(`/openapi/v3/${group === '' ? 'api' : `apis/${group}`}/${version}`);
  const schemas = valueAt(document, 'components', 'schemas');
  return isObject(schemas) ? schemas : {};
}

function describesKind(schema: unknown, { group, versions: [version], kind }: Kind): boolean {
  return getListAt(schema, 'x-kubernetes-group-version-kind').some(
    (type) =>
      stringAt(type, 'group') === group && stringAt(type, 'version') === version && stringAt(type, 'kind') === kind,
  );
}

function addDefinition(name: string, schemas: JsonObject, definitions: Map<string, RawSchema>): void {
  // A Set's iterator also visits elements added during iteration.
  const pendingNames = new Set([name]);
  for (const definitionName of pendingNames) {
    if (!definitions.has(definitionName))
      definitions.set(
        definitionName,
        stripSchema(valueAt(schemas, definitionName), (next) => pendingNames.add(next)),
      );
  }
}

function toSortedRecord<T>(map: ReadonlyMap<string, T>): Record<string, T> {
  return Object.fromEntries(getSortedEntries(Object.fromEntries(map)));
}
