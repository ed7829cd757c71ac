import type { BuiltInPack, Pack } from '../../core/pack.ts';
import { DEFAULT_KUBEFED_NAMESPACE, KUBEFED } from '../../kinds/kubefed.ts';
import { clusterExposure } from './cluster-exposure.ts';
import { createClusterSecretRule } from './cluster-secret.ts';
import { clusterSelector } from './cluster-selector.ts';
import { clusterShape } from './cluster-shape.ts';
import { clusterTls } from './cluster-tls.ts';
import { clusterUrls } from './cluster-urls.ts';
import { configDefaults } from './config-defaults.ts';
import { configDurations } from './config-durations.ts';
import { configName } from './config-name.ts';
import { configScope } from './config-scope.ts';
import { configSettingsKept } from './config-settings-kept.ts';
import { configShape } from './config-shape.ts';
import { featureGates } from './feature-gates.ts';
import { federatedNamespaceExists } from './federated-namespace-exists.ts';
import { federatedNamespaceName } from './federated-namespace-name.ts';
import { federatedShape } from './federated-shape.ts';
import { immutableScope } from './immutable-scope.ts';
import { joinedClusters } from './joined-clusters.ts';
import { leaderElection } from './leader-election.ts';
import { createLeftoverSecretRule } from './leftover-secret.ts';
import { namespaceFederation } from './namespace-federation.ts';
import { namespacesTypeKept } from './namespaces-type-kept.ts';
import { overridePaths } from './override-paths.ts';
import { scheduleBounds } from './schedule-bounds.ts';
import { scheduleShape } from './schedule-shape.ts';
import { scheduleWeights } from './schedule-weights.ts';
import { defineSecretResource } from './secrets.ts';
import { serviceStatusType } from './service-status-type.ts';
import { shadowedSelector } from './shadowed-selector.ts';
import { templateMetadata } from './template-metadata.ts';
import { typeConfigName } from './type-config-name.ts';
import { typeConfigShape } from './type-config-shape.ts';
import { typeEnabled } from './type-enabled.ts';
import { uniqueOverrides } from './unique-overrides.ts';
import { unknownFields } from './unknown-fields.ts';
import { createUnusedSecretRule } from './unused-secret.ts';

const NAME = 'kubefed';

export interface KubeFedSettings {
  readonly namespace?: string;
  readonly federatedGroups?: readonly string[];
}

function createPack({ namespace = DEFAULT_KUBEFED_NAMESPACE, federatedGroups = [] }: KubeFedSettings = {}): Pack {
  const secrets = defineSecretResource(namespace);
  return {
    name: NAME,
    summary: 'KubeFed',
    controllers: [`system:serviceaccount:${namespace}:kubefed-controller`],
    // Includes the Helm chart's hook, which writes the config from user-supplied values.
    platformAccounts: [`system:serviceaccount:${namespace}:*`],
    groupAliases: { [KUBEFED.federatedObjects.group]: federatedGroups },
    rules: [
      configScope,
      immutableScope,
      configName,
      configDefaults,
      configSettingsKept,
      configShape,
      configDurations,
      leaderElection,
      featureGates,
      typeConfigShape,
      typeConfigName,
      serviceStatusType,
      namespacesTypeKept,
      clusterShape,
      clusterUrls,
      clusterTls,
      clusterExposure,
      createClusterSecretRule(secrets),
      createLeftoverSecretRule(secrets),
      createUnusedSecretRule(secrets),
      namespaceFederation,
      federatedNamespaceExists,
      typeEnabled,
      federatedShape,
      federatedNamespaceName,
      uniqueOverrides,
      overridePaths,
      clusterSelector,
      shadowedSelector,
      templateMetadata,
      joinedClusters,
      scheduleShape,
      scheduleBounds,
      scheduleWeights,
      unknownFields,
    ],
  };
}

export const kubefedPack = {
  name: NAME,
  settings: {
    namespace: {
      description: "The namespace of KubeFed's control plane: the only namespace whose Secrets are read.",
      type: 'string',
      pattern: '^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$',
      default: DEFAULT_KUBEFED_NAMESPACE,
      'x-remediation': 'give the name of a namespace',
    },
    federatedGroups: {
      description: 'API groups of Federated* kinds besides types.kubefed.io.',
      type: 'array',
      items: {
        type: 'string',
        pattern: '^[a-z0-9-]+(\\.[a-z0-9-]+)+$',
        'x-remediation': 'give an API group such as "types.example.com"',
      },
    },
  },
  create: createPack,
} satisfies BuiltInPack;
