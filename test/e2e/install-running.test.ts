import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { createExampleConfig, createExampleTypeConfig } from '../../src/packs/kubefed/examples.ts';
import { issueIdentity } from '../../src/tls/issue.ts';
import { ControlPlane } from '../support/control-plane.ts';
import { describeE2e } from '../support/e2e.ts';
import { runFleetgate, type Fleetgate } from '../support/fleetgate.ts';
import {
  prepareContainer,
  DEPLOY_DIRECTORY,
  createDeployDirectory,
  Installation,
  createKustomization,
} from '../support/installation.ts';
import { waitUntil } from '../support/processes.ts';

const KUBEFED = 'kube-federation-system';
const FLEETGATE = 'system:serviceaccount:fleetgate:fleetgate';
const KUBEFED_CONTROLLER = `system:serviceaccount:${KUBEFED}:kubefed-controller`;
const OCM_CONTROLLER = 'system:serviceaccount:open-cluster-management-hub:registration-controller-sa';
const CONFIGURATIONS = ['validating', 'mutating'].map(
  (type) => `/apis/admissionregistration.k8s.io/v1/${type}webhookconfigurations/fleetgate`,
);

const createObject = (apiVersion, kind, namespace, name, spec) => ({
  apiVersion,
  kind,
  metadata: { name, namespace },
  spec,
});
const createFederatedConfigMap = (name, namespace = 'shop') =>
  createObject('types.kubefed.io/v1beta1', 'FederatedConfigMap', namespace, name, { placement: { clusters: [] } });
const createCluster = (name) =>
  createObject('cluster.open-cluster-management.io/v1', 'ManagedCluster', undefined, name, { hubAcceptsClient: true });
const createMachineSet = (name) =>
  createObject('machine.openshift.io/v1beta1', 'MachineSet', 'shop', name, {
    replicas: 1,
    selector: { matchLabels: { set: name } },
    template: {
      metadata: { labels: { set: name } },
      spec: { providerSpec: { value: { kind: 'OvirtMachineProviderSpec' } } },
    },
  });

describeE2e('an installed fleetgate that fails closed for KubeFed and OCM', () => {
  let plane: ControlPlane;
  let installation: Installation;
  let replica: Fleetgate;
  let failClosedDeploy: string;

  const createInvalidConfig = (namespace) =>
    plane.client.call('POST', `/apis/core.kubefed.io/v1beta1/namespaces/${namespace}/kubefedconfigs`, {
      body: { ...createExampleConfig({ scope: '' }), metadata: { name: 'kubefed' } },
      query: { dryRun: 'All' },
    });
  const waitForDenial = () =>
    waitUntil('a denial', async () =>
      String(await createInvalidConfig('shop').catch(String)).includes('kubefed/config-scope'),
    );

  beforeAll(async () => {
    plane = await ControlPlane.start({
      crds: ['machine-api', 'kubefed', 'ocm', 'reports'],
      namespaces: [KUBEFED, 'shop'],
    });
    await plane.apply([
      createExampleConfig(),
      createExampleTypeConfig('Namespace'),
      createExampleTypeConfig('ConfigMap'),
    ]);
    await plane.apply([
      createFederatedConfigMap('web'),
      createFederatedConfigMap('old'),
      createCluster('east'),
      createCluster('old'),
      createMachineSet('workers'),
    ]);
    const users = ['alice', KUBEFED_CONTROLLER, OCM_CONTROLLER].map((user) => `--user=${user}`);
    await plane.kubectlOk(['create', 'clusterrolebinding', 'writers', '--clusterrole=cluster-admin', ...users]);
    failClosedDeploy = await createDeployDirectory({
      packs: { kubefed: { failurePolicy: 'Fail' }, ocm: { failurePolicy: 'Fail' } },
    });
    installation = await Installation.apply(
      plane,
      createKustomization('base', ['audit', 'kubefed-secrets'], failClosedDeploy),
    );
    replica = await installation.startReplica();
    await waitForDenial();
  });
  afterAll(async () => {
    await installation?.stop();
    await plane?.stop();
  });

  it('has the permissions that its rules need', async () => {
    const readable = (await replica.fetchMetrics()).match(/^fleetgate_state_readable.*/gm)!;
    expect(readable).toContain('fleetgate_state_readable{resource="secrets"} 1');
    expect(readable.filter((line) => !line.endsWith(' 1'))).toEqual([]);
    // Accepting a cluster requires a SubjectAccessReview, and the label shows that the mutating webhook ran.
    await plane.apply(createCluster('west'), { as: 'alice' });
    expect(await plane.kubectlOk(['get', 'managedcluster', '-l', 'name=west', '-o=name'])).toContain('west');
    expect(replica.program.stdout).not.toContain('forbidden');
  });

  it('validates writes that an outage would admit', async () => {
    for (const namespace of ['kube-system', 'fleetgate'])
      await expect(createInvalidConfig(namespace)).rejects.toThrow(/kubefed\.recovery.*kubefed\/config-scope/);
  });

  it("audits with the CronJob's own account and arguments", async () => {
    const { spec }: any = await plane.client.call(
      'GET',
      '/apis/batch/v1/namespaces/fleetgate/cronjobs/fleetgate-audit',
    );
    const { args, env } = await prepareContainer(plane, spec.jobTemplate.spec.template.spec);
    const expectAuditSuccess = async () => expect(await runFleetgate(args, { env })).toMatchObject({ status: 0 });
    const getReports = () => plane.kubectlOk(['get', 'reports.openreports.io', '-n', 'default', '-o=yaml']);
    // With no FederatedNamespace, each gets a warning. The runs create, update and delete a report.
    for (const name of ['first', 'second']) {
      await plane.apply(createFederatedConfigMap(name, 'default'));
      await expectAuditSuccess();
      expect(await getReports()).toContain(name);
    }
    await plane.kubectlOk(['delete', 'federatedconfigmaps', '--all', '-n', 'default']);
    await expectAuditSuccess();
    expect(await getReports()).toContain('items: []');
  });

  it('may read no other Secret, and write no other configuration', async () => {
    for (const request of [
      'list secrets -A',
      'list secrets -n fleetgate',
      'create secrets -n fleetgate',
      'create validatingwebhookconfigurations',
      'update mutatingwebhookconfigurations/machine-api',
      'delete validatingwebhookconfigurations/fleetgate',
    ]) {
      const { stdout } = await plane.kubectl(['auth', 'can-i', ...request.split(' ')], { as: FLEETGATE });
      expect(`${request}: ${stdout}`).toBe(`${request}: no\n`);
    }
  });

  it.each(['validating', 'mutating'])('may change only the caBundle of its %s configuration', async (type) => {
    const patchConfiguration = (operation, as = FLEETGATE) =>
      plane.kubectl(
        [
          'patch',
          `${type}webhookconfiguration/fleetgate`,
          '--dry-run=server',
          '--type=json',
          '-p',
          JSON.stringify([operation]),
        ],
        { as },
      );
    const createAddOperation = (path, value) => ({ op: 'add', path, value });
    expect((await patchConfiguration(createAddOperation('/webhooks/0/clientConfig/caBundle', 'eA=='))).status).toBe(0);
    const clientConfig = { service: { name: 'other', namespace: 'shop' } };
    const extraWebhook = {
      name: 'a.fleetgate.dev',
      clientConfig,
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
    };
    for (const operation of [
      createAddOperation('/webhooks/0/clientConfig/service/name', 'other'),
      createAddOperation('/webhooks/0/rules/0/apiGroups', ['']),
      createAddOperation('/webhooks/-', extraWebhook),
      createAddOperation('/metadata/finalizers', ['acme.dev/stay']),
      { op: 'remove', path: '/webhooks/0/rules' },
      { op: 'remove', path: '/webhooks' },
    ])
      expect((await patchConfiguration(operation)).stderr, operation.path).toContain('may change only the caBundle');
    expect((await patchConfiguration(createAddOperation('/webhooks/-', extraWebhook), 'alice')).status).toBe(0);
  });

  it('serves a mounted certificate under the OpenShift overlay, without write permissions', async () => {
    await installation.stop();
    await plane.kubectlOk(['delete', '-f', join(DEPLOY_DIRECTORY, 'base/certificates.yaml')]);
    installation = await Installation.apply(plane, createKustomization('overlays/openshift', [], failClosedDeploy));
    // Emulates the OpenShift service CA operator.
    const { ca, leaf } = await issueIdentity(
      ['fleetgate.fleetgate.svc'],
      { ca: 3_600_000, leaf: 3_600_000 },
      Date.now(),
    );
    await plane.client.call('POST', '/api/v1/namespaces/fleetgate/secrets', {
      body: { metadata: { name: 'fleetgate-serving-cert' }, stringData: { 'tls.crt': leaf.pem, 'tls.key': leaf.key } },
    });
    for (const path of CONFIGURATIONS) {
      const body: any = await plane.client.call('GET', path);
      for (const { clientConfig } of body.webhooks) clientConfig.caBundle = btoa(ca.pem);
      await plane.client.call('PUT', path, { body });
    }
    replica = await installation.startReplica();
    await waitForDenial();
    expect(replica.getLogs().filter(({ level }) => level !== 'info')).toEqual([]);
  });

  describe('when it is stopped', () => {
    beforeAll(() => installation.killReplicas());

    const formatFinalizerPatch = (value) => `--type=merge -p {"metadata":{"finalizers":${value}}}`;
    const kubefedEdit =
      'patch federatedconfigmap web --type=merge -p {"spec":{"placement":{"clusters":[{"name":"a"}]}}}';
    const ocmEdit = 'patch managedcluster east --type=merge -p {"spec":{"leaseDurationSeconds":90}}';
    const runKubectlAs = (command, as = 'alice') => plane.kubectl(['-n', 'shop', ...command.split(' ')], { as });

    it.each([
      [kubefedEdit, 'kubefed'],
      ['label federatedconfigmap web a=b', 'kubefed'],
      [ocmEdit, 'ocm'],
      ['label managedcluster west name-', 'ocm'],
    ])("blocks a user's %s", async (command, pack) => {
      expect((await runKubectlAs(command)).stderr).toContain(`failed calling webhook "${pack}.validate.fleetgate.dev"`);
    });

    it("blocks a user's create, and one pack's controller under another pack", async () => {
      expect((await plane.tryApply(createFederatedConfigMap('new'), { as: 'alice' })).stderr).toContain(
        'failed calling webhook',
      );
      expect((await runKubectlAs(ocmEdit, KUBEFED_CONTROLLER)).stderr).toContain('failed calling webhook');
    });

    it.each([
      ...['federatedconfigmap', 'managedcluster'].flatMap((kind) => [
        `annotate ${kind} old a=b`,
        `patch ${kind} old ${formatFinalizerPatch('["acme.dev/cleanup"]')}`,
        `patch ${kind} old --subresource=status --type=merge -p {"status":{"conditions":[]}}`,
        `delete ${kind} old --wait=false`,
        `patch ${kind} old ${formatFinalizerPatch('null')}`,
      ]),
      'delete federatedtypeconfig configmaps -n kube-federation-system',
      'scale machineset.machine.openshift.io workers --replicas=3',
      'patch machineset.machine.openshift.io workers --type=merge -p {"spec":{"minReadySeconds":5}}',
    ])('lets a user %s', async (command) => {
      const { status, stderr } = await runKubectlAs(command);
      expect(status, stderr).toBe(0);
    });

    it('admits new Machine API objects, system namespaces and the controllers', async () => {
      await plane.apply(
        [
          createMachineSet('more'),
          createFederatedConfigMap('a', 'kube-system'),
          createFederatedConfigMap('a', 'fleetgate'),
        ],
        {
          as: 'alice',
        },
      );
      expect(await runKubectlAs(kubefedEdit, KUBEFED_CONTROLLER)).toMatchObject({ status: 0, stderr: '' });
      expect(await runKubectlAs(ocmEdit, OCM_CONTROLLER)).toMatchObject({ status: 0, stderr: '' });
    });

    it('is disabled by the command in the docs', async () => {
      const docs = readFileSync(join(DEPLOY_DIRECTORY, '../docs/troubleshooting.md'), 'utf8');
      const [, command] = /## Disable the webhook[^]*?```sh\nkubectl (.*)/.exec(docs)!;
      await plane.kubectlOk(command.split(' '));
      await waitUntil(
        "a user's write to be admitted",
        async () => (await plane.tryApply(createFederatedConfigMap('new'))).status === 0,
        20_000,
      );
      for (const path of CONFIGURATIONS) expect(await plane.client.get(path)).toBeUndefined();
    });
  });
});
