// The sources of a cluster's schemas: the `--state` files, or the live cluster.
import type { KubeClient } from '../client.ts';
import type { Discovery } from '../discovery.ts';
import { Unknown } from '../../core/cluster.ts';
import { getErrorMessage } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { readGroupSchemas } from './cluster-schemas.ts';
import { KindDefinition } from '../../schema/openapi/definition.ts';
import { isCrd, getCrdGroupKind, getCrdSchemas, type GroupSchemas } from '../../schema/openapi/documents.ts';
import type { ClusterDefinitions } from '../../schema/openapi/known-schemas.ts';
import { findMentionedTypes } from '../../schema/openapi/mentions.ts';

/** Returns a lookup in which the CRDs in `objects` override those of `readGroup`. The last CRD for a kind wins. */
export function createStateDefinitions(
  objects: readonly JsonObject[],
  readGroup?: (group: string) => GroupSchemas | undefined,
): ClusterDefinitions {
  const crds = Map.groupBy(objects.filter(isCrd), getCrdGroupKind);
  const groups = new Map<string, GroupSchemas | undefined>();
  return (group, kind) => {
    const crd = crds.get(`${group}/${kind}`)?.at(-1);
    if (crd) return new KindDefinition(getCrdSchemas(crd));
    const stored = readGroup && groups.getOrInsertComputed(group, readGroup);
    return stored && KindDefinition.fromGroupSchemas(stored, kind);
  };
}

/**
 * Fetches from a cluster only the schemas of the kinds in use. Rules are synchronous, so call `prefetchSchemas` first.
 */
export class LiveDefinitions {
  readonly #fetched = new Map<string, KindDefinition | Unknown | undefined>();
  readonly #client: KubeClient;
  readonly #discovery: Discovery;

  constructor(client: KubeClient, discovery: Discovery) {
    this.#client = client;
    this.#discovery = discovery;
  }

  readonly find: ClusterDefinitions = (group, kind) => this.#fetched.get(`${group}/${kind}`);

  /** Fetches the schema of every object that may occur in `texts`, at any depth. */
  async prefetchSchemas(texts: readonly string[]): Promise<void> {
    const { groups, kinds } = findMentionedTypes(texts);
    for (const group of this.#discovery.groupNames.filter((name) => groups.has(name))) {
      const missingKinds = new Set([...kinds].filter((kind) => !this.#fetched.has(`${group}/${kind}`)));
      if (missingKinds.size === 0) continue;
      const schemas = await readGroupSchemas(this.#client, this.#discovery, group, missingKinds).catch(
        (error: unknown) =>
          new Unknown('schema', `cannot read the schemas of ${group || 'v1'}: ${getErrorMessage(error)}`),
      );
      for (const kind of missingKinds)
        this.#fetched.set(
          `${group}/${kind}`,
          schemas instanceof Unknown ? schemas : KindDefinition.fromGroupSchemas(schemas, kind),
        );
    }
  }
}
