import { Budget, COMMAND_LIMITS } from '../../core/budget.ts';
import { Unknown } from '../../core/cluster.ts';
import { asWarning, UNKNOWN_FIELD, type Finding } from '../../core/finding.ts';
import { jsonEqual, stringAt, valueAt, type JsonObject } from '../../core/json.ts';
import { getGroupVersionKind } from '../../core/object.ts';
import type { Schemas, SchemaValidationResult } from '../../core/schemas.ts';
import { hasApiVersionAndKind } from '../../core/object.ts';
import type { KindDefinition } from './definition.ts';

/** Returns the cluster's definition of a kind, or `Unknown` if its schemas could not be read. */
export type ClusterDefinitions = (group: string, kind: string) => KindDefinition | Unknown | undefined;

/** The CRDs in the input files and in their context. */
export interface FileDefinitions {
  /** Returns the CRDs that are applied together with the objects. */
  listApplied(group: string, kind: string): readonly KindDefinition[];
  /**
   * Returns the CRDs that may be in effect. They can suppress a finding, but never cause one. An `undefined` element is
   * a CRD whose content is unknown.
   */
  listCandidates(group: string, kind: string): readonly (KindDefinition | undefined)[];
}

interface DefinitionSources {
  readonly onCluster: ReturnType<ClusterDefinitions>;
  readonly applied: readonly KindDefinition[];
  readonly listCandidates: () => readonly (KindDefinition | undefined)[];
}

/**
 * All the schemas available to a run. A kind may have several: a CRD in the files replaces the cluster's, unless it is
 * outdated or targets another cluster. So a violation is reported only if every CRD in the files finds it, and denied
 * only if the cluster's schema finds it too.
 */
export class KnownSchemas implements Schemas {
  readonly #sources = new Map<string, DefinitionSources>();
  readonly #cluster: ClusterDefinitions | undefined;
  readonly #files: FileDefinitions | undefined;

  constructor(cluster: ClusterDefinitions | undefined, files?: FileDefinitions) {
    this.#cluster = cluster;
    this.#files = files;
  }

  hasSchema(object: JsonObject): boolean {
    const { onCluster, applied } = this.#getSources(object);
    return onCluster !== undefined || applied.length > 0;
  }

  isOnCluster(object: JsonObject): boolean {
    return this.#getSources(object).onCluster !== undefined;
  }

  /** Returns the definition that is most likely in effect for `object`. */
  getDefinition(object: JsonObject): KindDefinition | undefined {
    const { onCluster, applied } = this.#getSources(object);
    return applied[0] ?? (onCluster instanceof Unknown ? undefined : onCluster);
  }

  withBudget(budget: Budget): Schemas {
    return {
      hasSchema: (object) => this.hasSchema(object),
      validate: (object, oldObject) => this.validate(object, oldObject, budget),
      overridesFinding: (finding, object) => this.overridesFinding(finding, object),
      withBudget: (other) => this.withBudget(other),
    };
  }

  validate(
    object: JsonObject,
    oldObject: JsonObject | undefined,
    budget = new Budget(COMMAND_LIMITS),
  ): SchemaValidationResult | undefined {
    const { onCluster, applied, listCandidates } = this.#getSources(object);
    const primary = this.getDefinition(object);
    if (!primary) return onCluster instanceof Unknown ? { getFindings: () => [], skipped: onCluster } : undefined;
    const violations = primary.validate(object, oldObject, budget);
    const validateWithDefinition = (
      other: KindDefinition | Unknown | undefined,
    ): ReadonlyMap<string, Finding> | undefined =>
      other instanceof Unknown ? undefined : other?.validate(object, oldObject, budget).toFindings();
    // A definition that does not serve the object's version cannot be the one that the object targets.
    const isAlternative = (other?: KindDefinition): boolean =>
      !other || !!other.getRootSchema(object) || !primary.getRootSchema(object);
    const getFindings = (): Finding[] => {
      const primaryFindings = [...violations.toFindings()];
      if (primaryFindings.length === 0) return [];
      const alternativeFindings = [...applied.slice(1), ...listCandidates()]
        .filter(isAlternative)
        .map(validateWithDefinition);
      const needsClusterConfirmation = onCluster !== undefined && onCluster !== primary;
      const confirmed = needsClusterConfirmation ? validateWithDefinition(onCluster) : undefined;
      return primaryFindings
        .filter(([key]) => alternativeFindings.every((others) => others?.has(key)))
        .map(([key, finding]) => (needsClusterConfirmation && !confirmed?.has(key) ? asWarning(finding) : finding));
    };
    const { skipped } = violations;
    const formatSkipDetail = (skippedPart: string): string =>
      `${skippedPart} in the schema of ${getGroupVersionKind(object).kind} cannot be checked here; try kubectl apply --dry-run=server`;
    return {
      getFindings,
      skipped: skipped === undefined ? undefined : new Unknown('schema', formatSkipDetail(skipped)),
    };
  }

  overridesFinding({ code, at }: Finding, object: JsonObject): boolean {
    if (code !== UNKNOWN_FIELD && code !== 'enum') return false;
    const { onCluster, applied, listCandidates } = this.#getSources(object);
    const { segments } = at;
    return [onCluster, ...applied, ...listCandidates()].some((definition) => {
      const schemaNode =
        definition instanceof Unknown ? undefined : definition?.getRootSchema(object)?.getSchemaAtPath(segments);
      return code === 'enum'
        ? schemaNode?.getList('enum').some((allowedValue) => jsonEqual(allowedValue, valueAt(object, ...segments)))
        : schemaNode;
    });
  }

  #getSources(object: JsonObject): DefinitionSources {
    const key = `${stringAt(object, 'apiVersion')} ${stringAt(object, 'kind')}`;
    return this.#sources.getOrInsertComputed(key, () => {
      const { group, kind } = getGroupVersionKind(object);
      const getServedRank = (definition: KindDefinition): number =>
        Number(definition.getRootSchema(object) !== undefined);
      let candidates: readonly (KindDefinition | undefined)[] | undefined;
      return {
        onCluster: hasApiVersionAndKind(object) ? this.#cluster?.(group, kind) : undefined,
        applied: [...(this.#files?.listApplied(group, kind) ?? [])].sort((a, b) => getServedRank(b) - getServedRank(a)),
        listCandidates: () => (candidates ??= this.#files?.listCandidates(group, kind) ?? []),
      };
    });
  }
}
