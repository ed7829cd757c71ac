import { describe, expect, test } from 'vitest';
import { createAcmRelease } from '../../../src/kinds/acm-release.ts';
import { listGeneratedObjects } from '../../../src/render/policy-generator/output.ts';
import { createExamplePlacement } from '../../../src/packs/ocm/examples.ts';
import {
  EXAMPLE_OBJECT,
  createExamplePlacementBinding,
  createExampleConfigurationPolicy,
  createExamplePolicy,
} from '../../../src/packs/policy/examples.ts';
import { createGeneratorRules } from '../../../src/packs/policy/generator/index.ts';
import { createExampleGenerator } from '../../../src/packs/policy/generator/subject.ts';
import { testRule } from '../../../src/testing.ts';
import { runCheck, toYaml } from '../check/support.ts';

const GENERATOR_RULES = createGeneratorRules(createAcmRelease());
const createWithPolicy = (policy: any, defaults?: any) => createExampleGenerator([policy], defaults);
const createWithTwoPolicies = (first: any, second: any, defaults?: any) =>
  createExampleGenerator([first, { name: 'till', ...second }], defaults);
const createManifestField = (overrides: object) => ({ manifests: [{ path: 'web.yaml', ...overrides }] });
const createPlacementField = (placement: object) => ({ placement });
const createIntervalField = (compliant: string) => ({ evaluationInterval: { compliant } });
const addBindingName = (generator: object) => ({ ...generator, placementBindingDefaults: { name: 'all' } });
const external = [{ name: 'base', kind: 'K8sRequiredLabels', apiVersion: 'constraints.gatekeeper.sh/v1beta1' }];

describe('the rules', () => {
  test.each<[any, RegExp]>([
    [createWithPolicy({}, { controls: 'CM-2' }), /^deny policyDefaults.controls/],
    [createWithPolicy({ disabled: 'true' }), /^deny policies\[0].disabled/],
    [createWithPolicy({ Severity: 'low' }), /^deny policies\[0].Severity .*did you mean "severity"/],
    [
      createWithPolicy({ placementPath: 'p.yaml' }),
      /^deny policies\[0].placementPath .*move it to policies\[0].placement.placementPath/,
    ],
    [
      createWithPolicy(createManifestField({ disabled: true })),
      /^deny policies\[0].manifests\[0].disabled .*move it to policies\[0].disabled$/,
    ],
    [
      createWithPolicy({ labelSelector: {} }),
      /^deny policies\[0].labelSelector .*move it to policies\[0].placement.labelSelector/,
    ],
    [createWithPolicy({ manifests: [] }), /^deny policies\[0].manifests/],
    [createWithPolicy({}, { namespace: '' }), /^deny policyDefaults.namespace/],
    [createWithPolicy({ severity: 'med' }), /^warn policies\[0].severity/],
    [createWithPolicy({ evaluationInterval: { compliant: '1d' } }), /^deny policies\[0].evaluationInterval.compliant/],
    [
      createWithPolicy({ evaluationInterval: { noncompliant: 'watch' } }),
      /^warn policies\[0].evaluationInterval.noncompliant/,
    ],
    [createWithPolicy({ dependencies: [{ name: 'a', kind: 'PolicySet' }] }), /^deny .*apiVersion.*v1beta1/],
    [
      createWithPolicy(createPlacementField({ placementName: 'stores' })),
      /^warn policies\[0].placement.placementName Not found/,
    ],
    [createWithPolicy({ name: 'Web' }), /^deny policies\[0].name/],
    [createWithPolicy({ name: 'w'.repeat(55) }), /^deny policies\[0].name Too long.* by 1$/],
    [createWithTwoPolicies({}, { name: 'web' }), /^deny policies\[1].name Duplicate/],
    [addBindingName(createWithPolicy({ policySets: ['All'] })), /^deny policies\[0].policySets\[0]/],
    [createWithPolicy({ dependencies: external }, { orderPolicies: true }), /^deny policies\[0].dependencies/],
    [
      createWithPolicy({ consolidateManifests: true }, { orderManifests: true }),
      /^deny policies\[0].consolidateManifests/,
    ],
    [
      createWithPolicy({ orderManifests: true }, { extraDependencies: external }),
      /^deny policyDefaults.extraDependencies/,
    ],
    [
      createWithPolicy(createManifestField({ remediationAction: 'enforce' })),
      /^deny policies\[0].manifests\[0].remediationAction/,
    ],
    [
      createWithPolicy(createManifestField({ extraDependencies: external })),
      /^deny policies\[0].manifests\[0].extraDependencies/,
    ],
    [
      createWithPolicy(createPlacementField({ placementPath: 'p.yaml', labelSelector: { a: 'b' } })),
      /^deny policies\[0].placement.labelSelector/,
    ],
    [
      createWithPolicy(createPlacementField({ labelSelector: { gpu: true } })),
      /^deny policies\[0].placement.labelSelector.gpu .*in quotes/,
    ],
    [
      createWithPolicy(createPlacementField({ labelSelector: { matchExpression: [] } })),
      /^deny .*did you mean "matchExpressions"/,
    ],
    [
      createWithPolicy(createPlacementField({ labelSelector: { matchExpressions: [{ key: 'a', operator: 'In' }] } })),
      /^warn .*values/,
    ],
    [createWithPolicy(createPlacementField({ clusterSelectors: { a: 'b' } })), /^warn .*ACM 2.16 and later/],
    [
      addBindingName(createWithTwoPolicies(createPlacementField({ name: 'p' }), createPlacementField({ name: 'p' }))),
      /^deny policies\[1].placement.name Duplicate/,
    ],
    [createWithTwoPolicies({}, {}, createPlacementField({ name: 'p' })), /^deny placementBindingDefaults.name/],
    [createWithPolicy({ policySets: ['all'] }), /^warn placementBindingDefaults.name .*before ACM 5.1/],
    [
      createWithTwoPolicies({ policySets: ['all'] }, { policySets: ['more'] }, createPlacementField({ name: 'p' })),
      /^deny placementBindingDefaults.name/,
    ],
    [createWithPolicy({ generatePolicyEnforcementPlacement: false }), /^warn .*before ACM 5.1/],
    [
      createWithPolicy(createIntervalField('1h'), createIntervalField('1d')),
      /^warn policyDefaults.evaluationInterval.compliant/,
    ],
    [
      createWithTwoPolicies(createIntervalField('1h'), {}, createIntervalField('1d')),
      /^deny policyDefaults.evaluationInterval.compliant/,
    ],
    [
      createWithPolicy({ evaluationInterval: { noncompliant: '1h' } }, createIntervalField('1d')),
      /^deny policyDefaults.evaluationInterval/,
    ],
    [
      createWithPolicy({ dependencies: [] }, { dependencies: [{ name: 'a', kind: 'PolicySet' }] }),
      /^warn policyDefaults.dependencies/,
    ],
    [
      createWithPolicy(
        createPlacementField({ labelSelector: { a: 'b' } }),
        createPlacementField({ labelSelector: { gpu: true } }),
      ),
      /^warn policyDefaults.placement/,
    ],
    [createWithPolicy({}, createPlacementField({ labelSelector: { gpu: true } })), /^deny policyDefaults.placement/],
  ])('find one violation in case %#', async (object, expected) => {
    const { findings } = await testRule({ name: 'policy', rules: GENERATOR_RULES }, { object, state: [] });
    const lines = findings.map(({ severity, field, message }) => `${severity} ${field} ${message}`);
    expect(lines).toEqual([expect.stringMatching(expected)]);
  });

  test.each<any>([
    createWithPolicy({ name: 'w'.repeat(54), standards: [800], policyLabels: { audited: true }, recordDiff: '' }),
    createWithPolicy({ ...createManifestField({ severity: 'high' }), consolidateManifests: false }),
    createWithPolicy(createManifestField({ severity: 'high' }), { orderManifests: true }),
    createWithPolicy(createManifestField({ severity: 'high', remediationAction: 'inform', extraDependencies: [] }), {
      severity: 'high',
    }),
    createWithPolicy({ orderManifests: false, consolidateManifests: true }, { orderManifests: true }),
    createWithTwoPolicies({}, {}, createPlacementField({ labelSelector: { matchLabels: { a: 'b' } } })),
    createWithTwoPolicies({}, {}, { placement: { name: 'p' }, generatePolicyPlacement: false }),
    addBindingName(createWithTwoPolicies({}, {}, createPlacementField({ name: 'p' }))),
  ])('pass case %#', async (object) => {
    expect((await testRule({ name: 'policy', rules: GENERATOR_RULES }, { object, state: [] })).findings).toEqual([]);
  });
});

test('generated objects have the names that the plugin assigns', () => {
  const generator = createExampleGenerator(
    [
      { name: 'a', placement: { labelSelector: { x: '1', y: '2' } } },
      { name: 'b', placement: { labelSelector: { y: '2', x: '1' } } },
      { name: 'c', placement: { labelSelector: { x: '2' } } },
      { name: 'd', placement: { placementPath: 'p.yaml' } },
      { name: 'e', policySets: ['set'] },
    ],
    createPlacementField({ name: 'p' }),
  );
  const objects = listGeneratedObjects(addBindingName(generator), () => [createExamplePlacement({})]) as any[];
  const names = objects.map(({ kind, metadata, placementRef }) =>
    [kind, metadata.name, placementRef?.name].join(' ').trim(),
  );
  expect(names).toEqual([
    ...['a', 'b', 'c', 'd', 'e'].map((name) => `Policy ${name}`),
    'PolicySet set',
    ...['p', 'p2', 'p3'].map((name) => `Placement ${name}`),
    'PlacementBinding all p',
    'PlacementBinding binding-c p2',
    'PlacementBinding all2 p3',
    `PlacementBinding binding-d ${(createExamplePlacement({}) as any).metadata.name}`,
  ]);
});

describe.each([[['.']], [['other.yaml']], [['.', '--state=state']]])('the generated output, with %j', (args) => {
  async function findUnresolvedFields(other: unknown) {
    const { findings } = await runCheck(
      {
        '.git/HEAD': '',
        state: { apiVersion: 'v1', kind: 'List', items: [] },
        'kustomization.yaml': { generators: ['g.yaml'] },
        'g.yaml': createWithPolicy({ consolidateManifests: false, manifests: [{ path: 'in' }] }),
        'in/web.yaml': toYaml(EXAMPLE_OBJECT, EXAMPLE_OBJECT, createExampleConfigurationPolicy({}, 'own')),
        'other.yaml': other,
      },
      args,
    );
    return findings.filter(({ message }) => message.startsWith('Not found')).map(({ field }) => field);
  }

  test('satisfies a binding, and shows its typo', async () => {
    expect(await findUnresolvedFields(createExamplePlacementBinding('web', undefined, 'placement-web'))).toEqual([]);
    expect(await findUnresolvedFields(createExamplePlacementBinding('wep', undefined, 'placement-web'))).toEqual([
      'subjects[0].name',
    ]);
  });

  test("satisfies a generator's dependencies", async () => {
    const templates = ['web', 'web2', 'own', 'web3'].map((name) => ({ name, kind: 'ConfigurationPolicy' }));
    const other = createWithPolicy({
      name: 'till',
      dependencies: [{ name: 'web' }, { name: 'wep' }],
      extraDependencies: templates,
    });
    expect((await findUnresolvedFields(other)).filter((field) => !field.endsWith('path'))).toEqual([
      'policies[0].dependencies[1].name',
      'policies[0].extraDependencies[3].name',
    ]);
  });
});

test('a placement is resolved in the namespace that kustomize moves the output to', async () => {
  const findReferenceFindings = async (placementName: string) => {
    const { findings } = await runCheck({
      'kustomization.yaml': { namespace: 'dev', generators: ['g.yaml'], resources: ['p.yaml'] },
      'g.yaml': createWithPolicy(createPlacementField({ placementName })),
      'p.yaml': { ...createExamplePlacement({}), metadata: { name: 'stores' } },
      'example.yaml': createWithPolicy({ name: 'other' }),
    });
    return findings.filter(({ rule }) => rule === 'policy/generator-references');
  };
  expect(await findReferenceFindings('stores')).toEqual([]);
  expect(await findReferenceFindings('store')).toHaveLength(1);
});

describe('the paths', () => {
  async function getPathFindings(policy: object, files: Record<string, unknown> = {}) {
    const all = {
      'app/kustomization.yaml': { generators: ['g.yaml'] },
      'app/g.yaml': createWithPolicy(policy),
      'app/web.yaml': EXAMPLE_OBJECT,
    };
    const { findings } = await runCheck({ ...all, ...files });
    return findings
      .filter(({ rule }) => rule === 'check/generator-paths')
      .map(({ severity, message }) => `${severity} ${message}`);
  }
  const createManifestPaths = (...paths: string[]) => ({ manifests: paths.map((path) => ({ path })) });
  const fromFile = createPlacementField({ placementPath: 'p.yaml' });

  test.each<[object, Record<string, unknown>, RegExp]>([
    [createManifestPaths('wep.yaml'), {}, /^warn .*did you mean "web.yaml"/],
    [createManifestPaths('crs/a.yaml', 'crs/b.yaml'), {}, /^warn .*there is no "crs"/],
    [
      createManifestPaths('../other.yaml'),
      { 'other.yaml': EXAMPLE_OBJECT },
      /^deny .*only paths inside the kustomization's directory/,
    ],
    [createManifestPaths('.'), {}, /^deny .*only paths inside the kustomization's directory/],
    [{}, { 'app/web.yaml': '# later\n' }, /^deny .*is empty/],
    [{}, { 'app/web.yaml': createExamplePolicy() }, /^deny .*has a Policy/],
    [
      createManifestPaths('in'),
      { 'app/in/values.yaml': { size: 1 } },
      /^deny .*"values.yaml" has a document with no apiVersion/,
    ],
    [
      createManifestField({ patches: [{ data: {} }] }),
      { 'app/web.yaml': toYaml(EXAMPLE_OBJECT, EXAMPLE_OBJECT) },
      /^deny .*several/,
    ],
    [fromFile, { 'app/p.yaml': EXAMPLE_OBJECT }, /^deny .*has no Placement/],
    [fromFile, { 'app/p.yaml': createExamplePlacement({}) }, /^deny .*metadata.namespace to "policies"/],
    [{}, { 'app/kustomization.yaml': {}, 'app/web.yaml': createExamplePolicy() }, /^warn .*has a Policy/],
  ])('have one violation in case %#', async (policy, files, expected) => {
    expect(await getPathFindings(policy, files)).toEqual([expect.stringMatching(expected)]);
  });

  test.each<[object, Record<string, unknown>]>([
    [createManifestPaths('${SITE}/web.yaml', 'source-crs/a.yaml'), {}],
    [{}, { 'app/web.yaml': { 'object-templates-raw': '[]' } }],
    [createManifestPaths('in'), { 'app/in/kustomization.yaml': { resources: ['../web.yaml'] } }],
    [
      {},
      {
        'app/kustomization.yaml': { resources: ['g.yaml'] },
        'kustomization.yaml': { generators: ['app'] },
        'app/web.yaml': '',
        'web.yaml': EXAMPLE_OBJECT,
      },
    ],
  ])('are valid in case %#', async (policy, files) => {
    expect(await getPathFindings(policy, files)).toEqual([]);
  });
});

test('accepts InformOnly in a manifest, and warns about a manifest with only object-templates', async () => {
  const template = createExampleConfigurationPolicy({ remediationAction: 'InformOnly' });
  const { status, findings } = await runCheck(
    {
      'kustomization.yaml': { generators: ['generator.yaml'] },
      'generator.yaml': createWithPolicy({ manifests: [{ path: 'template.yaml' }, { path: 'list.yaml' }] }),
      'template.yaml': template,
      'list.yaml': { 'object-templates': [{ complianceType: 'musthave', objectDefinition: EXAMPLE_OBJECT }] },
    },
    ['.'],
  );
  expect(findings).toMatchObject([
    { field: 'policies[0].manifests[1].path', message: expect.stringContaining('fails before ACM 5.1') },
  ]);
  expect(status).toBe(0);
});
