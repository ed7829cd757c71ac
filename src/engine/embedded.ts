// The review of an embedded object, and the mapping of its findings to the reviewed object.
import { Unknown } from '../core/cluster.ts';
import { getExistingPathPrefix, hasPathPrefix } from '../core/field-set.ts';
import { getFindingKey } from '../core/finding-key.ts';
import { isKeyFinding } from '../core/finding.ts';
import { stringAt } from '../core/json.ts';
import type { Kind } from '../core/kind.ts';
import { getGroupVersionKind } from '../core/object.ts';
import { Store, type ClusterState } from '../core/state.ts';
import { toParentPath, type ObjectNode, type ObjectVersion } from '../render/embedded/node.ts';
import { isToleratedInRawText } from '../render/policy-templates/raw-variants.ts';
import { isDenial } from './result-collector.ts';
import { toNonDenyingFinding, type Review, type RuleFinding } from './review.ts';
import { findUnknownDependency } from './unknown-dependency.ts';

export const OTHER_CLUSTER = new Unknown(
  'other-cluster',
  'an embedded object is delivered to another cluster, whose state is not known here; run fleetgate audit on that cluster',
);

const UNKNOWN_STORE = new Store<never>([], OTHER_CLUSTER);

/** The state for an embedded object. Every query is unknown, since this cluster's state does not apply to it. */
export const OTHER_CLUSTER_STATE: ClusterState = { getStore: () => UNKNOWN_STORE };

export function createEmbeddedReview(
  { source, schemas }: Review,
  { templating, isPolicyTemplate, variant }: ObjectNode,
  { object, partial }: ObjectVersion,
  { namespaced }: Kind,
): Review {
  const { group, version, kind } = getGroupVersionKind(object);
  const namespace = namespaced === false ? '' : stringAt(object, 'metadata', 'namespace') || undefined;
  return {
    source,
    operation: 'CREATE',
    group,
    version,
    kind,
    namespace,
    object,
    embedded: true,
    isPolicyTemplate,
    isRawVariant: variant !== undefined,
    partial,
    templating,
    schemas,
  };
}

export class RootFindingMapper {
  /** By the object whose variants they are in, so that a violation outside any branch is reported once. */
  readonly #reportedKeys = new Map<ObjectNode, Set<string>>();

  /** Converts a finding about `node` to one about the top-level object, unless it depends on a template. */
  toRootFinding(finding: RuleFinding, node: ObjectNode): RuleFinding | undefined {
    const { parent } = node;
    if (!parent) return finding;
    if (findUnknownDependency(finding, node)) return undefined;
    const located = this.#locateInSource(finding, node, parent);
    if (!located) return undefined;
    const at = toParentPath(node, finding.at);
    const dependsOn = finding.dependsOn?.map((path) => toParentPath(node, path));
    return this.toRootFinding({ ...located, at, dependsOn }, parent);
  }

  /** If `node` is a variant, adds the position in the raw text. Drops a finding that is outside it, or is repeated. */
  #locateInSource(
    finding: RuleFinding,
    { variant, at, unknownFields }: ObjectNode,
    host: ObjectNode,
  ): RuleFinding | undefined {
    if (!variant) return finding;
    const { document, path } = variant;
    if (!hasPathPrefix(finding.at.segments, path.segments)) return undefined;
    const field = finding.at.segments.slice(path.segments.length);
    const { offset, line } = document.getSourcePosition(
      getExistingPathPrefix(document.value, field),
      isKeyFinding(finding),
    );
    const reportedKeys = this.#reportedKeys.getOrInsertComputed(host, () => new Set());
    const key = getFindingKey(finding, ['rule', 'reason', 'code', 'offset', 'fieldNames'], offset);
    if (reportedKeys.size === reportedKeys.add(key).size) return undefined;
    const message = `${unknownFields.formatText(finding.message)} (line ${line} of ${String(at.segments.at(-1))})`;
    const isTolerated = isDenial(finding) && isToleratedInRawText(document, field, finding.reason);
    return { ...(isTolerated ? { ...toNonDenyingFinding(finding), wouldRefuse: false } : finding), offset, message };
  }
}
