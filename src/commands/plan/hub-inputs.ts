// Determines which changed labels and hub objects a hub template may read, without executing it.
import type { JsonObject } from '../../core/json.ts';
import { metaOf, getGroupVersionKind } from '../../core/object.ts';
import { UNKNOWN_SOURCE } from '../../fleet/contents/model.ts';
import { extractHubActions } from '../../fleet/contents/template-conditions.ts';
import { createSelection, type Selection } from '../../fleet/selection.ts';
import { CLUSTER } from '../../kinds/ocm.ts';
import type { ObjectChange } from './other-changes.ts';

/** An undefined field is not a literal, so it may be anything. */
interface ObjectRead {
  readonly kind: string | undefined;
  readonly namespace: string | undefined;
  readonly name: string | undefined;
}

const ARGUMENT = String.raw`(?:\s+("[^"\\]*"|[$.][\w.]*))?`;
const DATA_CALL = new RegExp(String.raw`\b(?:from|copy)(ConfigMap|Secret)(?:Data)?\b${ARGUMENT.repeat(2)}`, 'g');
const LOOKUP_CALL = new RegExp(String.raw`\blookup\b${ARGUMENT.repeat(4)}`, 'g');
/** A key follows directly, or as the argument of `index`. With neither, the whole map is passed on. */
const LABEL_READ = /(\bindex\s+\$?)?\.ManagedClusterLabels(?:\.(\w+)|\s+"([^"\\]*)")?/g;

export class HubInputs {
  /** The clusters on which each label changes, by its key. */
  readonly changedLabels: ReadonlyMap<string, Selection>;
  readonly #objectsByKind: ReadonlyMap<string, readonly JsonObject[]>;

  constructor(changes: readonly ObjectChange[]) {
    const clustersByLabel = new Map<string, Set<string>>();
    for (const { before, after } of changes) {
      if (!before || after?.kind !== CLUSTER.kind) continue;
      const [{ labels: oldLabels }, { labels: newLabels, name }] = [metaOf(before), metaOf(after)];
      for (const key of Object.keys({ ...oldLabels, ...newLabels }))
        if (oldLabels[key] !== newLabels[key])
          clustersByLabel.getOrInsertComputed(key, () => new Set<string>()).add(name);
    }
    this.changedLabels = new Map([...clustersByLabel].map(([key, names]) => [key, createSelection(names)]));
    this.#objectsByKind = Map.groupBy(
      changes.map(({ before, after }) => after ?? before ?? {}),
      (object) => getGroupVersionKind(object).kind,
    );
  }

  /** Whether `text`, from a Policy in `policyNamespace`, may read a changed object. */
  readsChangedObject(text: string, policyNamespace: string): boolean {
    const reads: ObjectRead[] =
      text === UNKNOWN_SOURCE
        ? ['ConfigMap', 'Secret'].map((kind) => ({ kind, namespace: undefined, name: undefined }))
        : listObjectReads(extractHubActions(text), policyNamespace);
    return reads.some(({ kind, namespace, name }) => {
      const objects = kind === undefined ? [...this.#objectsByKind.values()].flat() : this.#objectsByKind.get(kind);
      return objects
        ?.map(metaOf)
        .some(
          (meta) => (name ?? meta.name) === meta.name && [namespace ?? meta.namespace, ''].includes(meta.namespace),
        );
    });
  }

  /** Returns the keys of the changed labels that `text` may read. */
  listChangedLabels(text: string): string[] {
    const actions = extractHubActions(text);
    const keys = [...actions.matchAll(LABEL_READ)].map(
      ([, index, field, argument]) => field ?? (index ? argument : undefined),
    );
    const readsAll = text === UNKNOWN_SOURCE || keys.includes(undefined) || actions.includes(`"${CLUSTER.kind}"`);
    return [...this.changedLabels.keys()].filter((key) => readsAll || keys.includes(key));
  }
}

function listObjectReads(actions: string, policyNamespace: string): ObjectRead[] {
  const getLiteral = (argument: string | undefined): string | undefined =>
    argument?.startsWith('"') ? argument.slice(1, -1) : undefined;
  const dataReads = actions.matchAll(DATA_CALL).map(([, kind, namespace, name]) => ({
    kind,
    namespace: namespace === '""' ? policyNamespace : getLiteral(namespace),
    name: getLiteral(name),
  }));
  const lookups = actions
    .matchAll(LOOKUP_CALL)
    // A cluster's own ManagedCluster counts as a read of its labels.
    .filter(([, , kind, , name]) => getLiteral(kind) !== CLUSTER.kind || !name?.endsWith('.ManagedClusterName'))
    // An empty name lists objects, and an empty namespace may stand for all.
    .map(([, , kind, namespace, name]) => ({
      kind: getLiteral(kind),
      namespace: getLiteral(namespace) || undefined,
      name: getLiteral(name) || undefined,
    }));
  return [...dataReads, ...lookups];
}
