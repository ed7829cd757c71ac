import { expect, test } from 'vitest';
import { StaticState } from '../../../src/cluster/static-state.ts';
import { loadSetup } from '../../../src/config/setup.ts';
import { getGroupVersionKind } from '../../../src/core/object.ts';
import { Engine } from '../../../src/engine/engine.ts';
import { createExampleHub } from '../../../src/packs/shared/examples.ts';
import { createExampleManifestWork } from '../../../src/packs/ocm/examples.ts';
import {
  createExampleConfigurationPolicy,
  createExamplePolicy,
  wrapInPolicy,
} from '../../../src/packs/policy/examples.ts';
import { createPolicyWithRawText, createPolicyWithValue } from '../../../src/packs/policy/templates/examples.ts';
import { runPacks } from './support.ts';

const getSeverities = async (object: any) =>
  (await runPacks({ object })).summaries.map((line) => line.split(' ')[0]).join();

const LOOKUP = 'fromConfigMap "billing" "site" "mode"';

test.each([
  ['deny', `{{hub ${LOOKUP} hub}}`],
  ['deny', `{{hub if ${LOOKUP} hub}}a{{hub end hub}}`],
  ['deny', `{{hub or (${LOOKUP}) "a" hub}}`],
  ['deny', `{{hub default (${LOOKUP}) "a" hub}}`],
  ['deny', `{{hub if .ManagedClusterName hub}}a{{hub end hub}}{{hub ${LOOKUP} hub}}`],
  ['deny', `{{ if false }}{{hub ${LOOKUP} hub}}{{ end }}`],
  ['warn', `{{hub if .ManagedClusterName hub}}{{hub ${LOOKUP} hub}}{{hub end hub}}`],
  ['warn', `{{hub if .ManagedClusterName hub}}a{{hub else if ${LOOKUP} hub}}b{{hub end hub}}`],
  ['warn', `{{hub with .ManagedClusterName hub}}a{{hub else hub}}{{hub ${LOOKUP} hub}}{{hub end hub}}`],
  ['warn', `{{hub range .ManagedClusterLabels hub}}{{hub fromClusterClaim "id" hub}}{{hub end hub}}`],
  ['warn', `{{hub define "unused" hub}}{{hub ${LOOKUP} hub}}{{hub end hub}}`],
  ['warn', `{{hub or .ManagedClusterName (upper (${LOOKUP})) hub}}`],
])('a forbidden hub lookup gets "%s" in %s', async (expected, value) => {
  expect(await getSeverities(createPolicyWithValue(value))).toBe(expected);
});

test.each([
  ['deny', 'apiextensions.k8s.io/v1', 'CustomResourceDefinition'],
  ['deny', 'storage.k8s.io/v1', 'StorageClass'],
  ['deny', 'admissionregistration.k8s.io/v1', 'ValidatingAdmissionPolicy'],
  ['deny', 'config.openshift.io/v1', 'OAuth'],
  ['deny', 'policy.open-cluster-management.io/v1', 'IamPolicy'],
  ['warn', 'kyverno.io/v1', 'ClusterPolicy'],
  ['warn', 'mutations.gatekeeper.sh/v1', 'Assign'],
  ['', 'templates.gatekeeper.sh/v1', 'ConstraintTemplate'],
  ['', 'constraints.gatekeeper.sh/v1beta1', 'K8sRequiredLabels'],
  ['', 'acme.example/v1', 'BackupPolicy'],
])('policy-templates gets "%s" for %s %s', async (expected, apiVersion, kind) => {
  expect(await getSeverities(createExamplePolicy([{ apiVersion, kind, metadata: { name: 'a' } }]))).toBe(expected);
});

test.each([
  ['recordDif: Log', /^unknown field, which the controller ignores .did you mean "recordDiff".*\(line 2 of/],
  ['severity: low', /^unknown field, which the controller ignores; a ConfigurationPolicy has it in spec/],
  ['recorddiff: Log', /^$/],
])('the key %j in object-templates-raw is not denied on a release with strict validation', async (line, expected) => {
  const definition = '{apiVersion: v1, kind: Namespace, metadata: {name: shop}}';
  const policy = createPolicyWithRawText(`- complianceType: musthave\n  ${line}\n  objectDefinition: ${definition}\n`);
  const { summaries, messages } = await runPacks({ object: policy, state: [createExampleHub('2.15.0')] });
  expect(summaries.filter((finding) => !finding.startsWith('warn unknown-fields'))).toEqual([]);
  expect(messages).toMatch(expected);
});

test('InformOnly is reported where the framework addon does not replace it', async () => {
  const template = createExampleConfigurationPolicy({ remediationAction: 'InformOnly' });
  const objects = [
    createExamplePolicy([template]),
    template,
    wrapInPolicy(template),
    createExampleManifestWork([template]),
  ];
  const findings = await Promise.all(objects.map(async (object) => (await runPacks({ object })).summaries));
  expect(
    findings.map((lines) => lines.filter((line) => line.includes(' fields ')).map((line) => line.split(' ')[0])),
  ).toEqual([[], ['deny'], ['deny'], ['warn']]);
});

test.each([
  ['tmplvalue1x', 'web'],
  ['tmplblock1x', 'web'],
  ['tmplvalue1x', '{{ .name }}'],
  ['tmplblock1x', '{{hub .name hub}}'],
])('the webhook denies the literal label value "%s!" in raw text whose object is named %s', async (literal, name) => {
  const object = createPolicyWithRawText(
    `- complianceType: musthave\n  objectDefinition:\n    apiVersion: v1\n    kind: ConfigMap\n    metadata:\n      name: ${name}\n      namespace: shop\n      labels:\n        tier: ${literal}!\n        zone: '{{ .zone }}!'\n`,
  );
  const { findings } = await new Engine((await loadSetup(undefined)).packs).validate(
    { source: 'admission', operation: 'CREATE', ...getGroupVersionKind(object), namespace: 'policies', object },
    new StaticState([]),
  );
  expect(findings.filter(({ severity }) => severity === 'deny')).toMatchObject([
    { rule: 'fleetgate/metadata', message: expect.stringContaining(`${literal}!`) },
  ]);
});
