import { describe, expect, test } from 'vitest';
import { NO_STATE, StaticState } from '../../../src/cluster/static-state.ts';
import type { JsonObject } from '../../../src/core/json.ts';
import { defineRule } from '../../../src/core/rule.ts';
import { Engine } from '../../../src/engine/engine.ts';
import { aws } from '../../../src/packs/machine-api/aws/platform.ts';
import { azure } from '../../../src/packs/machine-api/azure/platform.ts';
import {
  createExampleControlPlaneSet,
  createExampleInfrastructure,
  createExampleMachine,
  createExampleMachineSet,
  createExampleMachineSpec,
} from '../../../src/packs/machine-api/examples.ts';
import { gcp } from '../../../src/packs/machine-api/gcp/platform.ts';
import { nutanix } from '../../../src/packs/machine-api/nutanix/platform.ts';
import { powervs } from '../../../src/packs/machine-api/powervs/platform.ts';
import { machineSpec } from '../../../src/packs/machine-api/subjects.ts';
import { vsphere } from '../../../src/packs/machine-api/vsphere/platform.ts';
import { createUserSchemaCheck } from '../../../src/schema/user-schema.ts';
import { testRule } from '../../../src/testing.ts';
import { pack, runPack } from './support.ts';

const PLATFORMS = [aws, azure, gcp, vsphere, nutanix, powervs];
const awsState = [createExampleInfrastructure({ type: 'AWS' })];
const createMachineSet = (value: JsonObject) => createExampleMachineSet({ providerSpec: { value } });

async function validateWithoutState(object: JsonObject) {
  const review = {
    source: 'file',
    operation: 'CREATE',
    group: 'machine.openshift.io',
    kind: 'MachineSet',
    namespace: 'a',
    object,
  } as const;
  const { findings, skipped } = await new Engine([pack]).validate(review, new StaticState([], NO_STATE));
  return { findings: findings.map(({ rule }) => rule), skipped: skipped.map(({ rule }) => rule) };
}

describe('platform detection', () => {
  test.each(PLATFORMS)('detects $name from the kind, without cluster state', async (platform) => {
    expect(
      await validateWithoutState(
        createExampleMachineSet(createExampleMachineSpec(platform, { userDataSecret: 'data' })),
      ),
    ).toEqual({
      findings: [`machine-api/${platform.name.toLowerCase()}-fields`],
      skipped: [],
    });
  });

  test('matches the kind key case-insensitively', async () => {
    expect(
      (
        await runPack({
          object: createExampleMachineSet(
            createExampleMachineSpec(aws, { kind: undefined, Kind: aws.kind, ami: null }),
          ),
        })
      ).summaries,
    ).toEqual(['deny ami']);
  });

  test.each([undefined, 'CloudMachineProviderSpec'])(
    "uses the cluster's platform when the kind is %s",
    async (kind) => {
      const object = createExampleMachineSet(createExampleMachineSpec(aws, { kind, ami: null }));
      expect((await runPack({ object, state: awsState })).summaries).toEqual(['warn kind', 'deny ami']);
      expect(await validateWithoutState(object)).toEqual({ findings: [], skipped: ['machine-api/provider-spec'] });
    },
  );

  test('infers the platform from a misspelled kind, without cluster state', async () => {
    const object = createExampleMachineSet(
      createExampleMachineSpec(aws, { kind: 'AwsMachineProviderSpec', ami: null }),
    );
    expect(await validateWithoutState(object)).toEqual({
      findings: ['machine-api/provider-kind', 'machine-api/aws-fields'],
      skipped: [],
    });
  });

  test("warns when the platform differs from the cluster's", async () => {
    expect(
      (await runPack({ object: createExampleMachineSet(createExampleMachineSpec(nutanix)), state: awsState }))
        .summaries,
    ).toEqual(['warn kind']);
  });

  test('allows an unsupported platform in the webhook, and reports it as skipped in files', async () => {
    const object = createMachineSet({ kind: 'OvirtMachineProviderSpec', cpu: 7 });
    expect((await runPack({ object, state: awsState })).summaries).toEqual([]);
    expect(await validateWithoutState(object)).toEqual({ findings: [], skipped: ['machine-api/provider-spec'] });
    expect(
      (
        await runPack({
          object: createMachineSet({ image: 7 }),
          state: [createExampleInfrastructure({ type: 'Ovirt' })],
        })
      ).summaries,
    ).toEqual([]);
  });

  test.each(['awsproviderconfig.openshift.io/v1beta1', 'machine.openshift.io/v1'])(
    'allows the apiVersion %s',
    async (apiVersion) => {
      expect(
        (await runPack({ object: createExampleMachineSet(createExampleMachineSpec(aws, { apiVersion })) })).summaries,
      ).toEqual([]);
    },
  );
});

describe('a field that OpenShift defaults on create', () => {
  const SECRETS = ['userDataSecret', 'credentialsSecret'];
  test.each([
    [aws, ['instanceType', 'userDataSecret.name', 'credentialsSecret']],
    [azure, ['vmSize', 'image', 'userDataSecret.name', 'credentialsSecret.name', 'credentialsSecret.namespace']],
    [gcp, ['machineType', 'disks', 'networkInterfaces', ...SECRETS]],
    [vsphere, SECRETS],
    [nutanix, SECRETS],
  ])('is neither required nor patched on create, and is required on update (%#)', async (platform, fields) => {
    const object = createExampleMachineSet(createExampleMachineSpec(platform));
    expect(await testRule(pack, { object })).toMatchObject({ findings: [], object });
    expect((await runPack({ object, oldObject: createExampleMachineSet({}) })).summaries).toEqual(
      fields.map((field) => `deny ${field}`),
    );
  });

  test('is only a warning on update where OpenShift only warns', async () => {
    const object = createExampleMachineSet(
      createExampleMachineSpec(powervs, {
        systemType: 's922',
        userDataSecret: { name: 'a' },
        credentialsSecret: { name: 'b' },
      }),
    );
    expect((await runPack({ object, oldObject: createExampleMachineSet({}) })).summaries).toEqual([
      'warn memoryGiB',
      'warn processors',
    ]);
  });

  test('is never required in a ControlPlaneMachineSet', async () => {
    expect(
      (
        await runPack({
          object: createExampleControlPlaneSet(createExampleMachineSpec(aws)),
          oldObject: createExampleControlPlaneSet({}),
        })
      ).summaries,
    ).toEqual([]);
  });
});

describe('failure domains', () => {
  const subnet = { type: 'ID', id: 'subnet-1' };
  const loadBalancerOverrides = { internalLoadBalancer: 'internal' };
  const targetPoolOverrides = { targetPools: ['api'] };
  const rack = [{ name: 'rack-1' }];
  const DOMAINS = 'spec.template.machines_v1beta1_machine_openshift_io.failureDomains';

  test.each([
    [aws, { subnet: {} }, { aws: [{ subnet }] }, []],
    [aws, { subnet: {} }, { aws: [{ subnet }, { placement: { availabilityZone: 'us-east-2b' } }] }, ['warn subnet']],
    [aws, { subnet: 'subnet-1' }, { aws: [{ subnet }] }, ['deny subnet']],
    [azure, { ...loadBalancerOverrides, vnet: 'net' }, { azure: [{ zone: '1', subnet: 'a' }] }, []],
    [azure, { ...loadBalancerOverrides, vnet: 'net' }, { azure: [{ zone: '1' }] }, ['deny subnet']],
    [azure, loadBalancerOverrides, { azure: [{ zone: '1', subnet: 'a' }] }, ['deny vnet']],
    [gcp, { ...targetPoolOverrides, zone: '' }, { gcp: [{ zone: 'europe-west1-c' }] }, []],
    [gcp, { ...targetPoolOverrides, zone: '' }, { gcp: [] }, ['deny zone']],
    [gcp, { ...targetPoolOverrides, zone: '' }, { gcp: 'all' }, [`deny ${DOMAINS}.gcp`]],
    [gcp, targetPoolOverrides, { gcp: [{ zone: 'europe-west4-a' }] }, [`deny ${DOMAINS}.gcp[0].zone`]],
    [vsphere, { template: '', workspace: {}, network: { devices: null } }, { vsphere: rack }, []],
    [
      vsphere,
      { workspace: { folder: '/dc1/vm/a' } },
      { vsphere: rack },
      ['warn template', 'warn workspace.folder', 'deny network.devices[0].networkName'],
    ],
    [vsphere, { template: 'vm/rhcos' }, {}, ['deny template']],
    [nutanix, { cluster: { type: '' }, subnets: null, image: null }, { nutanix: rack }, ['deny image']],
  ])('override only the fields that they supply (%#)', async (platform, overrides, domains, expected) => {
    const object = createExampleControlPlaneSet(createExampleMachineSpec(platform, overrides), {
      platform: platform.name,
      ...domains,
    });
    expect((await runPack({ object })).summaries).toEqual(expected);
  });
});

test('a custom rule on the machine spec receives the providerSpec as the platform decodes it', async () => {
  const value = { properties: { instanceType: { enum: ['m6i.large'] } } };
  const check = createUserSchemaCheck(
    { properties: { providerSpec: { properties: { value } } } },
    'use an approved type',
  );
  const rule = defineRule({ id: 'acme/types', summary: '', subject: machineSpec, check });
  const { findings } = await testRule(rule, {
    object: createExampleMachine(createExampleMachineSpec(aws, { INSTANCETYPE: 'p5.48xlarge' })),
  });
  expect(findings).toMatchObject([{ severity: 'deny', field: 'spec.providerSpec.value.INSTANCETYPE' }]);
});
