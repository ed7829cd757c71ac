// The contents of each Policy, ManifestWorkReplicaSet, add-on and GitOpsCluster before and after the files are applied.
import type { Budget } from '../../core/budget.ts';
import { jsonEqual, valueAt, type JsonObject } from '../../core/json.ts';
import { mergeFields } from '../../core/merge.ts';
import { metaOf } from '../../core/object.ts';
import { createOwnedSet, createUnlistedObject, UNKNOWN_SOURCE, type Contents } from '../../fleet/contents/model.ts';
import { listTemplates } from '../../fleet/contents/object-templates.ts';
import { readSummaryContents } from '../../fleet/contents/policy-summary.ts';
import { readContents } from '../../fleet/contents/read.ts';
import type { Delivery } from '../../fleet/deliveries.ts';
import { addOns, gitOpsClusters, policies, replicaSets } from '../../fleet/delivery-resources.ts';
import type { HubSource } from './hub-source.ts';
import { formatObjectKey, getCacheItem, type HubObject, type HubObjects } from './objects.ts';

export interface ObjectVersions {
  readonly before: HubObjects;
  readonly after: HubObjects;
  readonly oldFiles: HubObjects;
  readonly newFiles: HubObjects;
}

/** A version is `summary` if only a snapshot has it, since that does not save what an object contains. */
type Version = JsonObject | 'summary';

interface Sources {
  readonly before: Version;
  readonly after: Version;
  readonly isEdited: boolean;
}

const RESOURCES = {
  Policy: policies,
  ManifestWorkReplicaSet: replicaSets,
  GitOpsCluster: gitOpsClusters,
  ClusterManagementAddOn: addOns,
};

export class DeliveryContents {
  readonly #sources = new Map<string, Sources>();
  readonly #contents = new Map<string, Contents>();
  readonly #versions: ObjectVersions;
  readonly #hub: HubSource | undefined;
  readonly #budget: Budget;

  constructor(versions: ObjectVersions, hub: HubSource | undefined, budget: Budget) {
    this.#versions = versions;
    this.#hub = hub;
    this.#budget = budget;
  }

  getContents(version: 'before' | 'after', delivery: Delivery, isOverridden: boolean): Contents {
    const sources = this.#getSources(delivery);
    const source = sources[version];
    const key = `${delivery.key} ${source === sources.before ? 'before' : 'after'} ${String(isOverridden)}`;
    return this.#contents.getOrInsertComputed(key, () => {
      if (source !== 'summary') return readContents(source, { budget: this.#budget, isOverridden });
      const { kind, name, templates } = delivery;
      if (templates)
        return readSummaryContents(templates, (resource) => this.#hub?.getSummary(resource, delivery), isOverridden);
      return { sets: [createOwnedSet(kind, name, [createUnlistedObject('apply')])], isSummary: true };
    });
  }

  /** Whether the files are known to change what a Policy or a ManifestWorkReplicaSet delivers. */
  isEdited(delivery: Delivery): boolean {
    return this.#getSources(delivery).isEdited;
  }

  /** Returns the text of every template in the new version. */
  getTemplateText(delivery: Delivery): string {
    const { after } = this.#getSources(delivery);
    return after === 'summary' ? UNKNOWN_SOURCE : listTemplates(after.spec).join('\n');
  }

  #getSources({ key, kind, namespace, name }: Delivery): Sources {
    return this.#sources.getOrInsertComputed(key, () => {
      const objectKey = formatObjectKey(RESOURCES[kind].group, kind, namespace, name);
      const { before, after, oldFiles, newFiles } = this.#versions;
      const [stored, applied, oldFile, newFile] = [before, after, oldFiles, newFiles].map((objects) =>
        objects.get(objectKey),
      );
      const oldVersion = stored ? selectOldVersion(stored, applied, oldFile, newFile) : 'summary';
      if (!applied || !newFile) return { before: oldVersion, after: oldVersion, isEdited: false };
      const isSame = oldVersion !== 'summary' && jsonEqual(pickInputs(oldVersion), pickInputs(applied.object));
      const isUpdatable = kind === 'Policy' || kind === 'ManifestWorkReplicaSet';
      return {
        before: oldVersion,
        after: isSame ? oldVersion : applied.object,
        isEdited: isUpdatable && stored !== undefined && hasEdit(stored, applied, oldFile, newFile),
      };
    });
  }
}

function selectOldVersion(stored: HubObject, applied?: HubObject, oldFile?: HubObject, newFile?: HubObject): Version {
  if (!oldFile) return stored.isPartial ? 'summary' : stored.object;
  const reverted = mergeFields(stored.object, newFile?.object, oldFile.object);
  // The old file still counts if the hub has the new one already.
  if (!stored.isPartial) return newFile && applied === stored ? reverted : stored.object;
  const getTemplates = (object: HubObject): unknown => valueAt(getCacheItem(object), 'templates');
  const versions = [{ ...stored, object: reverted }, ...(applied && newFile ? [applied] : [])];
  // A snapshot that agrees with neither file shows that the hub has a third version.
  return versions.some((version) => jsonEqual(getTemplates(version), getTemplates(stored))) ? reverted : 'summary';
}

/**
 * Whether the delivered content changes. Compares the two files if `oldFile` is defined, since the hub adds defaults.
 */
function hasEdit(stored: HubObject, applied: HubObject, oldFile: HubObject | undefined, newFile: HubObject): boolean {
  const [oldObject, newObject] = oldFile ? [oldFile, newFile] : [stored, applied];
  if (!oldObject.isPartial && !jsonEqual(pickDeliveredFields(oldObject.object), pickDeliveredFields(newObject.object)))
    return true;
  // An unchanged file can still undo an edit that someone made on the hub.
  return stored.resource === policies && !jsonEqual(getCacheItem(stored), getCacheItem(applied));
}

/** Returns `spec` without the fields that determine which clusters receive it. */
function pickDeliveredFields({ spec }: JsonObject): JsonObject {
  return { ...(spec as object), placementRefs: undefined, disabled: undefined };
}

/** A hub template can read the labels and annotations of its Policy. */
function pickInputs(object: JsonObject): unknown {
  const { labels, annotations } = metaOf(object);
  return [pickDeliveredFields(object), labels, annotations];
}
