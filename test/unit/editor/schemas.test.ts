import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { getApiVersion } from '../../../src/core/kind.ts';
import { KINDS } from '../../../src/kinds/index.ts';
import { createAwsMachineSet, toYaml } from '../check/support.ts';
import { loadObjectPacks } from '../../support/object-packs.ts';

const { getLanguageService, TextDocument } = createRequire(import.meta.url)('yaml-language-server');
const packs = await loadObjectPacks();
execFileSync(process.execPath, ['scripts/editor-schema.ts']);

/** The language server is configured with the setting from docs/editor.md. */
const [, setting] = /^"yaml\.schemas": (.*)$/m.exec(readFileSync('docs/editor.md', 'utf8'))!;
const server = getLanguageService({
  schemaRequestService: async (uri: string) => readFileSync(fileURLToPath(uri), 'utf8'),
  workspaceContext: { resolveRelativePath: (path: string, base: string) => new URL(path, base).href },
});
server.configure({
  validate: true,
  completion: true,
  hover: true,
  customTags: [],
  schemas: Object.entries(JSON.parse(setting!)).map(([path, glob]) => ({
    uri: pathToFileURL(path.replace('FLEETGATE', '.')).href,
    fileMatch: [glob].flat(),
  })),
});

let version = 0;
const createDocument = (text: string, name: string) =>
  TextDocument.create(`file:///repo/${name}`, 'yaml', ++version, text);

/** Returns the source text in the range of each diagnostic. */
async function getDiagnosticTexts(content: unknown, name = 'a.yaml'): Promise<string[]> {
  const document = createDocument(typeof content === 'string' ? content : toYaml(content), name);
  return (await server.doValidation(document, false)).map(({ range }: any) => document.getText(range));
}

/** Returns the completion labels at the end of `text`. */
async function getCompletions(text: string, name = 'a.yaml'): Promise<string[]> {
  const document = createDocument(text, name);
  const { items } = await server.doComplete(document, document.positionAt(text.length), false);
  return items.map(({ label }: any) => label);
}

function createSetWithProvider(fields: object) {
  const set = createAwsMachineSet();
  Object.assign(set.spec.template.spec.providerSpec.value, fields);
  return set;
}

const POLICY = 'policy.open-cluster-management.io/v1';
const wrapInPolicy = (objectDefinition: object, complianceType = 'musthave', overrides = {}) => ({
  apiVersion: POLICY,
  kind: 'Policy',
  spec: {
    'policy-templates': [
      {
        objectDefinition: {
          apiVersion: POLICY,
          kind: 'ConfigurationPolicy',
          spec: { 'object-templates': [{ complianceType, objectDefinition }], ...overrides },
        },
      },
    ],
  },
});
const wrapInWork = (manifest: object, type = 'Update') => ({
  apiVersion: 'work.open-cluster-management.io/v1',
  kind: 'ManifestWork',
  spec: { workload: { manifests: [manifest] }, manifestConfigs: [{ updateStrategy: { type } }] },
});
const createSetWithSpec = (spec: object) => ({ ...createAwsMachineSet(), spec });
const setWithTypo = createSetWithProvider({ instanceTyp: 'a' });

describe('the schema for manifests', () => {
  test.each(packs.flatMap(({ rules }) => rules))(
    "reports no diagnostic for $id's passing example",
    async ({ examples }) => {
      const { object, oldObject } = examples!.passing;
      expect(await getDiagnosticTexts(object ?? oldObject)).toEqual([]);
    },
  );

  test.each(KINDS.filter((kind) => 'schema' in kind))('validates $kind of $group', async (kind) => {
    const object = { apiVersion: getApiVersion(kind), kind: kind.kind.replace('*', 'Job'), spec: 17 };
    expect(await getDiagnosticTexts(object)).toHaveLength(1);
  });

  test.each([
    ['a wrong type', createSetWithSpec({ replicas: 'two' }), 'two'],
    ['a value out of range', createSetWithSpec({ replicas: -1 }), '-1'],
    ['an unknown value', createSetWithSpec({ deletePolicy: 'Eldest' }), 'Eldest'],
    ['a typo in a machine spec', createSetWithSpec({ template: { spec: { taint: [] } } }), 'taint'],
    ['a key in another case outside a providerSpec', createSetWithSpec({ Replicas: 1 }), 'Replicas'],
    ['a typo in a providerSpec', setWithTypo, 'instanceTyp'],
    ["another platform's field", createSetWithProvider({ vmSize: 'a' }), 'vmSize'],
    ['a typo in a Policy', wrapInPolicy(setWithTypo), 'instanceTyp'],
    ['a typo in a ManifestWork', wrapInWork(setWithTypo), 'instanceTyp'],
    ['a typo in a List', { apiVersion: 'v1', kind: 'List', items: [setWithTypo] }, 'instanceTyp'],
    ['a typo in a second document', toYaml({ apiVersion: 'v1', kind: 'ConfigMap' }, setWithTypo), 'instanceTyp'],
  ])('reports %s', async (_name, content, text) => {
    expect(await getDiagnosticTexts(content)).toEqual([text]);
  });

  test.each([
    ['another kind', { apiVersion: 'apps/v1', kind: 'Deployment', spec: { replicas: 'two' } }],
    ['a kind of the same name in another group', { ...setWithTypo, apiVersion: 'cluster.x-k8s.io/v1beta1' }],
    ['another platform', createSetWithProvider({ kind: 'OvirtMachineProviderSpec', cpu: {} })],
    ['documents that are not objects', '- op: add\n---\ntext\n---\n'],
    ['nulls', createSetWithSpec({ replicas: null, deletePolicy: null, template: { spec: null } })],
    ['a key in another case', createSetWithProvider({ instanceType: undefined, InstanceType: 'm6i.xlarge' })],
    ['a number for a string in a providerSpec', createSetWithProvider({ tags: [{ name: 'year', value: 2027 }] })],
    ["kubectl's booleans", toYaml(createSetWithProvider({ publicIp: true })).replace('true', 'yes')],
    ['a patch', createSetWithSpec({ template: { $patch: 'replace', spec: { providerSpec: { value: {} } } } })],
    [
      'templates',
      wrapInPolicy(createSetWithSpec({ replicas: '{{ 1 | toInt }}', selector: '{{hub .A | toLiteral hub}}' })),
    ],
    ['a placeholder', createSetWithSpec({ replicas: '${REPLICAS}', deletePolicy: '<policy>' })],
    ["a template's InformOnly", wrapInPolicy(createAwsMachineSet(), 'musthave', { remediationAction: 'InformOnly' })],
    ['an object that must not exist', wrapInPolicy(setWithTypo, 'MustNotHave')],
    ['a manifest that is only read', wrapInWork(setWithTypo, 'ReadOnly')],
  ])('accepts %s', async (_name, content) => {
    expect(await getDiagnosticTexts(JSON.parse(JSON.stringify(content)))).toEqual([]);
  });

  test('completes fields and values', async () => {
    const head = 'apiVersion: machine.openshift.io/v1beta1\nkind: Machine\nspec:\n';
    const provider = `${head}  providerSpec:\n    value:\n      kind: `;
    expect(await getCompletions(`${head}  `)).toContain('lifecycleHooks');
    expect(await getCompletions(`${head}  authoritativeAPI: `)).toContain('ClusterAPI');
    expect(await getCompletions(provider)).toContain('GCPMachineProviderSpec');
    const fields = await getCompletions(`${provider}AzureMachineProviderSpec\n      `);
    expect(fields).toContain('vmSize');
    expect(fields).not.toContain('instanceType');
  });

  test('describes a field', async () => {
    const text = toYaml(createAwsMachineSet());
    const document = createDocument(text, 'a.yaml');
    const { contents } = await server.doHover(document, document.positionAt(text.indexOf('replicas')));
    expect(contents.value).toContain('The desired number');
  });
});

describe("the config's schema", () => {
  const ids = packs.flatMap(({ rules }) => rules.map(({ id }) => id));

  test.each(['rules:\n  ', 'exemptions:\n  - rules:\n      - '])('completes every rule id after %j', async (text) => {
    expect(await getCompletions(text, 'fleetgate.yaml')).toEqual(expect.arrayContaining([...ids, 'ocm/*']));
  });

  test('accepts wildcards and custom rule ids', async () => {
    const text = "rules: {acme/own: off, 'ocm/set-*': warn}\nexemptions: [{rules: [acme/own, '*']}]\n";
    expect(await getDiagnosticTexts(text, 'fleetgate.yaml')).toEqual([]);
    expect(
      await getDiagnosticTexts(readFileSync('examples/own-rules/fleetgate.yaml', 'utf8'), 'fleetgate.yaml'),
    ).toEqual([]);
  });

  test('reports an unknown mode and key', async () => {
    expect(await getDiagnosticTexts('rules: {acme/own: loud}\nrule: {}\n', 'fleetgate.yaml')).toEqual(['loud', 'rule']);
  });
});
