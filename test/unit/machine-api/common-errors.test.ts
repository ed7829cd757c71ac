// Tests common errors in copied MachineSets and in health checks, and that installer-generated objects have no
// findings.
import { describe, expect, test } from 'vitest';
import type { JsonObject } from '../../../src/core/json.ts';
import { unmetRequirement, type Selector } from '../../../src/core/selector.ts';
import { aws } from '../../../src/packs/machine-api/aws/platform.ts';
import { azure } from '../../../src/packs/machine-api/azure/platform.ts';
import { baremetal } from '../../../src/packs/machine-api/baremetal/platform.ts';
import {
  createExampleClusterConfig,
  createExampleControlPlaneSet,
  createExampleHealthCheck,
  createExampleInfrastructure,
  createExampleMachine,
  createExampleMachineSet,
  createExampleMachineSpec,
} from '../../../src/packs/machine-api/examples.ts';
import { gcp } from '../../../src/packs/machine-api/gcp/platform.ts';
import { ibmcloud } from '../../../src/packs/machine-api/ibmcloud/platform.ts';
import { createSelectorMatcher } from '../../../src/packs/machine-api/selector-matcher.ts';
import { nutanix } from '../../../src/packs/machine-api/nutanix/platform.ts';
import { openstack } from '../../../src/packs/machine-api/openstack/platform.ts';
import type { Platform } from '../../../src/packs/machine-api/platform.ts';
import { CLUSTER_ID_LABEL, ROLE_LABEL, SET_NAME_LABEL } from '../../../src/packs/machine-api/template.ts';
import { vsphere } from '../../../src/packs/machine-api/vsphere/platform.ts';
import { runCheck } from '../check/support.ts';
import { runPack, testProviderOverrides } from './support.ts';

const ID = 'demo-x7k2p';
const regions = { aws: { region: 'us-east-2' }, gcp: { region: 'europe-west1' }, ibmcloud: { location: 'eu-de' } };
const createPlatformInfrastructure = ({ name }: Platform) =>
  createExampleInfrastructure({ type: name, [name.toLowerCase()]: (regions as JsonObject)[name.toLowerCase()] });
const createNameFilter = (...values: string[]) => ({ filters: [{ name: 'tag:Name', values }] });
const createZoneOverrides = (availabilityZone: string, ...names: string[]) => ({
  placement: { region: 'us-east-2', availabilityZone },
  subnet: createNameFilter(...names),
});
const getMessages = async (object: JsonObject, ...state: JsonObject[]) =>
  (await runPack({ object, state })).findings.map(({ severity, message }) => `${severity} ${message}`);

testProviderOverrides(aws, [
  [createZoneOverrides('us-east-2b', `${ID}-private-us-east-2a`), 'warn subnet.filters[0].values'],
  [createZoneOverrides('us-east-2b', `${ID}-private-us-east-2a`, `${ID}-private-us-east-2b`)],
  [createZoneOverrides('us-east-2b', 'workers')],
  [createZoneOverrides('us-east-2-nyc-1a', `${ID}-subnet-public-us-east-2-nyc-1a`)],
  [createZoneOverrides('us-east-2-wl1-nyc-wlz-1', `${ID}-subnet-public-us-east-2-wl1-nyc-wlz-1`)],
  [{ placement: { region: 'us-east2', availabilityZone: 'us-east-2a' } }, 'warn placement.region'],
  [{ ami: { id: '<ami_id>' } }, 'warn ami.id'],
  [{ subnet: createNameFilter('${INFRA}-private') }, 'warn subnet.filters[0].values[0]'],
  [{ ami: { id: 'rhcos-418' }, instanceType: 'M6i.xlarge' }, 'warn ami.id', 'warn instanceType'],
  [{ subnet: { id: 'private' }, securityGroups: [{ id: 'workers' }] }, 'warn subnet.id', 'warn securityGroups[0].id'],
  [{ instanceType: 'u-6tb1.metal' }],
  [{ instanceType: 'c7i-flex.metal-24xl' }],
]);
testProviderOverrides(azure, [
  [{ vmSize: 'D4s_v3', zone: 'westeurope-2' }, 'warn vmSize', 'warn zone'],
  [{ vmSize: 'Standard_E8-4ds_V5', zone: '' }],
]);
testProviderOverrides(gcp, [
  [{ machineType: 'n2.standard.4' }, 'warn machineType'],
  [{ machineType: 'custom-4-16384', gcpMetadata: [{ key: 'startup-script', value: 'echo ${HOME}' }] }],
]);
testProviderOverrides(nutanix, [[{ subnets: [{ type: 'uuid', uuid: 'machines' }] }, 'warn subnets[0].uuid']]);
testProviderOverrides(vsphere, [[{ template: '<vm_template_name>' }, 'warn template']]);
testProviderOverrides(openstack, [
  [{ cloudName: '', cloudsSecret: {} }, 'deny cloudsSecret.name', 'deny cloudName'],
  [{ image: '', rootVolume: { diskSize: 100, sourceUUID: `${ID}-rhcos` } }],
  [{ rootVolume: { diskSize: 100 } }, 'warn rootVolume.sourceUUID'],
  [{ rootVolume: { diskSize: '100', sourceUUID: 'rhcos' } }, 'deny rootVolume.diskSize'],
  [{ additionalBlockDevices: [{ name: 'etcd' }] }, 'deny additionalBlockDevices[0].storage'],
  [{ additionalBlockDevices: [{ storage: { type: 'local' } }] }, 'deny additionalBlockDevices[0].storage.type'],
  [{ networks: [{ uuid: 'nodes', fixedIp: '192.0.2.4' }] }, 'warn networks[0].uuid', 'warn networks[0].fixedIp'],
  [{ floatingIP: '192.0.2.4' }],
]);
const createHostSelector = (operator: string, ...values: string[]) => ({
  hostSelector: { matchExpressions: [{ key: 'rack', operator, values }] },
});
testProviderOverrides(baremetal, [
  [{ image: { url: '', checksum: '' }, hostSelector: {}, metadata: { creationTimestamp: null } }],
  [{ customDeploy: { method: '' } }, 'deny image.url', 'deny image.checksum'],
  [{ userDataSecret: { name: 'worker-user-data' } }, 'deny userDataSecret'],
  [{ userData: { name: 'master-user-data-managed' } }, 'warn userData.name'],
  [createHostSelector('NotIn', 'a')],
  [createHostSelector('gt', '2')],
  [createHostSelector('gt', 'a'), 'deny hostSelector.matchExpressions[0].values'],
  [createHostSelector('=', 'a', 'b'), 'deny hostSelector.matchExpressions[0].values'],
  [{ hostSelector: { matchLabels: { rack: 'a b' } } }, 'deny hostSelector.matchLabels.rack'],
]);
testProviderOverrides(ibmcloud, [
  [{ bootVolume: { encryptionKey: '' }, tags: [], profile: 'gx3-16x80x1l4' }],
  [{ profile: 'bx2d-metal-96x384' }],
  [{ profile: 'bx2.4x16' }, 'warn profile'],
  [{ region: undefined }, 'warn region'],
  [{ primaryNetworkInterface: {} }, 'deny primaryNetworkInterface.subnet'],
  [{ bootVolume: { iops: 3000, sizeGiB: 300 } }, 'warn bootVolume.iops', 'warn bootVolume.sizeGiB'],
  [{ bootVolume: { profile: 'sdp', iops: 3000, sizeGiB: 300, bandwidth: 1000 } }],
]);

test('does not require an image or a providerSpec on a bare metal Machine that is bound to a host', async () => {
  const metadata = { annotations: { 'metal3.io/BareMetalHost': 'openshift-machine-api/host-0' } };
  const state = [createPlatformInfrastructure(baremetal)];
  expect(
    (
      await runPack({
        object: createExampleMachine(createExampleMachineSpec(baremetal, { customDeploy: {} }), metadata),
        state,
      })
    ).summaries,
  ).toEqual([]);
  expect((await runPack({ object: createExampleMachine({}, metadata), state })).summaries).toEqual([]);
  expect((await runPack({ object: createExampleMachine({}), state })).summaries).toEqual([
    'deny spec.providerSpec.value',
  ]);
});

describe('validation against the Infrastructure object', () => {
  test.each<[Platform, JsonObject, ...string[]]>([
    [
      aws,
      {
        iamInstanceProfile: { id: `${ID}-worker-profile` },
        securityGroups: [createNameFilter(`${ID}-node`, `${ID}-lb`)],
      },
    ],
    // The installer can use another cluster's network, and a user-provided instance profile.
    [aws, { subnet: createNameFilter('other-m4n9q-private'), iamInstanceProfile: { id: 'acme-infra-worker-profile' } }],
    [aws, { securityGroups: [createNameFilter('other-m4n9q-node')] }, 'warn securityGroups[0].filters[0].values[0]'],
    [aws, { placement: { region: 'us-east-22', availabilityZone: 'us-east-2a' } }, 'warn placement.region'],
    [azure, { resourceGroup: 'other-m4n9q-rg' }, 'warn resourceGroup'],
    [azure, { resourceGroup: 'ocp-prd01-rg' }],
    [gcp, { tags: ['other-m4n9q-worker'] }, 'warn tags[0]'],
    [gcp, { region: 'us-east1', zone: 'us-east1-b' }, 'warn region'],
    [ibmcloud, {}],
    [ibmcloud, { region: 'eu-gb', zone: 'eu-gb-1' }, 'warn region'],
    [openstack, { securityGroups: [{ name: 'other-m4n9q-worker' }] }, 'warn securityGroups[0].name'],
  ])('case %#', async (platform, overrides, ...expected) => {
    expect(
      (
        await runPack({
          object: createExampleMachineSet(createExampleMachineSpec(platform, overrides)),
          state: [createPlatformInfrastructure(platform)],
        })
      ).summaries,
    ).toEqual(expected);
  });

  test('recommends changing a misspelled region, not the zone', async () => {
    expect(
      await getMessages(
        createExampleMachineSet(createExampleMachineSpec(gcp, { region: 'europe-wset1' })),
        createPlatformInfrastructure(gcp),
      ),
    ).toEqual([
      expect.stringMatching(/^warn .*this cluster is in "europe-west1"/),
      expect.stringMatching(/^deny .*set the region to the cluster's, "europe-west1"/),
    ]);
  });

  test('does not report a different cluster id on an existing Machine', async () => {
    const object = createExampleMachine({}, { labels: { [CLUSTER_ID_LABEL]: 'other-m4n9q' } });
    expect(
      (await runPack({ object, oldObject: object, state: [createExampleInfrastructure({ type: 'None' })] })).summaries,
    ).toEqual([]);
  });
});

test("allows master user data in a ControlPlaneMachineSet, and validates its failure domains' subnets", async () => {
  const domain = {
    placement: { availabilityZone: 'us-east-2b' },
    subnet: { type: 'Filters', ...createNameFilter('a-us-east-2a') },
  };
  const spec = createExampleMachineSpec(aws, {
    userDataSecret: { name: 'master-user-data' },
    loadBalancers: [{ name: 'api' }],
  });
  expect(
    (await runPack({ object: createExampleControlPlaneSet(spec, { platform: 'AWS', aws: [domain] }) })).summaries,
  ).toEqual([expect.stringMatching(/^warn .*failureDomains\.aws\[0\]\.subnet/)]);
});

test('allows a Machine with a providerID, and a node role in both its Machine and Node labels', async () => {
  const labels = { 'node-role.kubernetes.io/infra': '' };
  const object = createExampleMachine({ providerID: 'aws:///us-east-2a/i-0a1b2c3d', metadata: { labels } }, { labels });
  expect((await runPack({ object })).summaries).toEqual([]);
});

describe('machine-api/other-sets', () => {
  const createMachineSet = (name: string, extraLabels: JsonObject, matchLabels?: JsonObject, id = ID) =>
    createExampleMachineSet(createExampleMachineSpec(aws), {
      name,
      labels: { [CLUSTER_ID_LABEL]: id, ...extraLabels },
      matchLabels,
    });
  const originalSet = createMachineSet('a', { [SET_NAME_LABEL]: 'a', [ROLE_LABEL]: 'worker' });

  test.each<[string, JsonObject, ...string[]]>([
    ['does not compare a MachineSet with itself', originalSet],
    ['warns about a copied selector', createMachineSet('b', { [SET_NAME_LABEL]: 'a' }), 'warn spec.selector'],
    ['warns about a broader selector', createMachineSet('b', { [ROLE_LABEL]: 'worker' }), 'warn spec.selector'],
    [
      'warns about a copied machineset label under a different selector',
      createMachineSet('b', { [SET_NAME_LABEL]: 'a', pool: 'b' }, { pool: 'b' }),
      `warn spec.template.metadata.labels[${SET_NAME_LABEL}]`,
    ],
    [
      "allows a unique machineset label that differs from the set's name",
      createMachineSet('b', { [SET_NAME_LABEL]: 'c' }),
    ],
  ])('%s', async (_title, object, ...expected) => {
    expect((await runPack({ object, state: [createPlatformInfrastructure(aws), originalSet] })).summaries).toEqual(
      expected,
    );
  });

  test('compares files only if they share an installer-generated cluster id, and skips no rule', async () => {
    const pool = { [SET_NAME_LABEL]: 'gpu' };
    const { findings, skipped } = await runCheck({
      'east/a.yaml': originalSet,
      'east/b.yaml': createMachineSet('b', { [SET_NAME_LABEL]: 'a' }),
      'west/c.yaml': createMachineSet('c', { [SET_NAME_LABEL]: 'a' }, { [SET_NAME_LABEL]: 'a' }, 'west-m4n9q'),
      'dev/d.yaml': createMachineSet('d', pool, pool, 'set-by-overlay'),
      'prod/e.yaml': createMachineSet('e', pool, pool, 'set-by-overlay'),
    });
    expect(findings.map(({ file, rule }) => `${file} ${rule}`)).toEqual(['east/b.yaml machine-api/other-sets']);
    expect(skipped).toEqual([]);
  });
});

describe('MachineHealthCheck', () => {
  const createConditionSpec = (type: string, status: string, timeout: string) => ({
    unhealthyConditions: [{ type, status, timeout }],
  });
  const CONDITION = 'warn spec.unhealthyConditions[0]';
  const workers = createExampleMachineSet({}, { labels: { [ROLE_LABEL]: 'worker' } });
  const master = createExampleMachine({}, { labels: { [ROLE_LABEL]: 'master' } });
  const createSelectorSpec = (matchLabels: JsonObject) => ({ selector: { matchLabels } });

  test.each<[Platform, JsonObject, ...string[]]>([
    [aws, createConditionSpec('NetworkUnavailable', 'False', '5m'), `${CONDITION}.status`],
    [aws, createConditionSpec('DiskPressure', 'True', '10s')],
    [aws, createConditionSpec('Ready', 'Unknown', '0s'), `${CONDITION}.timeout`],
    [aws, { ...createConditionSpec('Ready', 'False', '3m'), nodeStartupTimeout: '5m' }],
    [baremetal, createConditionSpec('Ready', 'False', '3m'), `${CONDITION}.timeout`],
    [baremetal, { nodeStartupTimeout: '5m' }, 'warn spec.nodeStartupTimeout'],
    [baremetal, { ...createConditionSpec('Ready', 'False', '300s'), nodeStartupTimeout: '10m' }],
    [aws, { selector: undefined }, 'warn spec.selector'],
    [aws, createSelectorSpec({ [ROLE_LABEL]: 'master' })],
    [aws, createSelectorSpec({ 'node-role.kubernetes.io/worker': '' }), 'warn spec.selector'],
    // OpenShift's built-in health check for Spot instances.
    [
      aws,
      {
        ...createSelectorSpec({ 'machine.openshift.io/interruptible-instance': '' }),
        ...createConditionSpec('Terminating', 'True', '0s'),
        nodeStartupTimeout: '0',
      },
    ],
  ])('case %#', async (platform, spec, ...expected) => {
    expect(
      (
        await runPack({
          object: createExampleHealthCheck(spec),
          state: [createPlatformInfrastructure(platform), workers, master],
        })
      ).summaries,
    ).toEqual(expected);
  });

  test('the cached selector matcher agrees with uncached selector evaluation', () => {
    const requirements = ['a', 'b'].flatMap((key) => [
      ...['Exists', 'DoesNotExist'].map((operator) => ({ key, operator })),
      ...['In', 'NotIn'].map((operator) => ({ key, operator, values: ['1'] })),
    ]);
    const labelSets: Record<string, string>[] = [{}, { a: '1' }, { a: '2' }, { b: '1' }, { a: '1', b: '2' }];
    const selectors = requirements.flatMap((first): Selector[] => [
      ...requirements.map((second) => ({ matchExpressions: [first, second] })),
      ...labelSets.map((matchLabels) => ({ matchLabels, matchExpressions: [first] })),
    ]);
    for (const selector of selectors)
      expect(labelSets.map(createSelectorMatcher(selector))).toEqual(
        labelSets.map((labels) => !unmetRequirement(selector, labels)),
      );
  });
});

describe.each([
  ['unknown value', createExampleMachineSpec(aws, { marketType: 'Barter' }), 'deny'],
  ['unknown value outside the providerSpec', { ...createExampleMachineSpec(aws), authoritativeAPI: 'Other' }, 'warn'],
  ['unknown field', createExampleMachineSpec(aws, { enclaves: true }), 'warn'],
  ['unknown field on bare metal', createExampleMachineSpec(baremetal, { firmware: {} }), 'deny'],
  [
    'unknown confidential series',
    createExampleMachineSpec(gcp, {
      confidentialCompute: 'Enabled',
      onHostMaintenance: 'Terminate',
      machineType: 'c9d-standard-4',
    }),
    'deny',
  ],
])('an %s', (_title, spec, severity) => {
  const getMessagesOnRelease = (version: string) =>
    getMessages(
      createExampleMachineSet(spec),
      createExampleClusterConfig('ClusterVersion', { metadata: { name: 'version' }, status: { desired: { version } } }),
    );

  test.each(['4.9.0', '4.23.7', '5.0.3', ''])('is a violation on release %j', async (version) => {
    expect(await getMessagesOnRelease(version)).toEqual([
      expect.stringMatching(new RegExp(`^${severity} (?!.*newer)`)),
    ]);
  });

  test.each(['4.24.0', '5.1.0-rc.1', '6.0.0'])('is a warning on the newer release %s', async (version) => {
    expect(await getMessagesOnRelease(version)).toEqual([
      expect.stringMatching(/^warn (?!.*remove).*OpenShift 5\.0.*the newer/),
    ]);
  });
});
