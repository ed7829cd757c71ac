import { describe, expect, test } from 'vitest';
import { BUILT_IN_PACKS, loadSetup } from '../../../src/config/setup.ts';
import type { JsonObject } from '../../../src/core/json.ts';
import { createExampleHub } from '../../../src/packs/shared/examples.ts';
import { createExampleAddOnDefinition } from '../../../src/packs/addon/examples.ts';
import { createExampleGitOpsCluster } from '../../../src/packs/app/examples.ts';
import {
  createExampleManifest,
  createExampleWorkReplicaSet,
  createExampleManifestWork,
} from '../../../src/packs/ocm/examples.ts';
import {
  createExampleConfigurationPolicy,
  createExampleOperatorPolicy,
  createExamplePolicy,
} from '../../../src/packs/policy/examples.ts';
import { createExampleGenerator } from '../../../src/packs/policy/generator/subject.ts';
import { createPolicyWithValue } from '../../../src/packs/policy/templates/examples.ts';
import { createMinimalCrd } from '../../support/crds.ts';
import { createPackTester } from '../../support/pack-tester.ts';
import { runCheck, createFixtureDirectory } from '../check/support.ts';

const defaultRules = BUILT_IN_PACKS.flatMap((pack) => pack.create().rules);

async function getFindings(ruleId: string, object: JsonObject, hubVersions: string[], rules = defaultRules) {
  const state = hubVersions.map((version, index) => ({
    ...createExampleHub(version),
    metadata: { name: `hub-${index}`, namespace: 'open-cluster-management' },
  }));
  const { findings, summaries } = await createPackTester({ name: 'all', rules })({ object, state });
  expect(summaries).not.toContain(`skipped ${ruleId}`);
  return findings.filter(({ rule }) => rule === ruleId);
}

const MISSPELLED = createExamplePolicy([createExampleConfigurationPolicy({ namespaceselector: {} })]);
const { spec: _spec, ...ADD_ON_WITHOUT_SPEC } = createExampleAddOnDefinition();

function createGitOpsCluster(argoServer: JsonObject) {
  const cluster = createExampleGitOpsCluster();
  return { ...cluster, spec: { ...(cluster.spec as JsonObject), argoServer } };
}

// `expected` maps the hub's version, or '' for a hub that reports none, to the severity of the finding.
test.each<{ title: string; rule: string; object: JsonObject; expected: Record<string, string> }>([
  {
    title: 'a misspelled template field',
    rule: 'policy/template-fields',
    object: MISSPELLED,
    expected: { '': 'warn', '1.0.0': 'warn', '2.9.0': 'warn', '2.14.9': 'warn', '2.15.0-12': 'deny', '5.0.1': 'deny' },
  },
  {
    title: 'a ClusterManagementAddOn without spec',
    rule: 'addon/fields',
    object: ADD_ON_WITHOUT_SPEC,
    expected: { '': 'warn', '2.13.4': 'warn', '2.14.0': 'deny' },
  },
  {
    title: 'an addon field of the newest release',
    rule: 'addon/unknown-fields',
    object: createExampleAddOnDefinition({ hostedModeAutoDiscovery: { mode: 'Enable' } }),
    expected: { '5.1.0': '' },
  },
  {
    title: 'a missing argoNamespace',
    rule: 'app/fields',
    object: createGitOpsCluster({}),
    expected: { '': 'warn', '1.0.0': 'warn', '5.0.1': 'deny', '5.1.0': '', '5.10.0': '' },
  },
  {
    title: 'an empty argoNamespace',
    rule: 'app/fields',
    object: createGitOpsCluster({ argoNamespace: '' }),
    expected: { '': 'warn', '2.16.0': 'deny', '2.17.0': '' },
  },
  {
    title: 'a long ManifestWorkReplicaSet name',
    rule: 'ocm/replica-set-name',
    object: createExampleWorkReplicaSet('web'.repeat(20)),
    expected: { '': 'deny', '5.0.1': 'deny', '5.1.0': '' },
  },
  {
    title: 'a duplicate manifest',
    rule: 'ocm/unique-manifests',
    object: createExampleManifestWork([createExampleManifest('a'), createExampleManifest('a')]),
    expected: { '': 'deny', '2.15.2': 'warn', '2.16.0': 'deny' },
  },
  {
    title: 'an enforcementPlacement',
    rule: 'policy/generator-release',
    object: createExampleGenerator([{ enforcementPlacement: { labelSelector: { ring: 'canary' } } }]),
    expected: { '': 'warn', '5.0.1': 'warn', '5.1.0': '' },
  },
  {
    title: 'a Sprig function in a managed template',
    rule: 'policy/release-features',
    object: createPolicyWithValue('{{ title "a" }}{{ title "b" | upper }}'),
    expected: { '': '', '2.15.0': 'warn', '2.16.0': '' },
  },
  {
    title: 'toYaml in a hub template',
    rule: 'policy/release-features',
    object: createPolicyWithValue('{{hub toYaml 1 hub}}'),
    expected: { '2.13.3': 'warn', '2.14.0': '' },
  },
  {
    title: 'an objectSelector',
    rule: 'policy/release-features',
    object: createExampleConfigurationPolicy({ 'object-templates': [{ objectSelector: {} }] }),
    expected: { '': '', '2.12.0': 'warn', '2.13.0': '' },
  },
  {
    title: 'a newer OperatorPolicy field',
    rule: 'policy/release-features',
    object: createExamplePolicy([
      createExampleOperatorPolicy({ complianceConfig: { minorChannelUpgradeAvailable: 'Compliant' } }),
    ]),
    expected: { '2.16.0': 'warn', '2.17.0': '' },
  },
])('reports $title according to the release', async ({ rule, object, expected }) => {
  const actual: Record<string, string> = {};
  for (const version of Object.keys(expected))
    actual[version] = (await getFindings(rule, object, [version])).map(({ severity }) => severity).join();
  expect(actual).toEqual(expected);
});

test.each([[[]], [['2.14.0', '2.15.0']]])('names the release and the config key for hubs %j', async (versions) => {
  expect(await getFindings('policy/template-fields', MISSPELLED, versions)).toMatchObject([
    {
      severity: 'warn',
      field: 'spec.policy-templates[0].objectDefinition.spec.namespaceselector',
      message: expect.stringContaining('(fails in ACM 2.15 and later; set packs.policy.acmVersion)'),
    },
  ]);
});

test("reports an unknown template field once when the template's CRD is known, unless the CRD has it", async () => {
  const definition: any = createMinimalCrd('policy.open-cluster-management.io/v1', 'ConfigurationPolicy');
  const anyValue = { 'x-kubernetes-preserve-unknown-fields': true };
  const spec = {
    type: 'object',
    properties: { 'object-templates': anyValue, remediationAction: anyValue, severty: anyValue },
  };
  definition.spec.versions[0].schema.openAPIV3Schema = { type: 'object', properties: { spec } };
  const object = createExamplePolicy([
    createExampleConfigurationPolicy({ namespaceselector: {}, severty: 'low', severity: 'low' }),
  ]);
  const state = [definition, createExampleHub('2.15.0')];
  const { findings } = await createPackTester({ name: 'all', rules: defaultRules })({ object, state });
  expect(findings.map(({ rule, field }) => `${rule} ${field.split('.').at(-1)}`)).toEqual([
    'policy/template-fields namespaceselector',
    'fleetgate/schema severity',
  ]);
});

describe('packs.policy.acmVersion', () => {
  const loadConfig = (text: string) => loadSetup(`${createFixtureDirectory({ 'config.yaml': text })}/config.yaml`);

  test("overrides the hub's version, in every pack and in embedded objects", async () => {
    const { packs } = await loadConfig('packs: { policy: { acmVersion: "2.15" } }');
    const rules = packs.flatMap((pack) => pack.rules);
    for (const [rule, object] of [
      ['policy/template-fields', MISSPELLED],
      ['addon/fields', ADD_ON_WITHOUT_SPEC],
      ['addon/fields', createExampleManifestWork([ADD_ON_WITHOUT_SPEC])],
    ] as const)
      expect(await getFindings(rule, object, ['2.12.0'], rules)).toMatchObject([{ severity: 'deny' }]);
  });

  test.each([
    ['2.20', /put it in quotes/],
    ['"2.11"', /from "2.12" on/],
    ['latest', /from "2.12" on/],
  ])('rejects %s', async (value, expected) => {
    await expect(loadConfig(`packs: { policy: { acmVersion: ${value} } }`)).rejects.toThrow(expected);
  });
});

test('check skips no rule when it has no cluster state to read the release from', async () => {
  const { status, findings } = await runCheck({ 'add-on.yaml': ADD_ON_WITHOUT_SPEC }, ['.', '--fail-on-skipped']);
  expect([status, findings.map(({ rule }) => rule)]).toEqual([0, ['addon/fields']]);
});
