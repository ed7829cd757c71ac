import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadSetup } from '../../../src/config/setup.ts';
import {
  createExampleSetBinding,
  createExampleManagedCluster,
  createExamplePlacement,
} from '../../../src/packs/ocm/examples.ts';
import { EXAMPLE_OBJECT } from '../../../src/packs/policy/examples.ts';
import { createExampleGenerator } from '../../../src/packs/policy/generator/subject.ts';
import { runCheck, createInvalidMachineSet, HOOK_NAMES_RULE, createAwsMachineSet, toYaml } from './support.ts';

const RULE = 'ocm/placement-bindings';
const placement = createExamplePlacement({ clusterSets: ['prod'] });
const removeNamespace = (object: any) => ({ ...object, metadata: { name: object.metadata.name } });
const EMPTY = { apiVersion: 'v1', kind: 'List', items: [] };

/** Returns the outcome of the rule that looks up the Placement's binding: `absent`, `present` or the skip reason. */
async function getBindingOutcome(files: Record<string, unknown>, ...flags: string[]) {
  const { findings, skipped, stderr } = await runCheck({ state: EMPTY, ...files }, ['.', ...flags]);
  expect(stderr).toBe('');
  if (findings.some(({ rule }) => rule === RULE)) return 'absent';
  return skipped.find(({ rule }) => rule === RULE)?.reason ?? 'present';
}

describe('cluster state', () => {
  test('a rule that needs more than a reference is skipped without it', async () => {
    const { skipped } = await runCheck({ 'a.yaml': createExampleManagedCluster({ hubAcceptsClient: true }) });
    expect(skipped.map(({ reason }) => reason)).toContain('no cluster state; give --kubeconfig or --state');
  });

  test('--state is complete, and the inputs are overlaid on it', async () => {
    expect(await getBindingOutcome({ 'a.yaml': placement }, '--state=state')).toBe('absent');
    expect(
      await getBindingOutcome({ 'a.yaml': placement, state: createExampleSetBinding('prod') }, '--state=state'),
    ).toBe('present');
    expect(
      await getBindingOutcome({ 'a.yaml': placement, 'b.yaml': createExampleSetBinding('prod') }, '--state=state'),
    ).toBe('present');
  });

  test('a missing namespace is unknown unless --namespace gives it', async () => {
    const both = { 'a.yaml': removeNamespace(placement), 'b.yaml': removeNamespace(createExampleSetBinding('prod')) };
    expect(await getBindingOutcome(both, '--state=state')).toContain('give --namespace');
    expect(await getBindingOutcome({ ...both, 'a.yaml': placement }, '--state=state')).toContain('give --namespace');
    expect(await getBindingOutcome(both, '--state=state', '--namespace=shop')).toBe('present');
    expect(await getBindingOutcome({ ...both, 'a.yaml': placement }, '--state=state', '-n', 'other')).toBe('absent');
  });

  test('an input with a placeholder for its name may be the referenced object', async () => {
    const files = { 'a.yaml': placement, 'b.yaml': createExampleSetBinding('${SET}') };
    expect(await getBindingOutcome(files, '--state=state')).toContain('has placeholders');
  });

  test('treats conflicting versions of one object as unknown state', async () => {
    const createInfrastructure = (type: string) => ({
      apiVersion: 'config.openshift.io/v1',
      kind: 'Infrastructure',
      metadata: { name: 'cluster' },
      status: { infrastructureName: 'prod', platformStatus: { type } },
    });
    const files = { 'aws/set.yaml': createAwsMachineSet(), 'gcp/cluster.yaml': createInfrastructure('GCP') };
    expect((await runCheck(files)).findings.map(({ rule }) => rule)).toContain('machine-api/provider-kind');
    expect((await runCheck({ ...files, 'aws/cluster.yaml': createInfrastructure('AWS') })).findings).toEqual([]);
  });
});

describe('--old', () => {
  const GENERATOR = createExampleGenerator([{ manifests: [{ path: 'web.yaml' }] }]);
  const prefixPaths = (directory: string, files: object) =>
    Object.fromEntries(Object.entries(files).map(([path, content]) => [`${directory}/${path}`, content]));

  test('ratchets the existing violations of an object, even if its file moved', async () => {
    const elsewhere = { ...createInvalidMachineSet('b'), metadata: { name: 'b', namespace: 'other' } };
    const files = {
      'new/a.yaml': createInvalidMachineSet('a'),
      'new/b.yaml': createInvalidMachineSet('b'),
      'old/1.yaml': createInvalidMachineSet('a'),
      'old/b.yaml': elsewhere,
      'old/broken.yaml': 'a: [',
    };
    const { findings, status } = await runCheck(files, ['new', '--old=old']);
    expect(findings.map(({ name, rule, severity }) => [name, rule, severity])).toEqual([
      ['a', HOOK_NAMES_RULE, 'warn'],
      ['b', HOOK_NAMES_RULE, 'deny'],
    ]);
    expect(status).toBe(1);
  });

  test('distinguishes objects with the same name by their paths', async () => {
    const files = {
      'new/east/a.yaml': createInvalidMachineSet(),
      'new/west/a.yaml': createInvalidMachineSet(),
      'old/east/a.yaml': createInvalidMachineSet(),
      'old/west/a.yaml': createAwsMachineSet(),
    };
    const { findings } = await runCheck(files, ['new', '--old=old']);
    expect(findings.map(({ severity }) => severity)).toEqual(['warn', 'deny']);
  });

  const createRawDocument = (template: string) => `object-templates-raw: |\n  ${template}\n`;

  test('pairs documents that have no name by content, and then by index', async () => {
    const [broken, valid] = [createRawDocument('{{ $undefined }}'), createRawDocument('[]')];
    const files = {
      'old/moved.yaml': `${broken}---\n${valid}`,
      'new/moved.yaml': `${valid}---\n${broken}`,
      'old/edited.yaml': `${broken}---\n${valid}`,
      'new/edited.yaml': `${broken}---\n${createRawDocument('{{ $other }}')}`,
      'new/added.yaml': broken,
    };
    const { findings } = await runCheck(files, ['new', '--old=old']);
    expect(findings.map(({ file, severity }) => `${severity} ${file}`)).toEqual([
      'deny new/added.yaml',
      'warn new/edited.yaml',
      'deny new/edited.yaml',
      'warn new/moved.yaml',
    ]);
  });

  test('denies a changed input that is still mistyped or broken, and a path that another file broke', async () => {
    const mistyped = { ...createAwsMachineSet(), kind: 'Machineset' };
    const generated = { 'kustomization.yaml': { generators: ['generator.yaml'] }, 'generator.yaml': GENERATOR };
    const files = {
      ...prefixPaths('old', {
        ...generated,
        'a.yaml': mistyped,
        'b.yaml': `${toYaml(createInvalidMachineSet())}a: [`,
        'web.yaml': EXAMPLE_OBJECT,
      }),
      ...prefixPaths('new', {
        ...generated,
        'a.yaml': { ...mistyped, status: {} },
        'b.yaml': `${toYaml(createInvalidMachineSet())}b: [`,
        'web.yaml': '',
      }),
    };
    const { findings, stderr } = await runCheck(files, ['new', '--old=old']);
    const deniedRules = findings.filter(({ severity }) => severity === 'deny').map(({ rule }) => rule);
    expect(deniedRules).toEqual(['check/api-version-and-kind', 'check/generator-paths']);
    expect(stderr).toContain('new/b.yaml');
  });

  test('with identical trees denies nothing, regardless of their content', async () => {
    const { packs } = await loadSetup(undefined);
    const objects: any[] = packs.flatMap(({ rules }) =>
      rules.flatMap(({ examples }) => examples?.failing.object ?? []),
    );
    const document = fc.oneof(
      { weight: 5, arbitrary: fc.constantFrom(...objects).map((object) => toYaml(object)) },
      fc.constantFrom(...objects).map((object) => toYaml({ ...object, metadata: { generateName: 'a-' } })),
      fc.constantFrom(...objects).map((object) => toYaml({ ...object, kind: object.kind.toLowerCase() })),
      fc.constantFrom(...objects).map((object) => `${toYaml(object)}  a: [\n`),
      fc
        .constantFrom(...objects)
        .map((object) => `{{ if .a }}\n${toYaml(object)}{{ else }}\n${toYaml(createInvalidMachineSet())}{{ end }}\n`),
      fc.constantFrom('{{ $undefined }}', '[]', '- a: [').map(createRawDocument),
    );
    // Directories named like the two roots produce paths with identical suffixes.
    const path = fc.array(fc.constantFrom('new', 'old', 'a'), { maxLength: 3 });
    const file = fc.tuple(path, fc.constantFrom('a', 'b', 'c'), fc.array(document, { minLength: 1, maxLength: 6 }));
    const samples = await fc.sample(file, { seed: 20, numRuns: 150 });
    const tree = {
      ...Object.fromEntries(
        samples.map(([directories, name, documents]) => [
          [...directories, `${name}.yaml`].join('/'),
          documents.join('---\n'),
        ]),
      ),
      'generated/kustomization.yaml': { generators: ['generator.yaml'] },
      'generated/generator.yaml': GENERATOR,
      'generated/web.yaml': '',
    };
    const files = { ...prefixPaths('old', tree), ...prefixPaths('new', tree) };
    const [created, updated] = await Promise.all([runCheck(files, ['new']), runCheck(files, ['new', '--old=old'])]);
    expect(created.findings.filter(({ severity }) => severity === 'deny').length).toBeGreaterThan(50);
    expect(updated.findings.filter(({ severity }) => severity === 'deny')).toEqual([]);
    expect([updated.summary.failures, updated.status]).toEqual([[], 0]);
  });

  test('finds a forbidden change, also beside a placeholder', async () => {
    const [oldObject, newObject] = [createAwsMachineSet(), createAwsMachineSet()];
    for (const labels of [newObject.spec.selector.matchLabels, newObject.spec.template.metadata.labels])
      labels.pool = 'other';
    for (const { spec } of [oldObject, newObject])
      spec.selector.matchLabels.site = spec.template.metadata.labels.site = '${SITE}';
    const { findings } = await runCheck({ 'new/a.yaml': newObject, 'old/a.yaml': oldObject }, ['new', '--old=old']);
    expect(findings.map(({ rule }) => rule)).toEqual(['machine-api/selector-immutable']);
  });
});
