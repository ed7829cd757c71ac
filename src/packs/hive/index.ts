import type { BuiltInPack, Pack } from '../../core/pack.ts';
import { HUB_ACCOUNTS, HUB_CONTROLLERS, toServiceAccountUsernames } from '../../kinds/ocm-accounts.ts';
import { createSchemaRules } from '../shared/schema-rules.ts';
import { claimLifetime } from './claim-lifetime.ts';
import { clusterDeploymentExists } from './cluster-deployment-exists.ts';
import { clusterPoolExists } from './cluster-pool-exists.ts';
import { createExampleClusterClaim } from './examples.ts';
import { imageSetExists } from './image-set-exists.ts';
import { ingress } from './ingress.ts';
import { installation } from './installation.ts';
import { machinePoolLocation } from './machine-pool-location.ts';
import { machinePoolName } from './machine-pool-name.ts';
import { machinePoolReplicas } from './machine-pool-replicas.ts';
import { machinePoolSubnets } from './machine-pool-subnets.ts';
import { managedDns } from './managed-dns.ts';
import { nameLength } from './name-length.ts';
import { nodeMetadata } from './node-metadata.ts';
import { nodeRole } from './node-role.ts';
import { nodeTaints } from './node-taints.ts';
import { onePlatform } from './one-platform.ts';
import { poolSize } from './pool-size.ts';
import { clusterClaim, clusterDeployment, clusterPool, machinePool } from './subjects.ts';

const NAME = 'hive';

const schemaValidationRules = createSchemaRules({
  pack: NAME,
  project: 'Hive',
  subjects: [clusterDeployment, machinePool, clusterPool, clusterClaim],
  examples: {
    valid: createExampleClusterClaim({ lifetime: '48h' }),
    invalid: createExampleClusterClaim({ lifetime: '2d' }),
    misspelled: createExampleClusterClaim({ lifeTime: '48h' }),
  },
});

export const hivePack = {
  name: NAME,
  create: (): Pack => ({
    name: NAME,
    summary: 'OpenShift Hive',
    controllers: [...HUB_CONTROLLERS, ...toServiceAccountUsernames('hive:*')],
    platformAccounts: [...HUB_ACCOUNTS, ...toServiceAccountUsernames('hive:*')],
    rules: [
      ...schemaValidationRules,
      onePlatform,
      nameLength,
      installation,
      managedDns,
      ingress,
      imageSetExists,
      machinePoolName,
      machinePoolReplicas,
      machinePoolSubnets,
      nodeMetadata,
      nodeTaints,
      nodeRole,
      clusterDeploymentExists,
      machinePoolLocation,
      poolSize,
      clusterPoolExists,
      claimLifetime,
    ],
  }),
} satisfies BuiltInPack;
