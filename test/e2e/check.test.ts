import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { loadAll } from 'js-yaml';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createExampleSetBinding, createExamplePlacement } from '../../src/packs/ocm/examples.ts';
import { ControlPlane } from '../support/control-plane.ts';
import { describeE2e, describeWithTools } from '../support/e2e.ts';
import { runProgram } from '../support/processes.ts';
import { readObjects } from '../support/read-objects.ts';
import { getToolPath } from '../support/tools.ts';
import { generateYamlValues } from '../support/yaml-cases.ts';
import { createManifest, parseWithFleetgate, parseWithKubectl } from '../support/yaml-differential.ts';
import {
  runCheck,
  createInvalidMachineSet,
  createFixtureDirectory,
  HOOK_NAMES_RULE,
  createAwsMachineSet,
  toYaml,
} from '../unit/check/support.ts';

const HEAD = 'apiVersion: v1\nkind: Sample\nmetadata: {name: a, labels: {a: b}}\n';
const JSON_HEAD = '{"apiVersion":"v1","kind":"Sample","metadata":{"name":"a","labels":{"a":"b"}}';

describeWithTools(['kubectl'], 'a file is read as kubectl reads it', () => {
  test.each([
    ['booleans', `${HEAD}s: [y, N, On, oFF, yes, No, TRUE, tRUE, ~, Null, '', "no"]`],
    ['integers', `${HEAD}s: [0755, 089, 0o17, 0O17, 0X1f, -0b11, 1_000, 1__0, _1, +1, +0x1, 0x, -0, 00]`],
    ['floats', `${HEAD}s: [1e3, 1E+3, 1., .5, -.5, 4.10, 1_0.5, ._5, .5_0, 1e, 1e999, 0x1p2, 12e03456, 1.2.3]`],
    ['times', `${HEAD}s: [1:30, 2026-01-01, 2026-01-01T10:00:00Z, =, <<]`],
    ['keys', `${HEAD}s: {y: 1, 1.0: 2, 010: 3, 1.50: 4, a: 1, a: 2, "<<": 3}`],
    ['tags', `${HEAD}s: [!foo 1, !!str 1, !!binary aGk=, !!int '3', !!timestamp 2020-01-01, !foo {a: 1}, !!set {a}]`],
    ['merges', `${HEAD}b: &b {p: 1, q: 1}\nc: &c {p: 2, r: 2}\ns:\n  p: 3\n  <<: [*b, *c]\n  q: 3\n`],
    [
      'under-indented continuation lines in brackets and quotes',
      `${HEAD}s: [\na,\nb\n]\nt:\n  u: 'a\n\tb\nc'\n  v: {\n    a: 1\n  }\n`,
    ],
    ['comments', `${HEAD}s: "a"#c\nt: [a]#c\nu: a#b\n`],
    ['comments that no space precedes', `${HEAD}s: [a,#c\n  b]\nt: |#c\n  a\nu: {#c\n  }\n`],
    ['indicators that end a flow scalar', `${HEAD}s: [apply, -f, -]\nt: {a: -}\nu: [http:, https:]\nv: {?a: b}\n`],
    ['an escaped apostrophe', String.raw`${HEAD}s: ["a\'b", "a\\'b", 'a\', 'a\\']`],
    ['a tab before a flow collection', `${HEAD}s:\t[a,\tb]\n`],
    ['a block scalar header in the column of its key', `${HEAD}s:\n|\n  a\nt:\n- a:\n  >-\n    b\n`],
    ['an alias as a key', `${HEAD}s: &k a\nt:\n  *k: 1\nu:\n  *k:\n    b: 2\nv: {*k: 3}\n`],
    ['numeric keys', `${HEAD}s: {1e7: a, .inf: b, 12345678901234567: c, 0.123456789: d, 0.00001: e}`],
    ['Unicode line breaks at the end of a line', `${HEAD}s: 1\u2028\nt: [a]\u0085\nu: "a\u2028b"\n`],
    ['a byte order mark after a separator', `${HEAD}---\n\ufeff${HEAD}--- # c\n\ufeff# c\n${HEAD}`],
    ['blocks', `${HEAD}s: |\n  a\n\n  b\nt: >-\n  a\n  b\n---\n${HEAD}u: |+\n  a\n\n`],
    ['separators', `--- # a\n${HEAD}---#b\n---\n${HEAD}...\n`],
    ['a stream of JSON', `${JSON_HEAD}}\n${JSON_HEAD},"s":["\\/\\ud83d\\ude00","}{"]}`],
    ['a typed List', 'apiVersion: v1\nkind: SampleList\nitems:\n- metadata: {name: a, labels: {a: b}}\n'],
    ['UTF-16', Buffer.from(`\ufeff${HEAD}s: é\n`.replaceAll('\n', '\r\n'), 'utf16le')],
  ])('%s', async (_name, content) => {
    const file = join(createFixtureDirectory({ 'a.yaml': content }), 'a.yaml');
    const args = ['label', '--local', '--overwrite', '-f', file, 'a=b', '-o', 'json'];
    const { stdout, stderr } = await runProgram(getToolPath('kubectl'), args);
    expect(stderr).toBe('');
    expect(await readObjects([file])).toEqual(JSON.parse(`[${stdout.replaceAll('\n}\n{', '},{')}]`));
  });

  // The errors that only kubectl reports; docs/files.md lists their causes.
  const KUBECTL_ONLY_ERRORS = new RegExp(
    [
      'found a tab character|cannot start any token',
      'control characters|unknown escape character|invalid Unicode character escape',
      "invalid base64|expected tag URI|expected '>'|expected whitespace or line break",
      "expected ',' or '[}\\]]'",
    ].join('|'),
  );

  test('generated documents are accepted with the same value, or rejected by both', async () => {
    const seed = Number(process.env.FLEETGATE_FUZZ_SEED ?? 1);
    const fragments = await generateYamlValues(seed, Number(process.env.FLEETGATE_FUZZ_CASES ?? 2000));
    const manifests = fragments.map(createManifest);
    const expectedResults = await parseWithKubectl(manifests);
    const differences = expectedResults.flatMap((expected, index) => {
      const actual = parseWithFleetgate(manifests[index]);
      const isSame =
        'error' in expected
          ? 'error' in actual || KUBECTL_ONLY_ERRORS.test(expected.error)
          : isDeepStrictEqual(expected, actual);
      return isSame ? [] : [{ fragment: fragments[index], expected, actual }];
    });
    expect(differences).toEqual([]);
    expect(expectedResults.filter((result) => 'value' in result).length).toBeGreaterThan(fragments.length / 3);
  });
});

describeWithTools(['kubectl'], 'a patch removes a finding exactly when kustomize applies it', () => {
  const HOOK = '/spec/template/spec/lifecycleHooks/preDrain';
  const createJsonPatch = (op: string, path: string, value: unknown) => JSON.stringify([{ op, path, value }]);
  const patch = createJsonPatch('replace', `${HOOK}/1/name`, 'other');
  const createMergePatch = (hooks: object) =>
    toYaml({ ...createAwsMachineSet(), spec: { template: { spec: { lifecycleHooks: hooks } } } });
  const createReplacement = (overrides: object) => ({
    source: { kind: 'MachineSet', fieldPath: 'kind' },
    targets: [{ fieldPaths: [`${HOOK.slice(1).replaceAll('/', '.')}.1.name`], ...overrides }],
  });
  const targets = [
    ...['workers', 'mid-workers', 'top-mid-workers', 'mid-.*', 'work'].map((name) => ({ name })),
    ...['openshift-machine-api', 'mid', 'top'].map((namespace) => ({ namespace })),
    ...['mid=a', 'top=a', 'mid in (a, b),!top', 'mid!=a'].map((labelSelector) => ({ labelSelector })),
    ...[
      { kind: 'Machine' },
      { kind: 'Machine.*' },
      { group: 'machine' },
      { version: 'v1' },
      { annotationSelector: 'a' },
    ],
  ];
  const topLevelConfigs: object[] = [
    ...targets.map((target) => ({ patches: [{ target, patch }] })),
    { patchesJson6902: [{ target: { name: 'top-mid-workers' }, patch }] },
    { patches: [{ target: {}, patch: createJsonPatch('add', `${HOOK}/-`, { name: 'other' }) }] },
    { patches: [{ target: {}, patch: createJsonPatch('test', `${HOOK}/1/name`, 'drain') }] },
    { patches: [{ patch: createMergePatch({ preDrain: [{ name: 'other' }] }) }] },
    { patches: [{ patch: createMergePatch({ preTerminate: [] }) }] },
    { patches: [{ patch: createMergePatch({}) }] },
    { patches: [{ patch: toYaml({ ...createAwsMachineSet(), spec: {}, $patch: 'delete' }) }] },
    { replacements: [createReplacement({ select: { labelSelector: 'top=a' } })] },
    { replacements: [createReplacement({ select: { kind: 'MachineSet' }, reject: [{ name: 'workers' }] })] },
    { components: ['../component'] },
    {
      transformers: [
        toYaml({ apiVersion: 'builtin', kind: 'PatchTransformer', metadata: { name: 'a' }, target: {}, patch }),
      ],
    },
  ];

  test('for each way to select an object', async () => {
    const createRenamingConfig = (name: string) => ({
      namePrefix: `${name}-`,
      namespace: name,
      labels: [{ pairs: { [name]: 'a' } }],
    });
    const cases = topLevelConfigs.flatMap((config, index) => [
      [`${index}/base/set.yaml`, createInvalidMachineSet()],
      [`${index}/base/kustomization.yaml`, { resources: ['set.yaml'] }],
      [`${index}/mid/kustomization.yaml`, { resources: ['../base'], ...createRenamingConfig('mid') }],
      [`${index}/top/kustomization.yaml`, { resources: ['../mid'], ...createRenamingConfig('top'), ...config }],
      [
        `${index}/component/kustomization.yaml`,
        { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component', patches: [{ target: {}, patch }] },
      ],
    ]);
    const files = Object.fromEntries(cases);
    const [directory, { findings }] = [createFixtureDirectory(files), await runCheck(files)];
    const outcomes = new Set<boolean>();
    for (const [index, config] of topLevelConfigs.entries()) {
      const { stdout, stderr } = await runProgram(getToolPath('kubectl'), [
        'kustomize',
        join(directory, `${index}/top`),
      ]);
      expect(stderr).not.toMatch(/error/i);
      const hooks: any[] = (loadAll(stdout)[0] as any)?.spec.template.spec.lifecycleHooks.preDrain ?? [];
      const isStillInvalid = hooks.filter(({ name }) => name === 'drain').length > 1;
      const isReported = findings.some(({ file, rule }) => file.startsWith(`${index}/`) && rule === HOOK_NAMES_RULE);
      expect.soft(isReported, JSON.stringify(config)).toBe(isStillInvalid);
      outcomes.add(isStillInvalid);
    }
    expect(outcomes.size).toBe(2);
  });
});

describeE2e('check --kubeconfig', () => {
  let plane: ControlPlane;
  beforeAll(async () => {
    plane = await ControlPlane.start({ crds: ['ocm'], namespaces: ['shop'] });
    await plane.apply(createExampleSetBinding('prod'));
  });
  afterAll(() => plane?.stop());

  test('overlays the inputs on the cluster state', async () => {
    const files = {
      'a.yaml': createExamplePlacement({ clusterSets: ['prod', 'new', 'absent'] }),
      'b.yaml': createExampleSetBinding('new'),
    };
    const { findings, stderr } = await runCheck(files, ['.', '--kubeconfig', plane.kubeconfig]);
    const unbound = findings.filter(({ rule }) => rule === 'ocm/placement-bindings');
    expect(unbound.map(({ field }) => field)).toEqual(['spec.clusterSets[2]']);
    expect(stderr).toBe(`fleetgate: using context "test" at ${plane.url}\n`);
  });

  test('defaults the namespace of an object to that of the kubeconfig context', async () => {
    const kubeconfig = JSON.parse(readFileSync(plane.kubeconfig, 'utf8'));
    kubeconfig.contexts[0].context.namespace = 'shop';
    const placement = { ...createExamplePlacement({ clusterSets: ['prod', 'absent'] }), metadata: { name: 'a' } };
    const { findings } = await runCheck({ 'a.yaml': placement, kubeconfig: JSON.stringify(kubeconfig) }, [
      'a.yaml',
      '--kubeconfig',
      'kubeconfig',
    ]);
    expect(findings.filter(({ rule }) => rule === 'ocm/placement-bindings')).toMatchObject([
      { field: 'spec.clusterSets[1]' },
    ]);
  });
});
