import { ApiError } from '../../cluster/api-error.ts';
import { getApiPath } from '../../cluster/api-path.ts';
import type { KubeClient } from '../../cluster/client.ts';
import { Discovery } from '../../cluster/discovery.ts';
import { listState } from '../../cluster/listed-state.ts';
import { defineResource } from '../../core/cluster.ts';
import { UserError } from '../../core/errors.ts';
import { Draft, type JsonObject } from '../../core/json.ts';
import { metaOf, getGroupVersionKind } from '../../core/object.ts';
import { installedAddOns } from '../../fleet/delivery-resources.ts';
import type { HubSource } from './hub-source.ts';
import { DELIVERING_GROUPS, isHubLocal } from './kind-effects.ts';
import { HUB_RESOURCES, indexHubObjects, findHubResource } from './objects.ts';

/**
 * Reads the hub through `client`. An unreadable object outside `HUB_RESOURCES` is `unknown`, which can make the plan
 * incomplete.
 */
export async function readHub(client: KubeClient): Promise<HubSource> {
  const discovery = await Discovery.create(client);
  return {
    objects: indexHubObjects(await listHubResources(client, discovery)),
    otherObjects: [],
    isSnapshot: false,
    getSummary: () => undefined,
    getObject: (object) => getObject(client, discovery, object).catch(toUnknown),
    listNamespace: (namespace) => listNamespace(client, discovery, namespace).catch(toUnknown),
  };
}

function toUnknown(error: unknown): 'unknown' {
  if (error instanceof ApiError) return 'unknown';
  throw error;
}

async function getObject(
  client: KubeClient,
  discovery: Discovery,
  object: JsonObject,
): ReturnType<HubSource['getObject']> {
  // These include Secrets, and matter only as the input of a hub template.
  if (isHubLocal(object)) return 'unknown';
  const [{ group, version, kind }, { namespace, name }] = [getGroupVersionKind(object), metaOf(object)];
  const [served] = await discovery.findKinds({ group, kind, versions: [version], plural: '' });
  if (!served) return undefined;
  if (served.namespaced && namespace === '') return 'unknown';
  return client.get(getApiPath(served, { namespace: served.namespaced ? namespace : undefined, name }));
}

async function listNamespace(client: KubeClient, discovery: Discovery, namespace: string): Promise<JsonObject[]> {
  const served = await Promise.all(
    DELIVERING_GROUPS.map((group) => discovery.findKinds({ group, kind: '*', versions: [''], plural: '*' })),
  );
  const objects: JsonObject[] = [];
  for (const kind of served.flat().filter(({ namespaced }) => namespaced))
    for await (const { items } of client.listPages(getApiPath(kind, { namespace }))) objects.push(...items);
  return objects.filter((object) => !findHubResource(object));
}

/** Lists the objects of `HUB_RESOURCES`. Throws if any list fails, since a plan from a partial hub would be wrong. */
async function listHubResources(client: KubeClient, discovery: Discovery): Promise<JsonObject[]> {
  const served = (await Promise.all(HUB_RESOURCES.map((resource) => discovery.findKinds(resource)))).flat();
  const resources = served.map((kind) =>
    defineResource({
      ...kind,
      keep: (object) => {
        const draft = new Draft(object);
        draft.delete(['metadata', 'managedFields']);
        // There is one for each add-on on each cluster, and only their names matter.
        if (kind.kind === installedAddOns.kind) draft.delete(['status']);
        return { object: draft.root as JsonObject };
      },
    }),
  );
  const state = await listState(client, resources, discovery);
  return resources.flatMap((resource) => {
    const store = state.getStore(resource);
    if (store.incomplete) throw new UserError(store.incomplete.message);
    return store.list().map(({ object }) => object);
  });
}
