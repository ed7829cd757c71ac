import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { aws } from '../../src/packs/machine-api/aws/platform.ts';
import {
  createExampleClusterConfig,
  createExampleControlPlaneSet,
  createExampleHealthCheck,
  createExampleMachine,
  createExampleMachineSet,
  createExampleMachineSpec,
} from '../../src/packs/machine-api/examples.ts';
import { gcp } from '../../src/packs/machine-api/gcp/platform.ts';
import { openstack } from '../../src/packs/machine-api/openstack/platform.ts';
import { CLUSTER_ID_LABEL, SET_NAME_LABEL } from '../../src/packs/machine-api/template.ts';
import { createKeyPairFiles } from '../support/certificates.ts';
import { ControlPlane } from '../support/control-plane.ts';
import { createMinimalCrd } from '../support/crds.ts';
import { describeE2e, describeWithTools } from '../support/e2e.ts';
import type { Fleetgate } from '../support/fleetgate.ts';
import { registerFleetgate } from '../support/gated-cluster.ts';
import { waitUntil } from '../support/processes.ts';

const NAMESPACE = 'openshift-machine-api';
const NAMESPACE_FLAG = `--namespace=${NAMESPACE}`;
const PROVIDER_VALUE_PATH = 'spec.template.spec.providerSpec.value';

// Fields that OpenShift's own webhook, which is not installed here, would default.
const DEFAULTS = { instanceType: 'm6i.xlarge', userDataSecret: { name: 'data' }, credentialsSecret: { name: 'aws' } };
const createAwsSpec = (changes = {}) => createExampleMachineSpec(aws, { ...DEFAULTS, ...changes });
const createHooks = (...names: string[]) => ({
  lifecycleHooks: { preDrain: names.map((name) => ({ name, owner: 'tester' })) },
});

const replaceLast = (from: string, to: string) => (text: string) => {
  const index = text.lastIndexOf(`: ${from}\n`);
  return text.slice(0, index) + text.slice(index).replace(from, to);
};

describeE2e('the Machine API pack', () => {
  let plane: ControlPlane;
  let fleetgate: Fleetgate;
  const getField = (object: string, path: string) =>
    plane.kubectlOk(['get', NAMESPACE_FLAG, object, `-o=jsonpath={${path}}`]);

  beforeAll(async () => {
    plane = await ControlPlane.start({ crds: ['machine-api'], namespaces: [NAMESPACE] });
    await plane.apply([
      { apiVersion: 'config.openshift.io/v1', kind: 'Infrastructure', metadata: { name: 'cluster' }, spec: {} },
      createExampleMachineSet(createAwsSpec({ securityGroups: [] }), {
        name: 'faulty',
        labels: { [SET_NAME_LABEL]: 'faulty' },
      }),
    ]);
    const platformStatus = { type: 'AWS', aws: { region: 'us-east-2' } };
    const status = JSON.stringify({ status: { infrastructureName: 'demo-x7k2p', platformStatus } });
    await plane.kubectlOk(['patch', 'infrastructure/cluster', '--subresource=status', '--type=merge', '-p', status]);
    fleetgate = await registerFleetgate(plane);
  });
  afterAll(async () => {
    await fleetgate?.kill();
    await plane?.stop();
  });

  /** Defines tests that save `invalidValue`, expect `cause` in the reopened editor, and then save `fixedValue`. */
  function defineEditTests(
    title: string,
    spec: object,
    [validValue, invalidValue, fixedValue]: string[],
    cause: string,
    rule: string,
  ) {
    const runEditTest = async (program: 'kubectl' | 'oc') => {
      const name = `${rule}-${program}`;
      await plane.apply(createExampleMachineSet({ ...spec }, { name }));
      const steps = [replaceLast(validValue!, invalidValue!), replaceLast(invalidValue!, fixedValue!)];
      const { status, buffers } = await plane.edit([NAMESPACE_FLAG, 'machineset', name], steps, { program });
      expect(buffers).toHaveLength(2);
      expect(buffers[1]).toContain(`# * ${cause}`);
      expect(buffers[1]).toContain(`[machine-api/${rule}]`);
      expect(status).toBe(0);
      expect(await getField(`machineset/${name}`, '.spec.template.spec')).toContain(fixedValue);
    };
    it(`reopens kubectl edit on ${title}`, () => runEditTest('kubectl'));
    describeWithTools(['oc'], 'oc', () => it(`reopens oc edit on ${title}`, () => runEditTest('oc')));
  }

  describe('on the current CRDs', () => {
    it('denies in kubectl apply what the CRDs accept, on each kind', async () => {
      const { status, stderr } = await plane.tryApply([
        createExampleMachine({ ...createAwsSpec(), lifecycleHooks: { preDrain: [{ name: 'backup', owner: '   ' }] } }),
        createExampleMachineSet({ ...createAwsSpec(), taints: [{ key: 'infra', effect: 'NoScheduled' }] }),
        createExampleControlPlaneSet(createExampleMachineSpec(gcp, { zone: 'europe-west10-a' })),
        createExampleHealthCheck({ nodeStartupTimeout: '1d12h' }),
      ]);
      expect(status).toBe(1);
      for (const rule of ['hook-fields', 'node-taints', 'gcp-zone', 'health-check-durations']) {
        expect(stderr).toContain(`[machine-api/${rule}]`);
      }
      const kinds = 'machines,machinesets,controlplanemachinesets,machinehealthchecks';
      expect(await getField(kinds, '.items[*].metadata.name')).toBe('faulty');
    });

    defineEditTests(
      'a providerSpec violation',
      createAwsSpec({ networkInterfaceType: 'ENA' }),
      ['ENA', 'efa', 'EFA'],
      `${PROVIDER_VALUE_PATH}.networkInterfaceType: Unsupported value: "efa": use "ENA" or "EFA" (did you mean "EFA"?)`,
      'aws-fields',
    );

    it('labels a Machine with the cluster id, and allows only hook removals once it is being deleted', async () => {
      await plane.apply(
        createExampleMachine(
          { ...createAwsSpec(), ...createHooks('backup') },
          { name: 'going', finalizers: ['example.com/hold'] },
        ),
      );
      expect(JSON.parse(await getField('machine/going', '.metadata.labels'))).toEqual({
        [CLUSTER_ID_LABEL]: 'demo-x7k2p',
      });
      await plane.kubectlOk(['delete', NAMESPACE_FLAG, 'machine/going', '--wait=false']);
      const patchMachine = (body: object) =>
        plane.kubectl(['patch', NAMESPACE_FLAG, 'machine/going', '--type=merge', '-p', JSON.stringify(body)]);
      expect((await patchMachine({ spec: createHooks('backup', 'late') })).stderr).toMatch(
        /preDrain\[1\]: Forbidden: .*\[machine-api\/hooks-while-deleting\]/,
      );
      expect((await patchMachine({ spec: createHooks(), metadata: { finalizers: null } })).status).toBe(0);
    });

    it('lets the controllers, but no user, create a Machine from a stored invalid template', async () => {
      const accounts = ['machine-api-controllers', 'control-plane-machine-set-operator'];
      await plane.apply([
        ...accounts.map((name) => ({
          apiVersion: 'v1',
          kind: 'ServiceAccount',
          metadata: { name, namespace: NAMESPACE },
        })),
        {
          apiVersion: 'rbac.authorization.k8s.io/v1',
          kind: 'RoleBinding',
          metadata: { name: 'controllers', namespace: NAMESPACE },
          roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
          subjects: accounts.map((name) => ({ kind: 'ServiceAccount', name, namespace: NAMESPACE })),
        },
      ]);
      const template = JSON.parse(await getField('machineset/faulty', '.spec.template.spec'));
      const input = JSON.stringify(createExampleMachine(template, { name: undefined, generateName: 'faulty-' }));
      const create = (kubeconfig?: string) => plane.kubectl(['create', '-f', '-'], { input, kubeconfig });

      const userResult = await create();
      expect(userResult.status).toBe(1);
      expect(userResult.stderr).toContain('[machine-api/aws-security-groups]');
      for (const account of accounts) {
        const { stdout, stderr } = await create(await plane.createServiceAccountKubeconfig(NAMESPACE, account));
        expect(stdout).toMatch(/faulty-\w{5} created/);
        expect(stderr).toMatch(/^Warning: .*\[machine-api\/aws-security-groups\]/);
      }
    });

    it('admits scaling, labeling and deleting a set with an existing violation, but denies a new violation', async () => {
      const runKubectl = (verb: string, ...args: string[]) =>
        plane.kubectl([verb, NAMESPACE_FLAG, 'machineset/faulty', ...args]);
      const patchMachineSet = (body: object) => runKubectl('patch', '--type=merge', '-p', JSON.stringify(body));
      expect((await runKubectl('scale', '--replicas=2')).status).toBe(0);
      expect((await patchMachineSet({ spec: { replicas: 0 } })).status).toBe(0);
      const labelResult = await runKubectl('label', 'team=storage');
      expect(labelResult.status).toBe(0);
      expect(labelResult.stderr).toMatch(/^Warning: .*stored object.*\[machine-api\/aws-security-groups\]/);

      const newViolationResult = await patchMachineSet({
        spec: { template: { spec: { providerSpec: { value: { ami: null } } } } },
      });
      expect(newViolationResult.status).toBe(1);
      expect(newViolationResult.stderr).toContain(`is invalid: ${PROVIDER_VALUE_PATH}.ami: Required value`);

      expect((await patchMachineSet({ metadata: { finalizers: ['example.com/hold'] } })).status).toBe(0);
      expect((await runKubectl('delete', '--wait=false')).status).toBe(0);
      expect((await patchMachineSet({ metadata: { finalizers: null } })).status).toBe(0);
      expect((await runKubectl('get')).stderr).toContain('NotFound');
    });

    const createDryRun = (object: object) =>
      plane.kubectl(['create', '--dry-run=server', '-f', '-'], { input: JSON.stringify(object) });
    const getReportedRules = async (object: object) =>
      [...(await createDryRun(object)).stderr.matchAll(/\[machine-api\/([\w-]+)\]/g)].map(([, rule]) => rule);

    it('compares a copied set with the cluster and with its other sets', async () => {
      const labels = { [CLUSTER_ID_LABEL]: 'demo-x7k2p', [SET_NAME_LABEL]: 'source' };
      expect((await plane.apply(createExampleMachineSet(createAwsSpec(), { name: 'source', labels }))).stderr).toBe('');
      const copy = createExampleMachineSet(createAwsSpec({ placement: { region: 'eu-west-1' } }), {
        name: 'copy',
        labels,
      });
      await waitUntil('the source to be watched', async () => (await getReportedRules(copy)).includes('other-sets'));
      expect(await getReportedRules(copy)).toEqual(['other-sets', 'region']);
      expect((await createDryRun(copy)).status).toBe(0);
    });

    it('warns about a health check until a Machine matches it', async () => {
      const labels = { pet: 'yes' };
      const unhealthyConditions = [{ type: 'Ready', status: 'False', timeout: '300s' }];
      const check = createExampleHealthCheck({ selector: { matchLabels: labels }, unhealthyConditions });
      expect(await getReportedRules(check)).toEqual(['health-check-matches']);
      await plane.apply(createExampleMachine(createAwsSpec(), { name: 'pet', labels }));
      await waitUntil('the Machine to be watched', async () => (await getReportedRules(check)).length === 0);
    });

    it('denies an OpenStack set with no flavor', async () => {
      const { status, stderr } = await createDryRun(
        createExampleMachineSet(createExampleMachineSpec(openstack, { flavor: undefined })),
      );
      expect(status).toBe(1);
      expect(stderr).toMatch(/flavor: Required value: .*\[machine-api\/openstack-fields\]/);
    });

    it('warns once about an unknown key, also when a later webhook strips it', async () => {
      const createMisspelledSet = (name: string) =>
        createExampleMachineSet(createAwsSpec({ publicIpp: true }), { name, labels: { [SET_NAME_LABEL]: name } });
      const getWarnings = ({ stderr }: { stderr: string }) => stderr.trim().split('\n');
      const onlyWarning = [
        `Warning: ${PROVIDER_VALUE_PATH}.publicIpp: unknown field, which has no effect (did you mean "publicIp"?) [machine-api/provider-unknown-fields]`,
      ];
      expect(getWarnings(await plane.apply(createMisspelledSet('kept')))).toEqual(onlyWarning);
      expect(getWarnings(await plane.kubectl(['label', NAMESPACE_FLAG, 'machineset/kept', 'team=web']))).toEqual(
        onlyWarning,
      );

      const stopWebhook = await startStrippingWebhook(plane, '/spec/template/spec/providerSpec/value/publicIpp');
      try {
        await waitUntil('the key to be stripped', async () => {
          const input = JSON.stringify(createMisspelledSet('stripped'));
          return !(await plane.kubectlOk(['create', '--dry-run=server', '-o=json', '-f', '-'], { input })).includes(
            'publicIpp',
          );
        });
        expect(getWarnings(await plane.apply(createMisspelledSet('stripped')))).toEqual(onlyWarning);
        expect(await getField('machineset/stripped', `.${PROVIDER_VALUE_PATH}`)).not.toContain('publicIpp');
      } finally {
        await stopWebhook();
      }
    });

    it('admits an unknown value when the cluster is newer than its schemas', async () => {
      const set = createExampleMachineSet(createAwsSpec({ networkInterfaceType: 'EFA-Only' }), {
        labels: { [SET_NAME_LABEL]: 'worker-a' },
      });
      expect((await createDryRun(set)).stderr).toMatch(/is invalid: .*\[machine-api\/aws-fields\]/);
      await plane.apply(createMinimalCrd('config.openshift.io/v1', 'ClusterVersion', 'Cluster', {}));
      const version = createExampleClusterConfig('ClusterVersion', {
        metadata: { name: 'version' },
        status: { desired: { version: '5.2.1' } },
      });
      await waitUntil('the CRD to be served', async () => (await plane.tryApply(version)).status === 0);
      const { status, stderr } = await createDryRun(set);
      expect(stderr).toMatch(/^Warning: .*this cluster runs the newer 5\.2.*\[machine-api\/aws-fields\]/);
      expect(status).toBe(0);
    });
  });

  describe('on the CRDs of OpenShift 4.10, which accept duplicate hooks', () => {
    beforeAll(async () => {
      await plane.kubectlOk([
        'delete',
        'crd',
        '--timeout=60s',
        'machines.machine.openshift.io',
        'machinesets.machine.openshift.io',
      ]);
      await plane.installCrds(['machine-api-4.10']);
    });

    const duplicate =
      'lifecycleHooks.preDrain[1].name: Duplicate value: "drain1": hook names must be unique within a lifecycle stage';

    it.each([
      ['Machine', createExampleMachine, 'spec'],
      ['MachineSet', createExampleMachineSet, 'spec.template.spec'],
    ])('denies a duplicate hook on a %s in kubectl apply', async (kind, createObject, specPath) => {
      const { status, stderr } = await plane.tryApply(
        createObject({ ...createAwsSpec(), ...createHooks('drain1', 'drain1') }),
      );
      expect(status).toBe(1);
      expect(stderr).toContain(`The ${kind} "worker-a" is invalid: ${specPath}.${duplicate}`);
      expect(stderr).toContain('[machine-api/unique-hook-names]');
    });

    defineEditTests(
      'a duplicate hook',
      { ...createAwsSpec(), ...createHooks('drain1', 'drain2') },
      ['drain2', 'drain1', 'drain3'],
      `spec.template.spec.${duplicate}`,
      'unique-hook-names',
    );
  });
});

/**
 * Registers a webhook that removes `path` on CREATE. It has the name of OpenShift's mutating webhook, because the API
 * server orders webhooks by name. Returns a function that removes it.
 */
async function startStrippingWebhook(plane: ControlPlane, path: string) {
  const pair = await createKeyPairFiles();
  const patch = Buffer.from(JSON.stringify([{ op: 'remove', path }])).toString('base64');
  const server = createServer({ cert: pair['tls.crt'], key: pair['tls.key'] }, async (request, reply) => {
    const { apiVersion, kind, request: review } = (await json(request)) as any;
    const response = { uid: review.uid, allowed: true, patchType: 'JSONPatch', patch };
    reply.setHeader('content-type', 'application/json').end(JSON.stringify({ apiVersion, kind, response }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  await plane.apply({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'MutatingWebhookConfiguration',
    metadata: { name: 'machine-api' },
    webhooks: [
      {
        name: 'strip.example.com',
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        failurePolicy: 'Ignore',
        clientConfig: { url, caBundle: Buffer.from(pair['ca.crt']).toString('base64') },
        rules: [
          {
            apiGroups: ['machine.openshift.io'],
            apiVersions: ['*'],
            operations: ['CREATE'],
            resources: ['machinesets'],
          },
        ],
      },
    ],
  });
  return async () => {
    server.close().closeAllConnections();
    await plane.kubectlOk(['delete', 'mutatingwebhookconfiguration', 'machine-api']);
  };
}
