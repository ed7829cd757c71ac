import { describe, expect, test } from 'vitest';
import { SET_LABEL } from '../../../src/kinds/ocm.ts';
import {
  createExampleSetBinding,
  createExampleManagedCluster,
  createExamplePlacement,
  createExampleClusterSet,
} from '../../../src/packs/ocm/examples.ts';
import * as policy from '../../../src/packs/policy/examples.ts';
import { runCheck, createAwsMachineSet, toYaml } from './support.ts';

const RULE = 'ocm/placement-bindings';
const GIT = { '.git/HEAD': '' };
const placement = createExamplePlacement({ clusterSets: ['prod'] });
const setNamespace = (namespace: string | undefined, object: any) => ({
  ...object,
  metadata: { name: object.metadata.name, ...(namespace && { namespace }) },
});
const [prod, other] = [createExampleSetBinding('prod'), createExampleSetBinding('prdo')];
const baseFiles = { 'a.yaml': placement, 'b.yaml': other };
const createKustomizedFiles = (object: unknown, overrides: object) => ({
  'c/c.yaml': object,
  'c/kustomization.yaml': { resources: ['c.yaml'], ...overrides },
});
const createChartFiles = (name: string, namespace = 'shop') => ({
  'chart/Chart.yaml': 'name: hub\n',
  'chart/templates/b.yaml': toYaml(setNamespace('NS', createExampleSetBinding('SET')))
    .replaceAll('SET', name)
    .replace('NS', namespace),
});
const anonymous = createChartFiles('{{ .Values.set }}', '{{ .Release.Namespace }}');
const wrapInPolicy = (complianceType: string, objectDefinition: unknown) => ({
  apiVersion: 'policy.open-cluster-management.io/v1',
  kind: 'ConfigurationPolicy',
  metadata: { name: 'sets' },
  spec: { remediationAction: 'enforce', 'object-templates': [{ complianceType, objectDefinition }] },
});
const rawItem = toYaml([{ complianceType: 'musthave', objectDefinition: createExampleSetBinding('SET') }]).replaceAll(
  'SET',
  '{{ . }}',
);
const rawTextPolicy = {
  ...wrapInPolicy('musthave', other),
  spec: { 'object-templates-raw': `{{ range list "a" }}\n${rawItem}{{ end }}` },
};

async function getMessages(files: Record<string, unknown>, args = ['.'], rule = RULE) {
  const { findings, skipped, stderr } = await runCheck({ ...GIT, ...files }, args);
  expect(stderr).toBe('');
  expect(skipped.filter((skip) => skip.rule === rule)).toEqual([]);
  return findings.filter((finding) => finding.rule === rule).map(({ severity, message }) => `${severity}: ${message}`);
}

describe('a reference with no cluster state', () => {
  test.each<[string, Record<string, unknown>]>([
    ['another of the kind in its namespace', { 'a.yaml': placement, 'far/b.yaml': other }],
    ['the right name only in another namespace', { ...baseFiles, 'c.yaml': setNamespace('other', prod) }],
    [
      'another that kustomize assigns to its namespace',
      { 'a.yaml': placement, ...createKustomizedFiles(setNamespace('', other), { namespace: 'shop' }) },
    ],
    [
      'the right name, which kustomize assigns to another namespace',
      { ...baseFiles, ...createKustomizedFiles(setNamespace('', prod), { namespace: 'other' }) },
    ],
    [
      'another in the same file, both with no namespace',
      { 'a.yaml': toYaml(setNamespace('', placement), setNamespace('', other)) },
    ],
    ['a template whose name has a different prefix', { ...baseFiles, ...createChartFiles('eu-{{ .Values.set }}') }],
    [
      'another in its file, and a template with an unknown name in another directory',
      { 'a.yaml': toYaml(placement, other), ...anonymous },
    ],
    ['a policy that removes it', { ...baseFiles, 'c.yaml': wrapInPolicy('mustnothave', prod) }],
  ])('warns when the repository has %s', async (_title, files) => {
    expect(await getMessages(files)).toEqual([expect.stringMatching(/^warn: Not found: "prod".*did you mean "prdo"/)]);
  });

  test.each<[string, Record<string, unknown>]>([
    ['none of the kind', { 'a.yaml': placement }],
    ['none of the kind, and no namespace', { 'a.yaml': setNamespace('', placement) }],
    ['others only in another namespace', { 'a.yaml': placement, 'b.yaml': setNamespace('other', other) }],
    [
      'others with no namespace in another directory',
      { 'a.yaml': setNamespace('', placement), 'b/b.yaml': setNamespace('', other) },
    ],
    ['others only in a policy', { 'a.yaml': placement, 'b.yaml': wrapInPolicy('musthave', other) }],
    ['it, with no namespace', { ...baseFiles, 'c/c.yaml': setNamespace('', prod) }],
    [
      'it, in the namespace that kustomize assigns',
      { ...baseFiles, ...createKustomizedFiles(setNamespace('x', prod), { namespace: 'shop' }) },
    ],
    [
      'it, with a prefix',
      { ...baseFiles, ...createKustomizedFiles(createExampleSetBinding('od'), { namePrefix: 'pr' }) },
    ],
    ['it, in a policy', { ...baseFiles, 'c.yaml': wrapInPolicy('musthave', prod) }],
    ['a template with an unknown name', { ...baseFiles, ...anonymous }],
    ['it, in raw text with a template', { ...baseFiles, 'c.yaml': rawTextPolicy }],
    [
      'a Jinja loop that may yield it',
      { ...baseFiles, 'c.yaml': `{% for set in sets %}\n${toYaml(other)}{% endfor %}\n` },
    ],
    ['a placeholder that may be it', { ...baseFiles, 'c.yaml': createExampleSetBinding('${SET}') }],
    [
      'a template that may be it',
      { ...baseFiles, ...createChartFiles('p{{ .Values.set }}', '{{ .Release.Namespace }}') },
    ],
  ])('reports nothing when the repository has %s', async (_title, files) => {
    expect(await getMessages(files)).toEqual([]);
  });

  test('reports the same warning for a single file as for the whole repository', async () => {
    expect(await getMessages(baseFiles, ['a.yaml'])).toHaveLength(1);
    expect(await getMessages({ ...baseFiles, 'c.yaml': prod }, ['a.yaml'])).toEqual([]);
  });

  test('is never denied, regardless of the mode', async () => {
    const files = { ...baseFiles, config: { rules: { [RULE]: 'deny' } } };
    expect(await getMessages(files, ['.', '--config=config'])).toEqual([expect.stringMatching(/^warn/)]);
  });

  test('warns about a set that no binding names, unless a patch may make one name it', async () => {
    const createFiles = (overrides: object) => ({
      'a.yaml': policy.createExamplePolicySet(),
      ...createKustomizedFiles(policy.createExamplePlacementBinding('web'), overrides),
    });
    const patch = { target: { kind: 'PlacementBinding' }, patch: '[{"op": "remove", "path": "/subjects/0"}]' };
    expect(await getMessages(createFiles({}), ['.'], 'policy/set-is-bound')).toHaveLength(1);
    expect(await getMessages(createFiles({ patches: [patch] }), ['.'], 'policy/set-is-bound')).toEqual([]);
  });

  test("accepts references to the installer's MachineSets", async () => {
    const checkAutoscalerTarget = (name: string) => {
      const spec = {
        maxReplicas: 3,
        scaleTargetRef: { apiVersion: 'machine.openshift.io/v1beta1', kind: 'MachineSet', name },
      };
      const autoscaler = {
        ...createAwsMachineSet(),
        apiVersion: 'autoscaling.openshift.io/v1beta1',
        kind: 'MachineAutoscaler',
        spec,
      };
      return getMessages({ 'a.yaml': autoscaler, 'b.yaml': createAwsMachineSet() }, ['.'], 'autoscaler/target-exists');
    };
    expect(await checkAutoscalerTarget('prod-x7k2p-worker-eu-west-1a')).toEqual([]);
    expect(await checkAutoscalerTarget('worker')).toHaveLength(1);
  });

  test('accepts references to the built-in cluster sets of a hub', async () => {
    const checkSetMembership = (name: string) =>
      getMessages(
        { 'a.yaml': createExampleManagedCluster({}, { [SET_LABEL]: name }), 'b.yaml': createExampleClusterSet('prod') },
        ['.'],
        'ocm/set-exists',
      );
    expect(await checkSetMembership('default')).toEqual([]);
    expect(await checkSetMembership('prdo')).toHaveLength(1);
  });
});
