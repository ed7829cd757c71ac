import type { JsonObject } from '../../core/json.ts';
import { CLUSTER_CLAIM, CLUSTER_DEPLOYMENT, CLUSTER_IMAGE_SET, CLUSTER_POOL, MACHINE_POOL } from '../../kinds/hive.ts';
import { createExampleObject } from '../shared/examples.ts';

const createMetadata = (name: string): JsonObject => ({ name, namespace: 'east' });
const AWS_CLUSTER_SPEC = {
  baseDomain: 'example.com',
  platform: { aws: { region: 'eu-west-1', credentialsSecretRef: { name: 'aws' } } },
};

export function createExampleClusterDeployment(spec: JsonObject = {}): JsonObject {
  const provisioning = { installConfigSecretRef: { name: 'install-config' }, imageSetRef: { name: 'ocp-4.20' } };
  return createExampleObject(CLUSTER_DEPLOYMENT, createMetadata('east'), {
    ...AWS_CLUSTER_SPEC,
    clusterName: 'east',
    provisioning,
    ...spec,
  });
}

export function createExampleMachinePool(spec: JsonObject = {}, aws: JsonObject = {}): JsonObject {
  const platform = { aws: { type: 'm6i.xlarge', rootVolume: { size: 120, type: 'gp3' }, ...aws } };
  return createExampleObject(MACHINE_POOL, createMetadata('east-infra'), {
    clusterDeploymentRef: { name: 'east' },
    name: 'infra',
    platform,
    ...spec,
  });
}

export function createExampleClusterPool(spec: JsonObject = {}): JsonObject {
  return createExampleObject(CLUSTER_POOL, createMetadata('ci'), {
    ...AWS_CLUSTER_SPEC,
    size: 2,
    imageSetRef: { name: 'ocp-4.20' },
    ...spec,
  });
}

export function createExampleClusterClaim(spec: JsonObject = {}): JsonObject {
  return createExampleObject(CLUSTER_CLAIM, createMetadata('run-1'), { clusterPoolName: 'ci', ...spec });
}

export function createExampleImageSet(name: string): JsonObject {
  return createExampleObject(CLUSTER_IMAGE_SET, { name }, { releaseImage: `registry.example.com/${name}` });
}
