import { ApiError, hasStatus } from '../../cluster/api-error.ts';
import type { KubeClient } from '../../cluster/client.ts';
import type { Discovery } from '../../cluster/discovery.ts';
import { formatListError, listState } from '../../cluster/listed-state.ts';
import { UserError } from '../../core/errors.ts';
import { stringAt, type JsonObject } from '../../core/json.ts';
import { dnsLabelFault } from '../../core/names.ts';
import { getApiVersion, matchesKind, type Kind } from '../../core/kind.ts';
import type { Pack } from '../../core/pack.ts';
import { SCHEMA_RULE } from '../../core/schemas.ts';
import { quote } from '../../core/text.ts';
import { Engine } from '../../engine/engine.ts';
import type { Enforcement } from '../../engine/enforcement.ts';
import type { Review } from '../../engine/review.ts';
import { KnownSchemas } from '../../schema/openapi/known-schemas.ts';
import { LiveDefinitions } from '../../cluster/schemas/sources.ts';
import type { ScannedObject } from '../../report/result.ts';
import type { ResultCollector } from '../../report/result-collector.ts';
import { OriginalsLister } from './originals.ts';
import { planAudit, type Collection, type RuleIdLookup } from './plan.ts';

export interface AuditOptions {
  readonly client: KubeClient;
  readonly discovery: Discovery;
  readonly packs: readonly Pack[];
  readonly enforcement: Enforcement;
  /** Default: all namespaces and the cluster-scoped objects. */
  readonly namespace?: string | undefined;
  readonly onProgress?: (kind: Kind, checkedCount: number) => void;
}

/**
 * Validates every stored object of the covered kinds and adds the results to `collector`. Returns a lookup of the rules
 * that ran on each kind, which is empty for a kind whose list failed.
 */
export async function auditCluster(options: AuditOptions, collector: ResultCollector): Promise<RuleIdLookup> {
  const { client, discovery, packs, enforcement, onProgress } = options;
  if (options.namespace !== undefined) await requireNamespace(client, options.namespace);
  const { collections, reads, undiscovered, getRuleIds } = await planAudit(packs, enforcement, discovery);
  const sources = restrictToNamespace(options.namespace, collections).map((collection) => ({
    ...collection,
    lister: new OriginalsLister(collection.kind, collection.namespace),
  }));
  const state = await listState(client, [...reads, ...sources.flatMap(({ lister }) => lister.reads)], discovery);
  const engine = new Engine(packs, enforcement);
  const liveDefinitions = engine.isRuleEnabled(SCHEMA_RULE) ? new LiveDefinitions(client, discovery) : undefined;
  const schemas = liveDefinitions && new KnownSchemas(liveDefinitions.find);
  const unreadKinds = undiscovered.map(({ kind }) => kind);
  for (const { kind, error } of undiscovered) collector.addError(formatListError(kind, error));

  let checkedCount = 0;
  for (const { kind, optional, lister } of sources) {
    const embedsObjects = engine.findCoveredKind(kind.group, kind.kind)?.embeds !== undefined;
    try {
      for await (const page of lister.listPages(client, state)) {
        for (const item of page) {
          const object = toScannedObject(kind, item);
          if (embedsObjects) await liveDefinitions?.prefetchSchemas([JSON.stringify(item.spec ?? {})]);
          const review = { ...createAuditReview(kind, object, item), schemas: embedsObjects ? schemas : undefined };
          collector.add(object, await engine.validate(review, state));
        }
        checkedCount += page.length;
        onProgress?.(kind, checkedCount);
      }
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      unreadKinds.push(kind);
      if (!optional || error.status !== 403) collector.addError(formatListError(kind, error));
    }
  }
  return (group, kind, namespace) =>
    unreadKinds.some((unreadKind) => matchesKind(unreadKind, group, kind))
      ? new Set()
      : getRuleIds(group, kind, namespace);
}

/** Throws if the namespace `name` does not exist; a mistyped name would otherwise yield an audit with no findings. */
async function requireNamespace(client: KubeClient, name: string): Promise<void> {
  const nameError = dnsLabelFault(name);
  if (nameError) throw new UserError(`${quote(name)} is not the name of a namespace: ${nameError}`);
  await client.call('GET', `/api/v1/namespaces/${name}`).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
  });
}

function restrictToNamespace(namespace: string | undefined, collections: readonly Collection[]): readonly Collection[] {
  if (namespace === undefined) return collections;
  return collections
    .filter((collection) => collection.kind.namespaced && (collection.namespace ?? namespace) === namespace)
    .map((collection) => ({ ...collection, namespace }));
}

function toScannedObject(kind: Kind, { metadata }: JsonObject): ScannedObject {
  return {
    apiVersion: getApiVersion(kind),
    kind: kind.kind,
    namespace: stringAt(metadata, 'namespace'),
    name: stringAt(metadata, 'name'),
    uid: stringAt(metadata, 'uid'),
  };
}

function createAuditReview(
  { group, versions: [version] }: Kind,
  { apiVersion, kind, namespace }: ScannedObject,
  item: JsonObject,
): Review {
  // The items in a list of a built-in kind have no `apiVersion` or `kind`.
  const object = { apiVersion, kind, ...item };
  return { source: 'audit', operation: 'UPDATE', group, version, kind, namespace, object, oldObject: object };
}
