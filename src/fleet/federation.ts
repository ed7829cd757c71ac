// Determines the member clusters to which KubeFed propagates a federated object.
import { defineResource, type Item, type Resource } from '../core/cluster.ts';
import { stringAt, valueAt, type JsonObject } from '../core/json.ts';
import { metaOf, type Labels } from '../core/object.ts';
import { isValidRequirement } from '../core/selector.ts';
import { KUBEFED, KUBEFED_K8S_IO, type KindFamily } from '../kinds/kubefed.ts';
import type { Hub } from './hub.ts';
import {
  describeUnmetRequirement,
  findUnmetRequirement,
  parseRequirements,
  type Requirements,
} from './requirements.ts';
import type { Rejection } from './selection.ts';

export interface FederatedFacts {
  /** If defined, even as an empty list, `labels` is ignored. */
  readonly names: readonly string[] | undefined;
  readonly labels: Requirements | undefined;
  /** Whether deleting the object orphans its propagated copies on the member clusters. */
  readonly orphans: boolean;
}

export type Member = Item<{ readonly labels: Labels }>;

/** One family of KubeFed's API groups. */
export interface Federation {
  readonly configs: Resource<{ readonly namespaced: boolean }>;
  readonly members: Resource<{ readonly labels: Labels }>;
  readonly namespaces: Resource<FederatedFacts>;
  readonly objects: Resource<FederatedFacts>;
}

function extractFederatedFacts(object: JsonObject): FederatedFacts {
  const [clusters, selector] = ['clusters', 'clusterSelector'].map((key) => valueAt(object, 'spec', 'placement', key));
  const { annotations } = metaOf(object);
  return {
    names: Array.isArray(clusters) ? clusters.map((cluster) => stringAt(cluster, 'name')) : undefined,
    labels: selector ? parseRequirements(selector) : undefined,
    orphans: ['kubefed.io', 'kubefed.k8s.io'].some((domain) => annotations[`${domain}/orphan`] === 'true'),
  };
}

export const FEDERATIONS: readonly Federation[] = [KUBEFED, KUBEFED_K8S_IO].map((kinds: KindFamily) => ({
  configs: defineResource({
    ...kinds.config,
    keep: ({ spec }) => ({ namespaced: stringAt(spec, 'scope') === 'Namespaced' }),
  }),
  members: defineResource({ ...kinds.cluster, keep: (object) => ({ labels: metaOf(object).labels }) }),
  namespaces: defineResource({ ...kinds.federatedNamespace, keep: extractFederatedFacts }),
  objects: defineResource({ ...kinds.federatedObjects, keep: extractFederatedFacts }),
}));

export function hasOwnControlPlane(hub: Hub, { configs }: Federation, namespace: string): boolean {
  return namespace !== '' && hub.get(configs, 'kubefed', namespace)?.namespaced === true;
}

/** Returns the member clusters of the control plane that serves `namespace`. */
export function listMembers(hub: Hub, federation: Federation, namespace: string): readonly Member[] {
  if (hasOwnControlPlane(hub, federation, namespace)) return hub.list(federation.members, namespace);
  return hub.list(federation.members).filter((member) => !hasOwnControlPlane(hub, federation, member.namespace));
}

/**
 * Returns a filter for an object's own placement. A namespaced object must also pass that of its FederatedNamespace.
 */
export function createMemberFilter({ names, labels }: FederatedFacts): (member: Member) => Rejection | undefined {
  const createRejection = (reason: string, isCertain = true): Rejection => ({ isCertain, getReason: () => reason });
  if (names) {
    const listed = new Set(names);
    return ({ name }) => (listed.has(name) ? undefined : createRejection('it is not in spec.placement.clusters'));
  }
  if (!labels) return () => createRejection('the placement has neither clusters nor a selector');
  if (!labels.every(isValidRequirement))
    return () => createRejection('the selector is not valid, so KubeFed changes nothing', false);
  return (member) => {
    const unmet = findUnmetRequirement(labels, member.labels);
    return unmet && { isCertain: true, getReason: () => describeUnmetRequirement(unmet, member.labels) };
  };
}
