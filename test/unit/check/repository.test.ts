import { describe, expect, test } from 'vitest';
import { createExampleManifestWork } from '../../../src/packs/ocm/examples.ts';
import {
  runCheck,
  createInvalidMachineSet,
  HOOK_NAMES_RULE,
  findLastPosition,
  createAwsMachineSet,
  toYaml,
} from './support.ts';

const TEXT = toYaml(createInvalidMachineSet());
const POLICY = 'policy.open-cluster-management.io/v1';
const fragment = {
  ...createAwsMachineSet(),
  spec: { template: { spec: { providerSpec: { value: { kind: 'AWSMachineProviderConfig' } } } } },
};
const getSkippedFiles = (skipped: any[], substring: string) =>
  skipped.find(({ reason }) => reason.includes(substring))?.files;

describe('templates, patches and other YAML', () => {
  const files = {
    '.github/workflows/ci.yml': 'on: push\njobs:\n  a:\n    if: ${{ github.ref }}\n',
    'chart/Chart.yaml': 'apiVersion: v2\nname: pools\n',
    'chart/templates/quoted.yaml': toYaml(createAwsMachineSet()).replace('m6i.xlarge', '"{{ .Values.type }}"'),
    'chart/values.yaml': 'type: m6i.xlarge\n',
    'empty.yaml': '',
    'jinja.yaml': `{% for zone in zones %}\n${TEXT}{% endfor %}\n`,
    'overlay/kustomization.yaml': {
      apiVersion: 'kustomize.config.k8s.io/v1beta1',
      kind: 'Kustomization',
      patches: [{ path: 'patches/a.yaml' }],
      patchesStrategicMerge: ['b.yaml'],
    },
    'overlay/patches/a.yaml': fragment,
    'overlay/b.yaml': fragment,
    'secret.yaml': { apiVersion: 'v1', kind: 'Secret' },
    'snippet.yaml': { metadata: { name: 'a' }, spec: {} },
    'set.yaml': createAwsMachineSet(),
    'tsconfig.json': '{ // no YAML\n "a": 1, b: [ }',
  };

  test('are validated, skipped or ignored in a directory', async () => {
    const { status, findings, summary, skipped } = await runCheck(files);
    expect({ status, findings }).toEqual({ status: 0, findings: [] });
    expect(summary).toMatchObject({ checked: 2, partlyChecked: 1, notCovered: 1, skipped: 3 });
    expect(getSkippedFiles(skipped, 'a placeholder')).toEqual(['chart/templates/quoted.yaml']);
    expect(getSkippedFiles(skipped, 'kustomize build')).toEqual(['overlay/b.yaml', 'overlay/patches/a.yaml']);
    expect(getSkippedFiles(skipped, 'until they are rendered')).toEqual(['jinja.yaml']);
  });

  test('are handled identically when passed as individual paths', async () => {
    const named = ['chart/templates/quoted.yaml', 'overlay/patches/a.yaml', 'chart/values.yaml', 'empty.yaml'];
    const { status, summary, skipped } = await runCheck(files, named);
    expect(status).toBe(0);
    expect(summary).toMatchObject({ checked: 1, skipped: 1 });
    expect(skipped.flatMap(({ files = [] }) => files)).toEqual(['overlay/patches/a.yaml', named[0]]);
  });

  test('a syntax error is not mistaken for a template because of an expression elsewhere', async () => {
    const { status, stderr } = await runCheck({ 'a.yaml': 'a: |\n  {{ if b }}\nkind: Machine\nd: 2\n  e: 3\n' });
    expect(stderr).toContain('a.yaml:5:');
    expect(status).toBe(2);
  });

  test('--exclude and the config accept names, directories and globs, also for named files', async () => {
    const all = ['a/old/x.yaml', 'b/x.yaml', 'b/x.draft.yaml', 'c/b/x.yaml', 'd/x.yaml'];
    const tree = { ...Object.fromEntries(all.map((file) => [file, TEXT])), config: { check: { exclude: ['d/'] } } };
    const flags = ['--config=config', '--exclude=old', '--exclude=*.draft.yaml', '--exclude=./b/x.yaml'];
    for (const paths of [['.'], all]) {
      const { findings } = await runCheck(tree, [...paths, ...flags]);
      expect(findings.map(({ file }) => file)).toEqual(['c/b/x.yaml']);
    }
  });

  test('in a kustomize base, only the fields that no overlay sets are validated', async () => {
    const base = createInvalidMachineSet();
    base.spec.replicas = 'set-me';
    delete base.spec.template.spec.providerSpec.value.ami;
    base.spec.template.spec.taints = [{ key: 'a', effect: 'set-me' }];
    const value = { ami: { id: 'ami-1' } };
    const overlay = {
      resources: ['../base'],
      patches: [
        { path: 'ami.yaml' },
        { target: { kind: 'MachineSet' }, patch: '- op: replace\n  path: /spec/replicas\n  value: 3\n' },
      ],
      replacements: [
        { targets: [{ select: { name: 'workers' }, fieldPaths: ['spec.template.spec.taints.[key=a].effect'] }] },
      ],
    };
    const tree = { 'base/kustomization.yaml': { resources: ['set.yaml'] }, 'base/set.yaml': base };
    expect((await runCheck(tree)).findings).toHaveLength(4);
    const { findings } = await runCheck({
      ...tree,
      'prod/kustomization.yaml': overlay,
      'prod/ami.yaml': { ...createAwsMachineSet(), spec: { template: { spec: { providerSpec: { value } } } } },
    });
    expect(findings.map(({ rule }) => rule)).toEqual([HOOK_NAMES_RULE]);
  });
});

describe('placeholders', () => {
  test.each([
    '{{ pool.size }}',
    '"{{ index .a "b" }}"',
    '${SIZE}',
    '${{SIZE}}',
    '$(SIZE)',
    '$SIZE',
    '<size>',
    '@@SIZE',
  ])('%s is an unknown value, and does not suppress violations in other fields', async (token) => {
    const rawToken = token.startsWith('@') ? `'${token}'` : token;
    const text = TEXT.replace('replicas: 2', `replicas: ${rawToken}`)
      .replace('pool: workers', `pool: ${rawToken}`)
      .replace('instanceType: m6i.xlarge', `instanceType: a.b\n          spot: ${rawToken}`);
    const config = { check: { placeholders: ['@@SIZE'] } };
    const { findings, locations } = await runCheck({ 'a.yaml': text, config }, ['.', '--config=config']);
    expect(findings.map(({ field }) => field.split('.').at(-1)).sort()).toEqual(['name', 'spot']);
    expect(locations).toContain(`a.yaml:${findLastPosition(text, 'drain\n')}`);
  });
});

describe('unvalidated fields', () => {
  test('lists a placeholder for a whole subtree as skipped, and reports violations in other fields', async () => {
    const set = createInvalidMachineSet();
    set.spec.template.spec.providerSpec.value = '${PROVIDER}';
    set.spec.template.spec.taints = [{ key: 'a', value: 'a b', effect: 'NoSchedule' }];
    const text = toYaml(set);
    const { findings, skipped, summary } = await runCheck({ 'a.yaml': text });
    expect(findings.map(({ field }) => field.split('.').at(-1)).sort()).toEqual(['name', 'value']);
    const [line] = findLastPosition(text, '${PROVIDER}').split(':').map(Number);
    expect(skipped[0]).toMatchObject({
      count: 1,
      fields: [{ line, name: 'workers', field: 'spec.template.spec.providerSpec.value' }],
    });
    expect(summary.partlyChecked).toBe(1);
  });

  test('--fail-on-skipped fails on placeholders and unknown state, but not on skipped permission checks', async () => {
    const createCluster = (name: string) => ({
      apiVersion: 'cluster.open-cluster-management.io/v1',
      kind: 'ManagedCluster',
      metadata: { name },
      spec: { hubAcceptsClient: true },
    });
    const checkCluster = (name: string, ...flags: string[]) =>
      runCheck({ 'a.yaml': createCluster(name), state: { apiVersion: 'v1', kind: 'List', items: [] } }, [
        '.',
        ...flags,
      ]);
    const [known, withPlaceholder, stateless, withoutFlag] = await Promise.all([
      checkCluster('east', '--state=state', '--fail-on-skipped'),
      checkCluster('${NAME}', '--state=state', '--fail-on-skipped'),
      checkCluster('east', '--fail-on-skipped'),
      checkCluster('${NAME}'),
    ]);
    expect([known, withPlaceholder, stateless, withoutFlag].map(({ status }) => status)).toEqual([0, 2, 2, 0]);
    expect(known.skipped.map(({ rule }) => rule)).toContain('ocm/accept-permission');
  });

  test('a name with an upper-case token is a warning that mentions check.placeholders', async () => {
    const expected = [
      ['CLUSTERID-storage-a', 'warn', true],
      ['CHANGE_SITE_NAME', 'warn', true],
      ['storage.AZ1', 'warn', true],
      ['CLUSTERID-Storage-a', 'deny', true],
      ['Site_Name', 'deny', false],
    ] as const;
    const sets = expected.map(([name]) => ({
      ...createAwsMachineSet(),
      metadata: { ...createAwsMachineSet().metadata, name },
    }));
    const inNamespace = { ...createAwsMachineSet(), metadata: { name: 'a', namespace: 'NAMESPACE' } };
    const { findings } = await runCheck({ 'a.yaml': toYaml(...sets), 'b.yaml': inNamespace });
    const [names, others] = ['a.yaml', 'b.yaml'].map((name) => findings.filter(({ file }) => file === name));
    expect(
      names.map(({ name, severity, message }) => [name, severity, message.includes('check.placeholders')]),
    ).toEqual(expected);
    expect(others).toContainEqual(expect.objectContaining({ field: 'metadata.namespace', severity: 'warn' }));
  });

  test('an upper-case value outside a name, and a repeated token, are still denied', async () => {
    const set = createAwsMachineSet('DRAIN');
    set.spec.template.spec.lifecycleHooks.preDrain[0].name = 'DRAIN';
    set.spec.deletePolicy = 'OLDEST';
    const { findings } = await runCheck({ 'a.yaml': set });
    expect(findings.map(({ severity }) => severity)).toEqual(['deny', 'deny']);
  });

  test('reports nothing for patches and templates of uncovered kinds', async () => {
    const deployment = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: '${NAME}' } };
    const binding =
      'apiVersion: acme.dev/v1\nkind: Rollout\nplacementRef:\n  apiGroup: cluster.open-cluster-management.io\n  kind: Placement\n';
    const files = {
      'kustomization.yaml': {
        resources: ['a.yaml'],
        patches: [{ path: 'b.yaml' }, { path: 'c.yaml', target: { kind: 'Deployment' } }],
      },
      'a.yaml': deployment,
      'b.yaml': deployment,
      'c.yaml': [{ op: 'remove', path: '/spec' }],
      'jinja.yaml': `{% if a %}\n${binding}{% endif %}\n`,
      'values.yaml': 'a: 1\n',
    };
    const { status, findings, skipped } = await runCheck(files, Object.keys(files));
    expect({ status, findings, skipped }).toEqual({ status: 0, findings: [], skipped: [] });
  });
});

describe('policies and Templates', () => {
  const createConfigurationPolicy = (spec: object) => ({
    apiVersion: POLICY,
    kind: 'ConfigurationPolicy',
    metadata: { name: 'a' },
    spec,
  });
  const createPolicy = (complianceType: string, objectDefinition: object) => ({
    apiVersion: POLICY,
    kind: 'Policy',
    metadata: { name: 'a' },
    spec: {
      disabled: false,
      remediationAction: 'inform',
      'policy-templates': [
        { objectDefinition: createConfigurationPolicy({ 'object-templates': [{ complianceType, objectDefinition }] }) },
      ],
    },
  });

  const createGenerator = (manifests: object[]) => ({
    apiVersion: POLICY,
    kind: 'PolicyGenerator',
    metadata: { name: 'a' },
    policyDefaults: { namespace: 'policies' },
    policies: [{ name: 'a', manifests }],
  });

  test('validates embedded objects and reports their source lines', async () => {
    const raw = toYaml([{ complianceType: 'musthave', objectDefinition: createInvalidMachineSet() }]).replace(
      'replicas: 2',
      'replicas: {{ .n }}',
    );
    const files = {
      'a.yaml': toYaml(createPolicy('musthave', createInvalidMachineSet())),
      'b.yaml': toYaml({
        apiVersion: 'template.openshift.io/v1',
        kind: 'Template',
        objects: [createInvalidMachineSet('${NAME}')],
      }),
      'c.yaml': toYaml(createConfigurationPolicy({ 'object-templates-raw': raw })),
    };
    const { locations, summary } = await runCheck(files);
    expect(locations).toEqual(
      Object.entries(files).map(([file, text]) => `${file}:${findLastPosition(text, 'drain\n')}`),
    );
    expect(summary.checked).toBe(3);
  });

  test("a ManifestWork's manifests are validated at their source lines, and only fields that rules read are listed as skipped", async () => {
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'a' }, spec: { command: 'echo $HOME' } };
    const text = toYaml({
      apiVersion: 'work.open-cluster-management.io/v1',
      kind: 'ManifestWork',
      metadata: { name: 'a', namespace: 'east', annotations: { note: '<none>' } },
      spec: { workload: { manifests: [pod, createInvalidMachineSet()] } },
    }).replace('replicas: 2', 'replicas: ${SIZE}');
    const { locations, skipped } = await runCheck({ 'a.yaml': text });
    expect(locations).toEqual([`a.yaml:${findLastPosition(text, 'drain\n')}`]);
    expect(skipped.flatMap(({ fields = [] }) => fields)).toMatchObject([
      { field: 'spec.workload.manifests[1].spec.replicas' },
    ]);
  });

  test('a placeholder in the body of a manifest does not suppress the duplicate manifest finding', async () => {
    const script = {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'a', namespace: 'b' },
      data: { a: '$HOME' },
    };
    const { findings } = await runCheck({ 'a.yaml': createExampleManifestWork([script, script]) });
    expect(findings.map(({ rule }) => rule)).toEqual(['ocm/unique-manifests']);
  });

  test("a generator's apply mode extends to transitively included files, and its patches apply", async () => {
    const manifests = [
      { path: '../overlay' },
      { path: 'set.yaml', patches: [{ spec: { template: { spec: { lifecycleHooks: { preDrain: [] } } } } }] },
    ];
    const { findings, summary } = await runCheck({
      'policy/generator.yaml': createGenerator(manifests),
      'policy/set.yaml': createInvalidMachineSet(),
      'overlay/kustomization.yaml': { resources: ['../base'] },
      'base/kustomization.yaml': { resources: ['set.yaml'] },
      'base/set.yaml': fragment,
    });
    expect({ findings, checked: summary.checked }).toEqual({ findings: [], checked: 3 });
  });

  test('a missing field is a violation only under mustonlyhave, and mustnothave has no violations', async () => {
    const { findings, skipped } = await runCheck({
      'have.yaml': createPolicy('MustHave', fragment),
      'not.yaml': createPolicy('mustnothave', createInvalidMachineSet()),
      'only.yaml': createPolicy('mustonlyhave', fragment),
      'logic.yaml': createConfigurationPolicy({
        'object-templates-raw': `{{- range $a := list 1 }}\n${toYaml([{ objectDefinition: createInvalidMachineSet() }])}{{- end }}\n`,
      }),
      'unread.yaml': createConfigurationPolicy({
        'object-templates-raw': `{{ if }}\n${toYaml([{ objectDefinition: createInvalidMachineSet() }])}`,
      }),
      'generator.yaml': createGenerator([{ path: 'input' }]),
      'input/set.yaml': fragment,
    });
    expect([...new Set(findings.map(({ file }) => file))]).toEqual(['logic.yaml', 'only.yaml', 'unread.yaml']);
    expect(getSkippedFiles(skipped, 'template-resolver')).toEqual(['unread.yaml']);
  });
});

test('reports and validates a misspelled or older type, and ignores the kinds of other projects', async () => {
  const cases: [object, string[]][] = [
    [{ apiVersion: 'machine.openshift.io/v1alpha1' }, ['warn apiVersion']],
    [{ apiVersion: 'machine.openshift.io/v1' }, ['deny apiVersion']],
    [{ apiVersion: 'machine.openshift.io/v1beta' }, ['deny apiVersion']],
    [{ apiVersion: 'machine.openshift.io' }, ['deny apiVersion']],
    [{ apiVersion: 'machines.openshift.io/v1beta1' }, ['deny apiVersion']],
    [{ apiVersion: 'Machine.OpenShift.io/v1beta1' }, ['deny apiVersion']],
    [{ apiVersion: 'machineconfiguration.openshift.io/v1' }, ['deny apiVersion']],
    [{ apiVersion: 'apps/v1' }, ['deny apiVersion']],
    [{ apiVersion: null }, ['deny apiVersion']],
    [{ apiVersion: undefined, apiversion: 'machine.openshift.io/v1beta1' }, ['deny apiversion']],
    [{ kind: 'machineset' }, ['deny kind']],
    [{ kind: 'ＭａｃｈｉｎｅＳｅｔ' }, ['deny kind']],
    [{ kind: 'MachineSets' }, ['deny kind']],
    [{ apiVersion: 'v1', kind: 'Machineset' }, ['deny apiVersion', 'deny kind']],
    [{ apiVersion: 'cluster.x-k8s.io/v1beta1' }, []],
    [{ apiVersion: 'machine.sapcloud.io/v1alpha1' }, []],
    [{ apiVersion: 'cluster.x-k8s.io/v1beta1', kind: 'MachinePool' }, []],
  ];
  const { findings } = await runCheck(
    Object.fromEntries(cases.map(([type], index) => [`${index}.yaml`, { ...createInvalidMachineSet(), ...type }])),
  );
  cases.forEach(([type, expected], index) => {
    const fileFindings = findings.filter(({ file }) => file === `${index}.yaml`);
    const actual = fileFindings.map(({ rule, severity, field }) =>
      rule === HOOK_NAMES_RULE ? 'hooks' : `${severity} ${field}`,
    );
    expect(actual, JSON.stringify(type)).toEqual(expected.length > 0 ? [...expected, 'hooks'] : []);
  });
  expect(findings[0].message).toContain('the current one is "machine.openshift.io/v1beta1"');
});
