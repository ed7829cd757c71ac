import { expect, test } from 'vitest';
import {
  createExampleClusterClaim,
  createExampleClusterPool,
  createExampleClusterDeployment,
  createExampleImageSet,
  createExampleMachinePool,
} from '../../../src/packs/hive/examples.ts';
import { hivePack } from '../../../src/packs/hive/index.ts';
import { createPackTester } from '../../support/pack-tester.ts';

const runPack = createPackTester(hivePack.create(), {
  state: [createExampleClusterDeployment(), createExampleClusterPool(), createExampleImageSet('ocp-4.20')],
});

const secret = { name: 'secret' };
const createAwsDeployment = (aws: object) =>
  createExampleClusterDeployment({ platform: { aws: { region: 'eu-west-1', ...aws } } });
const createProvisionedDeployment = (fields: object) =>
  createExampleClusterDeployment({ provisioning: { installConfigSecretRef: secret, ...fields } });
const clusterInstallRef = {
  group: 'extensions.hive.openshift.io',
  version: 'v1beta1',
  kind: 'AgentClusterInstall',
  name: 'east',
};
const credentialsAssumeRole = { roleARN: 'arn:aws:iam::1:role/hive' };
const zones = ['eu-west-1a', 'eu-west-1b'];

test.each([
  [createAwsDeployment({ credentialsAssumeRole }), []],
  [createAwsDeployment({}), ['deny one-platform spec.platform.aws.credentialsSecretRef.name']],
  [
    createAwsDeployment({ credentialsAssumeRole, credentialsSecretRef: secret }),
    ['deny one-platform spec.platform.aws.credentialsAssumeRole'],
  ],
  [createExampleClusterDeployment({ platform: { baremetal: {}, none: {} } }), ['deny one-platform spec.platform.none']],
  [createExampleClusterDeployment({ platform: { newer: {} } }), ['warn unknown-fields spec.platform.newer']],
  [createExampleClusterDeployment({ platform: { nutanix: { anything: true } } }), []],
  [createExampleClusterDeployment({ provisioning: null, clusterInstallRef }), []],
  [createExampleClusterDeployment({ provisioning: null, installed: true }), []],
  [createExampleClusterDeployment({ provisioning: null }), ['deny installation spec.provisioning']],
  [createExampleClusterDeployment({ clusterInstallRef }), ['deny installation spec.provisioning']],
  [createProvisionedDeployment({ releaseImage: 'example.com/ocp' }), []],
  [createProvisionedDeployment({}), ['warn installation spec.provisioning.imageSetRef.name']],
  [
    createProvisionedDeployment({ releaseImage: 'ocp', manifestsSecretRef: secret, manifestsConfigMapRef: secret }),
    ['deny installation spec.provisioning.manifestsConfigMapRef'],
  ],
  [
    createExampleClusterDeployment({ platform: { ibmcloud: { region: 'eu-de', credentialsSecretRef: secret } } }),
    ['deny installation spec.provisioning.manifestsSecretRef'],
  ],
  [
    createProvisionedDeployment({ imageSetRef: { name: 'gone' } }),
    ['warn image-set-exists spec.provisioning.imageSetRef.name'],
  ],
  [createExampleClusterDeployment({ installed: true, provisioning: { imageSetRef: { name: 'gone' } } }), []],
  [
    createExampleClusterDeployment({
      manageDNS: true,
      platform: { azure: { region: 'eastus', credentialsSecretRef: secret } },
    }),
    ['deny managed-dns spec.platform.azure.baseDomainResourceGroupName'],
  ],
  [
    createExampleClusterDeployment({
      ingress: [{ name: 'apps', domain: '*.apps.east.example.com', servingCertificate: 'apps' }],
    }),
    [
      'deny ingress spec.ingress[0].domain',
      'deny ingress spec.ingress[0].servingCertificate',
      'deny ingress spec.ingress',
    ],
  ],
  [createExampleMachinePool({ name: 'master' }), ['deny machine-pool-name spec.name']],
  [
    createExampleMachinePool({ autoscaling: { minReplicas: 3, maxReplicas: 2 } }),
    ['deny machine-pool-replicas spec.autoscaling.maxReplicas'],
  ],
  [createExampleMachinePool({}, { zones, subnets: ['a', 'b', 'c', 'd'] }), []],
  [
    createExampleMachinePool({}, { zones, subnets: ['a', 'b', 'c'] }),
    ['deny machine-pool-subnets spec.platform.aws.subnets'],
  ],
  [createExampleMachinePool({}, { subnets: ['a'] }), ['deny machine-pool-subnets spec.platform.aws.zones']],
  [
    createExampleMachinePool({ platform: { gcp: { type: 'n2-standard-4' } } }),
    ['warn machine-pool-location spec.platform.gcp'],
  ],
  [createExampleClusterPool({ size: 0, runningCount: 1, maxConcurrent: 0 }), []],
  [
    createExampleClusterPool({ runningCount: 3, maxConcurrent: 0 }),
    ['warn pool-size spec.maxConcurrent', 'warn pool-size spec.runningCount'],
  ],
  [
    createExampleClusterPool({ claimLifetime: { default: '9h', maximum: '8h' } }),
    ['warn pool-size spec.claimLifetime.default'],
  ],
  [createExampleClusterClaim({ clusterPoolName: 'gone', namespace: 'ci-x7k2p' }), []],
])('%j', async (object, expected) => expect((await runPack({ object })).summaries).toEqual(expected));
