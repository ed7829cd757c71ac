// KubeFed renamed its API groups twice. Each family of groups is a separate installation.
import type { Kind, Reference } from '../core/kind.ts';
import { dnsSubdomainFault } from '../core/names.ts';
import { schema as cluster } from '../schema/generated/kubefed/cluster.ts';
import { schema as config } from '../schema/generated/kubefed/config.ts';
import { schema as federatedObject } from '../schema/generated/kubefed/federated-object.ts';
import { schema as schedule } from '../schema/generated/kubefed/schedule.ts';
import { schema as typeConfig } from '../schema/generated/kubefed/type-config.ts';
import { defineKind } from './definition.ts';
import { SECRET } from './kubernetes.ts';

export const DEFAULT_KUBEFED_NAMESPACE = 'kube-federation-system';

/** The types that KubeFed enables by default. */
const DEFAULT_TYPES =
  'clusterroles configmaps deployments ingresses jobs namespaces replicasets secrets serviceaccounts services';

export interface KindFamily {
  readonly config: Kind;
  readonly typeConfig: Kind;
  readonly cluster: Kind;
  readonly federatedNamespace: Kind;
  readonly federatedObjects: Kind;
  readonly schedule: Kind;
}

function createKindFamily(domain: string, version: string, configKind: string): KindFamily {
  const getGroupFields = (prefix: string): Pick<Kind, 'group' | 'versions' | 'getNameError'> => ({
    group: `${prefix}.${domain}`,
    versions: [version],
    getNameError: dnsSubdomainFault,
  });
  const core = { ...getGroupFields('core'), namespaced: true };
  const member = defineKind({
    ...core,
    kind: 'KubeFedCluster',
    references: [{ path: ['spec', 'secretRef', 'name'], to: SECRET, in: 'own-namespace' }],
  });
  // The namespace of the KubeFedClusters depends on the control plane that serves the object.
  const createClusterReference = (...path: string[]): Reference => ({ path, to: member, in: 'any-namespace' });
  const federated = {
    ...getGroupFields('types'),
    listKeys: { overrides: 'clusterName', clusterOverrides: 'path' },
    references: [
      createClusterReference('spec', 'placement', 'clusters', '*', 'name'),
      createClusterReference('spec', 'overrides', '*', 'clusterName'),
    ],
  };
  return {
    config: defineKind({ ...core, kind: configKind }),
    typeConfig: defineKind({ ...core, kind: 'FederatedTypeConfig' }),
    cluster: member,
    federatedNamespace: defineKind({ ...federated, kind: 'FederatedNamespace', namespaced: true }),
    federatedObjects: {
      ...federated,
      kind: 'Federated*',
      plural: '*',
      members: DEFAULT_TYPES.split(' ').map((plural) => `federated${plural}`),
    },
    schedule: defineKind({
      ...getGroupFields('scheduling'),
      versions: ['v1alpha1'],
      kind: 'ReplicaSchedulingPreference',
      namespaced: true,
      references: [{ ...createClusterReference('spec', 'clusters'), isInKeys: true }],
    }),
  };
}

const current = createKindFamily('kubefed.io', 'v1beta1', 'KubeFedConfig');
const renamed = createKindFamily('kubefed.k8s.io', 'v1beta1', 'KubeFedConfig');

export const KUBEFED = {
  ...current,
  config: { ...current.config, schema: config },
  typeConfig: { ...current.typeConfig, schema: typeConfig },
  cluster: { ...current.cluster, schema: cluster },
  federatedObjects: { ...current.federatedObjects, schema: federatedObject },
  schedule: { ...current.schedule, schema: schedule },
};

/** Uses the current schemas, except for its config, whose fields changed between releases. */
export const KUBEFED_K8S_IO = {
  ...renamed,
  typeConfig: { ...renamed.typeConfig, schema: typeConfig },
  cluster: { ...renamed.cluster, schema: cluster },
  federatedObjects: { ...renamed.federatedObjects, schema: federatedObject },
  schedule: { ...renamed.schedule, schema: schedule },
};

/** Has no schemas. */
export const FEDERATION_V2 = createKindFamily('federation.k8s.io', 'v1alpha1', 'FederationConfig');

export const KUBEFED_KINDS = [KUBEFED, KUBEFED_K8S_IO, FEDERATION_V2].flatMap((family) =>
  Object.values<Kind>({ ...family }),
);
