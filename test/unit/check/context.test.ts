import { describe, expect, test } from 'vitest';
import { createExampleSetBinding, createExamplePlacement } from '../../../src/packs/ocm/examples.ts';
import { runCheck, createInvalidMachineSet, HOOK_NAMES_RULE, createAwsMachineSet } from './support.ts';

const GIT = { '.git/HEAD': '' };
const EMPTY = { apiVersion: 'v1', kind: 'List', items: [] };
const noHooks = { ...createAwsMachineSet(), spec: { template: { spec: { lifecycleHooks: { preDrain: [] } } } } };
const base = { 'base/kustomization.yaml': { resources: ['set.yaml'] }, 'base/set.yaml': createInvalidMachineSet() };
const createOverlay = (name: string, overrides = {}) => ({
  [`${name}/kustomization.yaml`]: { resources: ['../base'], ...overrides },
});
const patched = { ...createOverlay('dev', { patches: [{ path: 'hooks.yaml' }] }), 'dev/hooks.yaml': noHooks };
const getReportedRules = async (...args: Parameters<typeof runCheck>) =>
  (await runCheck(...args)).findings.map(({ rule }) => rule);

describe('context files in the work tree', () => {
  test('give a single file the same result as a full run, and are not reported', async () => {
    const files = {
      ...GIT,
      ...base,
      ...patched,
      'other.yaml': createInvalidMachineSet('other'),
      'broken.yaml': 'kind: Machine\n  a: b',
    };
    const [all, single, patch] = await Promise.all(
      [['.'], ['base/set.yaml'], ['dev/hooks.yaml']].map((paths) => runCheck(files, paths)),
    );
    expect(all!.findings.map(({ file }) => file)).toEqual(['other.yaml']);
    expect(single).toMatchObject({ status: 0, findings: [], summary: { checked: 1, partlyChecked: 1, skipped: 0 } });
    expect(patch).toMatchObject({ status: 0, summary: { checked: 0, skipped: 1 } });
  });

  test('are not read outside a work tree or from excluded paths', async () => {
    expect(await getReportedRules({ ...base, ...patched }, ['base/set.yaml'])).toEqual([HOOK_NAMES_RULE]);
    expect(await getReportedRules({ ...GIT, ...base, ...patched }, ['base/set.yaml', '--exclude=dev'])).toEqual([
      HOOK_NAMES_RULE,
    ]);
  });

  test('satisfy a reference in the namespace that kustomize assigns', async () => {
    const binding = { ...createExampleSetBinding('prod'), metadata: { name: 'prod' } };
    const files = {
      ...GIT,
      state: EMPTY,
      'a.yaml': createExamplePlacement({ clusterSets: ['prod'] }),
      'b/b.yaml': binding,
    };
    const checkWithNamespace = (namespace: string) =>
      getReportedRules({ ...files, 'b/kustomization.yaml': { resources: ['b.yaml'], namespace } }, [
        'a.yaml',
        '--state=state',
      ]);
    expect(await checkWithNamespace('shop')).not.toContain('ocm/placement-bindings');
    expect(await checkWithNamespace('other')).toContain('ocm/placement-bindings');
  });

  test('cause no findings', async () => {
    const cluster = {
      apiVersion: 'config.openshift.io/v1',
      kind: 'Infrastructure',
      metadata: { name: 'cluster' },
      status: { infrastructureName: 'prod', platformStatus: { type: 'GCP' } },
    };
    const files = { ...GIT, 'aws/set.yaml': createAwsMachineSet(), 'gcp/cluster.yaml': cluster };
    expect(await getReportedRules(files)).toContain('machine-api/provider-kind');
    expect(await getReportedRules(files, ['aws'])).toEqual([]);
  });
});

describe('kustomize', () => {
  test('reports a violation that one overlay does not patch', async () => {
    expect(await getReportedRules({ ...base, ...patched, ...createOverlay('prod') })).toEqual([HOOK_NAMES_RULE]);
  });

  test('validates a name with namePrefix applied', async () => {
    const createBindingFiles = (name: string) => ({
      'kustomization.yaml': { resources: ['a.yaml'], namePrefix: 'eu-' },
      'a.yaml': createExampleSetBinding(name, 'eu-prod'),
    });
    expect(await getReportedRules(createBindingFiles('prod'))).toEqual([]);
    expect(await getReportedRules(createBindingFiles('dev'))).toEqual(['ocm/binding-name']);
  });

  test('warns about an object that is included twice, unless one copy is renamed', async () => {
    const createFiles = (prefix: string) => ({
      ...base,
      'base/set.yaml': createAwsMachineSet(),
      ...createOverlay('a'),
      ...createOverlay('b', { namePrefix: prefix }),
      'kustomization.yaml': { resources: ['a', 'b'] },
    });
    expect(await getReportedRules(createFiles(''))).toEqual(['check/duplicate-object']);
    expect(await getReportedRules(createFiles('b-'))).toEqual([]);
  });

  test('terminates on a cycle, exponentially many builds and a backtracking pattern', async () => {
    const levels = Array.from({ length: 40 }, (_, level) => {
      const below = level === 0 ? ['../base'] : [`../a${level - 1}`, `../b${level - 1}`];
      return {
        ...createOverlay(`a${level}`, { resources: below, namePrefix: 'a' }),
        ...createOverlay(`b${level}`, { resources: below, namePrefix: 'b' }),
      };
    });
    const slow = { target: { name: '(a*)*(a*)*c' }, patch: '[{"op": "remove", "path": "/spec/replicas"}]' };
    const cycle = {
      'base/kustomization.yaml': { resources: ['set.yaml', '../a0'], components: ['.'], patches: [slow] },
    };
    const { summary } = await runCheck(
      Object.assign({ 'base/set.yaml': createAwsMachineSet('backup', 'a'.repeat(60)) }, ...levels, cycle),
    );
    expect(summary).toMatchObject({ checked: 1, failures: [] });
  });
});

test('does not validate a kube-compare reference file with ignore-unspecified-fields', async () => {
  const allOf = [{ path: 'a.yaml', config: { 'ignore-unspecified-fields': true } }, { path: 'b.yaml' }];
  const index = { apiVersion: 'v2', parts: [{ components: [{ allOf }] }] };
  const files = {
    ...GIT,
    'metadata.yaml': index,
    'a.yaml': createInvalidMachineSet(),
    'b.yaml': createInvalidMachineSet('b'),
  };
  expect((await runCheck(files, ['a.yaml', 'b.yaml'])).findings.map(({ file }) => file)).toEqual(['b.yaml']);
});

test('warns about a kustomization entry that does not exist, unless it is a URL or a placeholder', async () => {
  const entries = [
    'sett.yaml',
    'https://git.example.test/a',
    'git.example.test/a/b?ref=v1',
    'git@host:a',
    '${DIR}',
    'set.yaml',
  ];
  const files = {
    'kustomization.yaml': `---\n# ours\nresources:\n- ${entries.join('\n- ')}`,
    'set.yaml': createAwsMachineSet(),
  };
  expect(await runCheck(files)).toMatchObject({
    status: 0,
    locations: ['kustomization.yaml:4:3'],
    findings: [{ rule: 'check/kustomization-paths', message: expect.stringContaining('did you mean "set.yaml"') }],
  });
});
