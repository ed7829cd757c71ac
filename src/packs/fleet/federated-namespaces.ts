import type { Item } from '../../core/cluster.ts';
import { warning, type Finding } from '../../core/finding.ts';
import { jsonEqual, type JsonObject } from '../../core/json.ts';
import type { Path } from '../../core/path.ts';
import { defineRule, type Context } from '../../core/rule.ts';
import { formatCount } from '../../core/text.ts';
import {
  FEDERATIONS,
  createMemberFilter,
  listMembers,
  type FederatedFacts,
  type Federation,
} from '../../fleet/federation.ts';
import { estimateMatchSteps } from '../../fleet/requirements.ts';
import { subtractSelections, EMPTY_SELECTION, selectClusters } from '../../fleet/selection.ts';
import { KUBEFED } from '../../kinds/kubefed.ts';
import { createExampleObject } from '../shared/examples.ts';
import { createHubObjectSubject, readWrite } from './subjects.ts';

const WITH_CONTENTS = 'with all that is in it, federated or not';

/** Returns the message for the members that leave, or undefined if none does. `newItem` is undefined for a deletion. */
function describeRemovedMembers(
  federation: Federation,
  { cluster, budget }: Context,
  oldItem: Item<FederatedFacts> | undefined,
  newItem: Item<FederatedFacts> | undefined,
): string | undefined {
  // KubeFed ignores one that is not named after its namespace.
  if (!oldItem || oldItem.name !== oldItem.namespace || jsonEqual(oldItem, newItem) || (!newItem && oldItem.orphans))
    return undefined;
  const members = listMembers(cluster, federation, oldItem.namespace);
  budget.charge(
    members.length * (2 + estimateMatchSteps(oldItem.labels ?? []) + estimateMatchSteps(newItem?.labels ?? [])),
  );
  const { minCount } = subtractSelections(
    selectClusters(members, createMemberFilter(oldItem)),
    newItem ? selectClusters(members, createMemberFilter(newItem)) : EMPTY_SELECTION,
  );
  return minCount === 0
    ? undefined
    : `KubeFed deletes the namespace on ${formatCount(minCount, 'member cluster')}, ${WITH_CONTENTS}`;
}

function validatePlacement(federation: Federation, at: Path, context: Context): Finding[] {
  const { oldItem, newItem } = readWrite([federation.namespaces], context) ?? {};
  const message = describeRemovedMembers(federation, context, oldItem, newItem);
  if (message === undefined) return [];
  if (!newItem)
    return [warning(at.child('metadata', 'name'), `${message}; the annotation kubefed.io/orphan=true keeps it`)];
  const field = newItem.names ? ['clusters'] : newItem.labels ? ['clusterSelector'] : [];
  return [warning(at.child('spec', 'placement', ...field), message)];
}

function validateMemberLabels(federation: Federation, at: Path, context: Context): Finding[] {
  const { oldItem, newItem } = readWrite([federation.members], context) ?? {};
  // A cluster that is unjoined keeps what it has.
  if (!oldItem || !newItem || jsonEqual(oldItem, newItem)) return [];
  const { cluster, budget } = context;
  const removedNamespaces = cluster.list(federation.namespaces).filter((federated) => {
    budget.charge(10 + (federated.names?.length ?? 0) + 20 * estimateMatchSteps(federated.labels ?? []));
    const findRejection = createMemberFilter(federated);
    const isServed = (): boolean =>
      listMembers(cluster, federation, federated.namespace).some(({ namespace }) => namespace === oldItem.namespace);
    return (
      federated.name === federated.namespace &&
      !findRejection(oldItem) &&
      findRejection(newItem)?.isCertain &&
      isServed()
    );
  });
  const message = `the cluster leaves ${formatCount(removedNamespaces.length, 'FederatedNamespace')}, and KubeFed deletes each namespace there, ${WITH_CONTENTS}`;
  return removedNamespaces.length === 0 ? [] : [warning(at.child('metadata', 'labels'), message)];
}

function createExampleFederatedNamespace(...names: readonly string[]): JsonObject {
  const placement = { clusters: names.map((name) => ({ name })) };
  return createExampleObject(KUBEFED.federatedNamespace, { name: 'shop', namespace: 'shop' }, { placement });
}

const state = ['east', 'west'].map((name) =>
  createExampleObject(
    KUBEFED.cluster,
    { name, namespace: 'kube-federation-system' },
    { apiEndpoint: `https://${name}.example.com:6443`, secretRef: { name } },
  ),
);

export const federatedNamespaces = defineRule({
  id: 'fleet/federated-namespaces',
  summary: 'A cluster should not leave a FederatedNamespace unless the namespace is meant to be deleted there.',
  why: 'KubeFed deletes the namespace on each member that leaves the placement, and with it what KubeFed never managed.',
  subject: createHubObjectSubject(
    'namespace-placement',
    FEDERATIONS.flatMap(({ namespaces, members }) => [namespaces, members]),
  ),
  severity: 'warn',
  requiredPack: 'kubefed',
  operations: ['UPDATE', 'DELETE'],
  reportsLoss: true,
  reads: FEDERATIONS.flatMap(({ configs, members, namespaces }) => [configs, members, namespaces]),
  check: (_object, at, context) =>
    FEDERATIONS.flatMap((federation) => [
      ...validatePlacement(federation, at, context),
      ...validateMemberLabels(federation, at, context),
    ]),
  examples: {
    failing: {
      oldObject: createExampleFederatedNamespace('east', 'west'),
      object: createExampleFederatedNamespace('east'),
      state,
    },
    passing: {
      oldObject: createExampleFederatedNamespace('east'),
      object: createExampleFederatedNamespace('east', 'west'),
      state,
    },
  },
});
