import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  createExampleSetBinding,
  createExampleManagedCluster,
  createExampleManifest,
  createExamplePlacement,
  createExampleWorkReplicaSet,
  createExampleClusterSet,
  createExampleManifestWork,
} from '../../src/packs/ocm/examples.ts';
import { SET_LABEL } from '../../src/kinds/ocm.ts';
import { describeE2e, describeWithTools } from '../support/e2e.ts';
import { startGatedCluster, type GatedCluster } from '../support/gated-cluster.ts';
import { waitUntil, type ProcessResult } from '../support/processes.ts';

const ORIGINAL_VALUE_ANNOTATION = 'fleetgate.dev/original-name-label';
const CLUSTER_GROUP = 'cluster.open-cluster-management.io';
const WORK_GROUP = 'work.open-cluster-management.io';

describeE2e('the ocm pack', () => {
  let cluster: GatedCluster;
  let plane: GatedCluster['plane'];
  beforeAll(async () => {
    cluster = await startGatedCluster({ crds: ['ocm'], namespaces: ['shop', 'east', 'west', 'leaving'] });
    ({ plane } = cluster);
    await plane.apply([
      createExampleClusterSet('prod'),
      createExampleClusterSet('staging'),
      createExampleManagedCluster(),
      createExampleManagedCluster({}, {}, 'west'),
    ]);
  });
  afterAll(() => cluster?.stop());

  const createCluster = (name: string, labels = {}, spec = {}) => createExampleManagedCluster(spec, labels, name);
  const getClusterMetadata = async (name: string) =>
    JSON.parse(await plane.kubectlOk(['get', 'managedcluster', name, '-o=json'])).metadata;
  const labelCluster = (name: string, change: string, options = {}) =>
    plane.kubectl(['label', 'managedcluster', name, change, '--overwrite'], options);

  /** Returns the exit status, followed by the ids of the rules that reported a finding. */
  const summarizeResult = ({ status, stderr }: ProcessResult) => [
    status,
    ...(stderr.match(/(?<=\[ocm\/)[a-z-]+(?=\])/g) ?? []),
  ];

  it("is not called for a finalizer, or for a controller's annotation", async () => {
    const controller = 'system:serviceaccount:multicluster-engine:importer';
    await plane.kubectlOk([
      'create',
      'clusterrolebinding',
      'importer',
      '--clusterrole=cluster-admin',
      `--user=${controller}`,
    ]);
    await plane.apply(createCluster('quiet'));
    const getReviewCount = async () =>
      [...(await cluster.fleetgate.fetchMetrics()).matchAll(/^fleetgate_reviews_total.* (\d+)$/gm)].reduce(
        (sum, [, count]) => sum + Number(count),
        0,
      );
    async function countWebhookCalls(metadata: object, as?: string) {
      const before = await getReviewCount();
      await plane.kubectlOk(['patch', 'managedcluster/quiet', '--type=merge', '-p', JSON.stringify({ metadata })], {
        as,
      });
      return (await getReviewCount()) - before;
    }
    expect(await countWebhookCalls({ finalizers: ['example.com/hold'] })).toBe(0);
    expect(await countWebhookCalls({ annotations: { a: '1' } }, controller)).toBe(0);
    expect(await countWebhookCalls({ annotations: { a: '2' } })).toBe(2);
    expect(await countWebhookCalls({ labels: { a: '1' } }, controller)).toBe(2);
    expect(await countWebhookCalls({ finalizers: null, annotations: { a: '3' } })).toBe(2);
  });

  describe('the name label', () => {
    it.each([
      ['client', []],
      ['server', ['--server-side']],
    ])('is set by a %s-side apply of the same file, twice', async (name, flags) => {
      const input = JSON.stringify(createCluster(name, { name: 'claim' }));
      for (let attempt = 0; attempt < 2; attempt++) {
        expect(summarizeResult(await plane.kubectl(['apply', ...flags, '-f', '-'], { input }))).toEqual([
          0,
          'name-label',
        ]);
        expect(await getClusterMetadata(name)).toMatchObject({
          labels: { name },
          annotations: { [ORIGINAL_VALUE_ANNOTATION]: 'claim' },
        });
      }
    });

    it('is set for a generated name', async () => {
      const input = JSON.stringify({ ...createExampleManagedCluster(), metadata: { generateName: 'pool-' } });
      const { metadata } = JSON.parse(await plane.kubectlOk(['create', '-f', '-', '-o=json'], { input }));
      expect(metadata.name).toMatch(/^pool-\w{5}$/);
      expect(metadata.labels).toEqual({ name: metadata.name });
    });

    it('is restored when removed, and corrected when the manifest has another value', async () => {
      await plane.apply(createCluster('guarded'));
      expect(summarizeResult(await labelCluster('guarded', 'name-'))).toEqual([0, 'name-label']);
      expect(summarizeResult(await plane.tryApply(createCluster('guarded', { name: 'other' })))).toEqual([
        0,
        'name-label',
      ]);
      expect((await getClusterMetadata('guarded')).labels).toEqual({ name: 'guarded' });
    });

    it('keeps the value from a backup, until the suggested command repairs it', async () => {
      await plane.apply(createCluster('restored', { name: 'claim', 'velero.io/restore-name': 'monday' }));
      const { stderr } = await labelCluster('restored', 'team=a');
      expect((await getClusterMetadata('restored')).labels).toMatchObject({ name: 'claim', team: 'a' });
      const repair = /run: kubectl (.*) \[ocm\/name-label\]/.exec(stderr)![1]!;
      expect(summarizeResult(await plane.kubectl(repair.split(' ')))).toEqual([0]);
      expect((await getClusterMetadata('restored')).labels.name).toBe('restored');
    });
  });

  async function expectEditorReopens(program: 'kubectl' | 'oc') {
    await plane.apply(
      createCluster(program, {}, { managedClusterClientConfigs: [{ url: 'https://old.example.com' }] }),
    );
    const steps = [
      (text: string) => text.replace('url: https://old', 'url: http://new'),
      (text: string) => text.replace('url: http://new', 'url: https://new'),
    ];
    const { status, buffers } = await plane.edit(['managedcluster', program], steps, { program });
    expect(buffers[1]).toMatch(
      /^# \* spec\.managedClusterClientConfigs\[0\]\.url: Invalid value: .* \[ocm\/cluster-urls\]$/m,
    );
    expect(status).toBe(0);
  }
  it('reopens kubectl edit with the cause', () => expectEditorReopens('kubectl'));
  describeWithTools(['oc'], 'oc', () => it('reopens oc edit with the cause', () => expectEditorReopens('oc')));

  describe('permissions', () => {
    let alice: { kubeconfig: string };
    let grantCount = 0;

    /** Binds the RBAC `rule` to `subject`, which is alice or one of her groups, and waits until it takes effect. */
    async function grantPermission(
      rule: Record<string, string[]>,
      { namespace = '', subject = { kind: 'User', name: 'alice' } } = {},
    ) {
      const apiVersion = 'rbac.authorization.k8s.io/v1';
      const name = `grant-${grantCount++}`;
      const binding = { kind: namespace ? 'RoleBinding' : 'ClusterRoleBinding', metadata: { name, namespace } };
      await plane.apply([
        { apiVersion, kind: 'ClusterRole', metadata: { name }, rules: [rule] },
        { apiVersion, ...binding, roleRef: { kind: 'ClusterRole', name }, subjects: [subject] },
      ]);
      const [resource, subresource] = rule.resources![0]!.split('/');
      const [verb, group, target] = [rule.verbs![0], rule.apiGroups![0], rule.resourceNames?.[0]];
      const resourceAttributes = { verb, group, resource, subresource, namespace, name: target };
      const body = { spec: { user: 'alice', groups: ['system:authenticated'], resourceAttributes } };
      const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
      await waitUntil(name, async () => ((await plane.client.call('POST', path, { body })) as any).status.allowed);
    }
    const createSetRbacRule = (subresource: string, set: string) => ({
      apiGroups: [CLUSTER_GROUP],
      resources: [`managedclustersets/${subresource}`],
      verbs: ['create'],
      resourceNames: [set],
    });

    beforeAll(async () => {
      alice = { kubeconfig: plane.createUserKubeconfig('alice') };
      const resources = ['managedclusters', 'managedclustersetbindings', 'manifestworks'];
      await grantPermission({ apiGroups: [CLUSTER_GROUP, WORK_GROUP], resources, verbs: ['get', 'create', 'patch'] });
    });

    it('to accept a cluster', async () => {
      const acceptCluster = async (name: string, hubAcceptsClient = true) =>
        summarizeResult(await plane.tryApply(createCluster(name, {}, { hubAcceptsClient }), alice));
      expect(await acceptCluster('mine', false)).toEqual([0]);
      expect(await acceptCluster('mine')).toEqual([1, 'accept-permission']);
      await grantPermission({
        apiGroups: ['register.open-cluster-management.io'],
        resources: ['managedclusters/accept'],
        verbs: ['update'],
        resourceNames: ['mine'],
      });
      expect(await acceptCluster('mine')).toEqual([0]);
      expect(await acceptCluster('theirs')).toEqual([1, 'accept-permission']);
    });

    it('to move a cluster into and out of a set', async () => {
      await plane.apply([createCluster('loose'), createCluster('member', { [SET_LABEL]: 'prod' })]);
      const moveToStaging = async (name: string) =>
        summarizeResult(await labelCluster(name, `${SET_LABEL}=staging`, alice));
      expect(await moveToStaging('loose')).toEqual([1, 'join-permission']);
      await grantPermission(createSetRbacRule('join', 'staging'));
      expect(await moveToStaging('loose')).toEqual([0]);
      expect(await moveToStaging('member')).toEqual([1, 'join-permission']);
      expect(summarizeResult(await labelCluster('member', 'team=a', alice))).toEqual([0]);
      await grantPermission(createSetRbacRule('join', 'prod'));
      expect(await moveToStaging('member')).toEqual([0]);
    });

    it('to bind a set, also through a group', async () => {
      const bindSet = async (set: string) => summarizeResult(await plane.tryApply(createExampleSetBinding(set), alice));
      expect(await bindSet('staging')).toEqual([1, 'bind-permission']);
      await grantPermission(createSetRbacRule('bind', 'staging'), {
        subject: { kind: 'Group', name: 'system:authenticated' },
      });
      expect(await bindSet('staging')).toEqual([0]);
      expect(await bindSet('prod')).toEqual([1, 'bind-permission']);
    });

    it('to execute a work as a service account', async () => {
      const applyWorkWithExecutor = async (name: string, namespace = 'east') => {
        const executor = { subject: { type: 'ServiceAccount', serviceAccount: { namespace: 'shop', name } } };
        const work = {
          ...createExampleManifestWork([createExampleManifest('a')], { executor }),
          metadata: { name: 'web', namespace },
        };
        return summarizeResult(await plane.tryApply(work, alice));
      };
      expect(await applyWorkWithExecutor('deployer')).toEqual([1, 'execute-permission']);
      const resourceNames = ['system:serviceaccount:shop:deployer'];
      const rule = { apiGroups: [WORK_GROUP], resources: ['manifestworks'], verbs: ['execute-as'], resourceNames };
      await grantPermission(rule, { namespace: 'east' });
      expect(await applyWorkWithExecutor('deployer')).toEqual([0]);
      expect(await applyWorkWithExecutor('admin')).toEqual([1, 'execute-permission']);
      expect(await applyWorkWithExecutor('deployer', 'west')).toEqual([1, 'execute-permission']);
    });
  });

  it('denies invalid objects that the CRDs accept', async () => {
    const spec = { leaseDurationSeconds: -1, managedClusterClientConfigs: [{ url: 'http://api.example.com' }] };
    const predicates = [{ requiredClusterSelector: { labelSelector: { matchLabels: { env: 'a b' } } } }];
    for (const [object, ...rules] of [
      [createCluster('edge.example', {}, spec), 'valid-fields', 'cluster-name', 'cluster-urls'],
      [createExampleSetBinding('other', 'prod'), 'binding-name'],
      [
        createExamplePlacement({ tolerations: [{ value: 'x' }], predicates }),
        'placement-tolerations',
        'placement-selectors',
      ],
      [createExampleManifestWork([createExampleManifest('a'), createExampleManifest('a')]), 'unique-manifests'],
      [createExampleWorkReplicaSet('web'.repeat(20)), 'replica-set-name'],
    ] as const) {
      expect(summarizeResult(await plane.tryApply(object))).toEqual(expect.arrayContaining([1, ...rules]));
    }
  });

  /** Repeats a server-side dry run until the assertion passes, because watches lag writes. */
  const pollDryRun = (args: string[], object?: object) =>
    expect.poll(
      async () =>
        summarizeResult(await plane.kubectl([...args, '--dry-run=server'], { input: JSON.stringify(object) })),
      { timeout: 30_000 },
    );

  it("warns about a work outside a cluster's namespace, and a config that matches no manifest", async () => {
    const manifestConfigs = [{ resourceIdentifier: { resource: 'configmap', namespace: 'shop', name: 'a' } }];
    const work = {
      ...createExampleManifestWork([createExampleManifest('a')], { manifestConfigs }),
      metadata: { name: 'web', namespace: 'shop' },
    };
    await pollDryRun(['create', '-f', '-'], work).toEqual([0, 'work-namespace', 'manifest-configs']);
  });

  it('denies accepting a cluster whose namespace is terminating', async () => {
    await plane.kubectlOk(['delete', 'namespace', 'leaving', '--wait=false']);
    const object = createCluster('leaving', {}, { hubAcceptsClient: true });
    await pollDryRun(['create', '-f', '-'], object).toEqual([1, 'namespace-not-terminating']);
  });

  it('warns about a set until it exists, and when it is deleted with members', async () => {
    expect(summarizeResult(await plane.apply(createCluster('early', { [SET_LABEL]: 'late' })))).toEqual([
      0,
      'set-exists',
    ]);
    await plane.apply(createExampleClusterSet('late'));
    await pollDryRun(['create', '-f', '-'], createCluster('later', { [SET_LABEL]: 'late' })).toEqual([0]);
    await pollDryRun(['delete', 'managedclusterset', 'late']).toEqual([0, 'deleted-set-is-empty']);
  });

  it('warns about a Placement until its set is bound', async () => {
    const object = createExamplePlacement({ clusterSets: ['prod'] });
    await pollDryRun(['create', '-f', '-'], object).toEqual([0, 'placement-bindings']);
    await plane.apply(createExampleSetBinding('prod'));
    await pollDryRun(['create', '-f', '-'], object).toEqual([0]);
  });
});
