import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { KubeClient } from '../../src/cluster/client.ts';
import { loadKubeconfig } from '../../src/cluster/kubeconfig.ts';
import { createExampleHub } from '../../src/packs/shared/examples.ts';
import { ROOT_POLICY_LABEL } from '../../src/kinds/policy-copies.ts';
import { createExampleManagedCluster } from '../../src/packs/ocm/examples.ts';
import {
  wrapInConfigurationPolicy,
  createExamplePlacementBinding,
  createExampleConfigurationPolicy,
  createExampleOperatorPolicy,
  createExamplePolicy,
} from '../../src/packs/policy/examples.ts';
import { createPolicyWithRawText, createPolicyWithValue } from '../../src/packs/policy/templates/examples.ts';
import { createMinimalCrd } from '../support/crds.ts';
import { getStatus } from '../../src/commands/status/status.ts';
import { describeE2e, describeWithTools } from '../support/e2e.ts';
import { startFaultProxy } from '../support/fault-proxy.ts';
import { runFleetgate } from '../support/fleetgate.ts';
import { startGatedCluster, type GatedCluster } from '../support/gated-cluster.ts';
import { createTempDirectory, type ProcessResult } from '../support/processes.ts';

const INVALID_TEMPLATES = [createExampleConfigurationPolicy({ severity: 'med' })];
const POLICIES = 'policies.policy.open-cluster-management.io';

describeE2e('the policy pack', () => {
  let cluster: GatedCluster;
  let plane: GatedCluster['plane'];
  beforeAll(async () => {
    cluster = await startGatedCluster({ crds: ['ocm', 'governance'], namespaces: ['policies', 'east'] });
    ({ plane } = cluster);
  });
  afterAll(() => cluster?.stop());

  /** Returns the exit status, followed by the rules that reported a finding. */
  const summarizeResult = ({ status, stderr }: ProcessResult) => [
    status,
    ...(stderr.match(/(?<=\[policy\/)[a-z-]+(?=\])/g) ?? []),
  ];
  const createWithDryRun = async (object: object, ...flags: string[]) =>
    summarizeResult(
      await plane.kubectl(['create', '-f', '-', '--dry-run=server', ...flags], { input: JSON.stringify(object) }),
    );

  it('denies invalid templates that the hub would copy to every cluster', async () => {
    const subscription = { name: 'quay', chanel: 'stable' };
    for (const [templates, rule] of [
      [INVALID_TEMPLATES, 'fields'],
      [[{ apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass', metadata: { name: 'fast' } }], 'template-type'],
      [[createExampleConfigurationPolicy(), createExampleConfigurationPolicy()], 'unique-template-names'],
      [[wrapInConfigurationPolicy({ apiVersion: 'v1', kind: 'Pod' })], 'object-namespace'],
      [[createExampleOperatorPolicy({ subscription })], 'operator-subscription'],
    ] as const) {
      expect(await createWithDryRun(createExamplePolicy([...templates]))).toEqual([1, rule]);
    }
    expect(await createWithDryRun(createExamplePolicy())).toEqual([0]);
  });

  it('denies a forbidden hub lookup only if it always executes', async () => {
    const lookup = '{{hub fromConfigMap "staging" "site" "mode" hub}}';
    const guarded = `{{hub if eq .PolicyMetadata.namespace "staging" hub}}${lookup}{{hub end hub}}`;
    expect(await createWithDryRun(createPolicyWithValue(lookup))).toEqual([1, 'hub-template-namespace']);
    expect(await createWithDryRun(createPolicyWithValue(guarded))).toEqual([0, 'hub-template-namespace']);
  });

  it('only warns the propagator, and denies the application manager, which applies user-authored objects', async () => {
    const propagator = '--as=system:serviceaccount:open-cluster-management:grc-sa';
    expect(
      await createWithDryRun(createExamplePolicy(INVALID_TEMPLATES), propagator, '--as-group=system:masters'),
    ).toEqual([0, 'fields']);
    const manager = '--as=system:serviceaccount:open-cluster-management-agent-addon:application-manager';
    expect(
      await createWithDryRun(createExamplePolicy(INVALID_TEMPLATES), manager, '--as-group=system:masters'),
    ).toEqual([1, 'fields']);
  });

  describeWithTools(['oc'], 'oc', () =>
    it('reopens oc edit with the violation in a template', async () => {
      await plane.apply(createExamplePolicy([createExampleConfigurationPolicy({ severity: 'low' })], {}, 'edited'));
      const steps = [
        (text: string) => text.replace('severity: low', 'severity: med'),
        (text: string) => text.replace('severity: med', 'severity: medium'),
      ];
      const { status, buffers } = await plane.edit([POLICIES, 'edited', '-n', 'policies'], steps, { program: 'oc' });
      expect(buffers[1]).toMatch(
        /^# \* spec\.policy-templates\[0\]\.objectDefinition\.spec\.severity: Unsupported value: .* \[policy\/fields\]$/m,
      );
      expect(status).toBe(0);
    }),
  );

  describe("the propagator's copies", () => {
    const labels = {
      [ROOT_POLICY_LABEL]: 'policies.web',
      'policy.open-cluster-management.io/cluster-name': 'east',
      'policy.open-cluster-management.io/cluster-namespace': 'east',
    };
    const createPolicy = (metadata: object, templates = INVALID_TEMPLATES) => ({
      ...createExamplePolicy(templates),
      metadata: { name: 'policies.web', namespace: 'east', labels, ...metadata },
    });
    const LABELED_ROOTS = [
      { name: 'one-label', namespace: 'policies', labels: { [ROOT_POLICY_LABEL]: 'policies.web' } },
      { name: 'a.b', namespace: 'policies', labels: { [ROOT_POLICY_LABEL]: 'a.b' } },
      { name: 'renamed', namespace: 'policies' },
      { name: 'policies.web', namespace: 'default' },
    ];
    const getPolicyMetrics = async () =>
      (await cluster.fleetgate.fetchMetrics()).split('\n').filter((line) => line.includes('"Policy"'));
    const auditCluster = async (...flags: string[]) =>
      JSON.parse((await runFleetgate(['audit', '--kubeconfig', plane.kubeconfig, '-o', 'json', ...flags])).stdout);
    beforeAll(() => plane.apply(createExampleManagedCluster({ hubAcceptsClient: false })));

    it('are not sent when they are created, updated or deleted', async () => {
      const before = await getPolicyMetrics();
      expect(before).not.toEqual([]);
      await plane.apply(createPolicy({}, [createExampleConfigurationPolicy()]));
      await plane.kubectlOk(['delete', POLICIES, 'policies.web', '-n', 'east']);
      await plane.apply(createPolicy({}, [createExampleConfigurationPolicy()]));
      await plane.apply(createPolicy({}));
      expect(await getPolicyMetrics()).toEqual(before);
    });

    it('are not cached', async () => {
      const isReportedMissing = async (name: string, namespace: string) => {
        const binding = createExamplePlacementBinding(name);
        return (await createWithDryRun({ ...binding, metadata: { name: 'binding', namespace } })).includes(
          'binding-subjects',
        );
      };
      await plane.apply(createExamplePolicy(undefined, {}, 'later'));
      await expect.poll(() => isReportedMissing('later', 'policies'), { timeout: 30_000 }).toBe(false);
      expect(await isReportedMissing('policies.web', 'east')).toBe(true);
    });

    it.each([...LABELED_ROOTS, { name: undefined, generateName: 'web-', namespace: 'policies' }])(
      'do not exempt the root Policy %j from the webhook',
      async (metadata) => expect(await createWithDryRun(createPolicy(metadata))).toEqual([1, 'copy-label', 'fields']),
    );

    it('are not audited, unlike root Policies with their labels', async () => {
      const { summary } = await auditCluster();
      // A copy that was synchronized from another hub is outside the namespaces of this hub's clusters.
      const hostedLabels = { ...labels, 'policy.open-cluster-management.io/cluster-namespace': 'kube-public' };
      await plane.apply(createPolicy({ namespace: 'kube-public', labels: hostedLabels }));
      await plane.apply(LABELED_ROOTS.map((metadata) => createPolicy(metadata, [createExampleConfigurationPolicy()])));
      const listLabeledNames = ({ findings }) =>
        findings.flatMap(({ rule, name }) => (rule === 'policy/copy-label' ? [name] : [])).sort();

      const report = await auditCluster();
      expect(listLabeledNames(report)).toEqual(['a.b', 'one-label', 'policies.web', 'renamed']);
      expect(report.summary.checked).toBe(summary.checked + LABELED_ROOTS.length);
      expect(listLabeledNames(await auditCluster('-n', 'default'))).toEqual(['policies.web']);
      expect((await auditCluster('-n', 'east')).summary.checked).toBe(0);
    });

    it("are never listed by an audit, which reads Policies from the API server's cache", async () => {
      const reads: string[] = [];
      const proxy = await startFaultProxy(
        plane,
        () => undefined,
        (request) => void reads.push(request),
      );
      const kubeconfig = plane.writeKubeconfig(undefined, { server: proxy.url });
      await runFleetgate(['audit', '--kubeconfig', kubeconfig]).finally(proxy.stop);
      const lists = reads.filter((request) => request.includes('/policies?'));
      expect(new Set(lists.map((request) => request.includes('resourceVersion=0')))).toEqual(new Set([true]));
      const namespaces = lists
        .filter((request) => !request.includes('labelSelector=%21'))
        .map((request) => /namespaces\/([^/]+)/.exec(request)?.[1]);
      expect(namespaces.sort()).toEqual(['default', 'kube-node-lease', 'kube-public', 'kube-system', 'policies']);
    });

    it('do not exempt another kind, or an update that adds their labels', async () => {
      const { metadata } = createPolicy({});
      expect(
        await createWithDryRun({ ...createExampleOperatorPolicy({ subscription: { name: 'A' } }), metadata }),
      ).toEqual([1, 'operator-subscription']);
      await plane.apply(createExamplePolicy(undefined, {}, 'root'));
      const labeledRoot = createPolicy({ name: 'root', namespace: 'policies' });
      expect(summarizeResult(await plane.tryApply(labeledRoot))).toEqual([1, 'copy-label', 'fields']);
    });

    it("do not exempt a root Policy in a cluster's namespace", async () => {
      const object = { ...createExamplePolicy(), metadata: { name: 'web', namespace: 'east' } };
      await expect.poll(() => createWithDryRun(object), { timeout: 30_000 }).toEqual([1, 'not-in-cluster-namespace']);
    });
  });

  // These tests run in order: the first has no MultiClusterHub CRD.
  describe("the hub's ACM release", () => {
    const misspelled = createExamplePolicy(
      [createExampleConfigurationPolicy({ namespaceselector: {} })],
      {},
      'misspelled',
    );
    const setHubVersion = (version: string) => plane.apply(createExampleHub(version));

    it('is unknown without the CRD, which skips no rule', async () => {
      const { status, stderr } = await plane.tryApply(misspelled);
      expect(status).toBe(0);
      expect(stderr).toMatch(/fails in ACM 2\.15 and later; set packs\.policy\.acmVersion.*\[policy\/template-fields]/);
      expect(await cluster.fleetgate.fetchMetrics()).not.toMatch(/skipped.*policy\/template-fields.* [1-9]\d*$/m);
    });

    it('follows status.currentVersion', async () => {
      await plane.apply(
        createMinimalCrd('operator.open-cluster-management.io/v1', 'MultiClusterHub', 'Namespaced', {}),
      );
      await plane.kubectlOk(['create', 'namespace', 'open-cluster-management']);
      await plane.kubectlOk([
        'wait',
        '--for=condition=Established',
        'crd/multiclusterhubs.operator.open-cluster-management.io',
      ]);
      const newPolicy = { ...misspelled, metadata: { name: 'new', namespace: 'policies' } };
      await setHubVersion('2.15.0');
      await expect.poll(() => createWithDryRun(newPolicy), { timeout: 30_000 }).toEqual([1, 'template-fields']);
      // A denial is confirmed by a live read, so this needs no polling.
      await setHubVersion('2.14.1');
      expect(await createWithDryRun(newPolicy)).toEqual([0, 'template-fields']);
      await setHubVersion('2.15.0');
      await expect.poll(() => createWithDryRun(newPolicy), { timeout: 30_000 }).toEqual([1, 'template-fields']);
    });

    it('does not make an unknown key in raw text a denial', async () => {
      const definition = '{apiVersion: v1, kind: Namespace, metadata: {name: shop}}';
      const text = `- {complianceType: musthave, recordDif: Log, objectDefinition: ${definition}}`;
      expect(await createWithDryRun(createPolicyWithRawText(text))).toEqual([0, 'unknown-fields']);
    });

    it('is read by audit, and saved in a snapshot', async () => {
      const snapshot = `${createTempDirectory()}/snapshot`;
      await runFleetgate(['snapshot', snapshot, '--kubeconfig', plane.kubeconfig]);
      const results = [
        await runFleetgate(['audit', '--kubeconfig', plane.kubeconfig, '-o', 'json']),
        await runFleetgate(['check', '-', '--state', snapshot, '-o', 'json'], { input: JSON.stringify(misspelled) }),
      ];
      for (const { stdout } of results) {
        const findings = JSON.parse(stdout).findings.filter(({ rule }: any) => rule === 'policy/template-fields');
        expect(findings).toMatchObject([{ severity: 'deny' }]);
      }
    });
  });

  describe('status', () => {
    const CONFIGURATION = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/fleetgate-local';
    const NAME_LABEL = 'kubernetes.io/metadata.name';
    const createExclusionSelector = (...values: string[]) => ({
      matchExpressions: [{ key: NAME_LABEL, operator: 'NotIn', values }],
    });
    const replaceEntries = (webhooks: object[]) =>
      plane.client.call('PATCH', CONFIGURATION, { body: { webhooks }, contentType: 'application/merge-patch+json' });
    let original: any[];
    beforeAll(async () => {
      original = (await plane.client.call('GET', CONFIGURATION)).webhooks as any[];
      await plane.apply(createExamplePolicy());
    });
    afterAll(() => replaceEntries(original));

    /** Sets `fields` on one entry, or on each of its rules, and returns the result and the text of `status`. */
    async function getStatusWith(entryName: string, { scope, apiVersions, ...fields }: any, client = plane.client) {
      const entries = structuredClone(original);
      const entry = entries.find(({ name }) => name === `${entryName}.fleetgate.dev`);
      for (const rule of Object.assign(entry, fields).rules)
        Object.assign(rule, scope && { scope }, apiVersions && { apiVersions });
      await replaceEntries(entries);
      const { result, installations } = await getStatus(client, { names: ['fleetgate-local'] });
      const checks = installations[0]!.checks.filter(({ topic }) => topic === 'entries');
      return { result, text: checks.map((check) => `${check.result}: ${check.message}`).join('\n') };
    }

    it('accepts the entries as registered', async () => {
      expect(await getStatusWith('policies.validate', {})).toEqual({
        result: 'working',
        text: 'ok: the webhook entries match the rules that run',
      });
    });

    it.each([
      [{ scope: 'Cluster' }, 'has rules[0].scope "Cluster" instead of "*"'],
      [{ apiVersions: ['v9'] }, 'has rules[0].apiVersions ["v9"] instead of ["*"]'],
      [{ admissionReviewVersions: ['v1beta1'] }, 'has admissionReviewVersions[0] "v1beta1"'],
      [{ matchConditions: [{ name: 'never', expression: 'false' }] }, 'differs in matchConditions'],
      [
        { namespaceSelector: { matchLabels: { absent: 'label' } } },
        `excludes all ${POLICIES} by its namespaceSelector`,
      ],
      [{ namespaceSelector: createExclusionSelector('policies') }, `excludes all ${POLICIES} by its namespaceSelector`],
      [{ objectSelector: { matchLabels: { absent: 'label' } } }, `excludes all ${POLICIES} by its objectSelector`],
    ])('fails when the entry for Policies has %j', async (fields, message) => {
      const { result, text } = await getStatusWith('policies.validate', fields);
      expect(text).toContain(message);
      expect(text).not.toContain('ok:');
      expect(result).toBe('not-working');
    });

    it('applies a namespaceSelector to namespaced kinds only, even if they have no objects', async () => {
      const { result, text } = await getStatusWith('validate', { namespaceSelector: { matchLabels: { absent: 'a' } } });
      expect(result).toBe('not-working');
      expect(text).toContain('placements.cluster.open-cluster-management.io');
      expect(text).not.toContain('managedclusters.');
    });

    it('only warns about a selector that excludes some objects', async () => {
      const { result, text } = await getStatusWith('validate', {
        namespaceSelector: createExclusionSelector('kube-system'),
      });
      expect(text).toMatch(/^warning: validate\.fleetgate\.dev .* can skip writes because of its namespaceSelector$/m);
      expect(result).toBe('working');
    });

    it('reports selectors as unchecked without the permission to evaluate them', async () => {
      const resources = '--resource=validatingwebhookconfigurations,mutatingwebhookconfigurations,configmaps';
      await plane.kubectlOk(['create', 'clusterrole', 'status', '--verb=get,create', resources]);
      await plane.kubectlOk(['create', 'clusterrolebinding', 'status', '--clusterrole=status', '--user=alice']);
      const client = new KubeClient(loadKubeconfig({ kubeconfig: plane.createUserKubeconfig('alice') }));
      await expect
        .poll(() => getStatusWith('validate', { namespaceSelector: createExclusionSelector('kube-system') }, client), {
          timeout: 30_000,
        })
        .toEqual({
          result: 'unknown',
          text: expect.stringContaining("unchecked: cannot evaluate the entries' selectors"),
        });
      client.close();
    });
  });
});
