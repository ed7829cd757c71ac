import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BUILT_IN_PACKS, loadSetup } from '../../../src/config/setup.ts';
import { testRule } from '../../../src/testing.ts';
import { createTempDirectory } from '../../support/processes.ts';

const directory = createTempDirectory();

let fileCount = 0;
function writeTempFile(content: string | Buffer, extension = 'yaml') {
  const file = join(directory, `${fileCount++}.${extension}`);
  writeFileSync(file, content);
  return file;
}
const loadConfigText = (content: string | Buffer) => loadSetup(writeTempFile(content));
const formatCustomRule = (rest: string) => `customRules: [{ id: acme/one, message: fix it, ${rest} }]`;
const CONFIG_MAPS = 'kinds: [{ apiVersion: v1, kind: ConfigMap, plural: configmaps }]';

test.each(['', '# nothing yet\n', '---\n', 'rules:\nexemptions:\n'])('%j keeps the defaults', async (text) => {
  const { packs } = await loadConfigText(text);
  expect(packs.map(({ name, failurePolicy }) => `${name} ${failurePolicy}`)).toEqual(
    BUILT_IN_PACKS.map(({ name }) => `${name} Ignore`),
  );
});

test('disables packs and sets their failure policies', async () => {
  const { packs } = await loadConfigText(
    'packs: { kubefed: { enabled: false }, machine-api: { failurePolicy: Fail } }',
  );
  expect(packs.map(({ name }) => name)).not.toContain('kubefed');
  expect(packs.filter(({ failurePolicy }) => failurePolicy === 'Fail')).toMatchObject([{ name: 'machine-api' }]);
});

test('accepts an exemption for any kind, since check validates any that has a schema', async () => {
  const { enforcement } = await loadConfigText(
    'exemptions: [{ kinds: [ConfigMap, Federated*, MachineSet, "*"], names: [gpu-*] }]',
  );
  expect(enforcement.exemptions).toHaveLength(1);
});

const OFF = 'rules:\r\n  machine-api/unique-hook-names: off\r\n';
test.each([
  ['CRLF', OFF],
  ['a byte order mark', `\ufeff${OFF}`],
  ['UTF-16', Buffer.from(`\ufeff${OFF}`, 'utf16le')],
])('reads a bare `off` as the mode, with %s', async (_name, content) => {
  expect((await loadConfigText(content)).enforcement.modes).toEqual({ 'machine-api/unique-hook-names': 'off' });
});

test.each([
  ['exemption: []', /exemption: unknown .*did you mean "exemptions"/],
  ['packs: { ocm: { enable: true } }', /packs\.ocm\.enable: .*did you mean "enabled"/],
  ['packs: { machine-apii: {} }', /unknown pack .*did you mean "machine-api"/],
  ['packs: { machine-api: { namespace: x } }', /namespace: unknown/],
  ['rules: { machine-api/unique-hook-name: warn }', /unknown rule .*did you mean "machine-api\/unique-hook-names"/],
  ['rules: { machine-api/unique-hook-names: wran }', /did you mean "warn"/],
  ['exemptions: [{ rules: [nothing/*] }]', /exemptions\[0\]\.rules: unknown rule/],
  ['exemptions: [{}]', /give users, groups, namespaces, kinds, names or rules/],
  ['exemptions:\n  - users:\n    rules: [machine-api/*]', /exemptions\[0\]\.users: give at least 1 item/],
  ['exemptions: [{ kinds: [machinesets] }]', /kinds: "machinesets" is not a kind.*"MachineSet"/],
  ['exemptions: [{ kinds: [Placements] }]', /is not a kind.*"Placement"/],
  ['exemptions: [{ names: [shop/prod] }]', /names: .* give its namespace under namespaces/],
  ['exemptions: [{ names: ["*-gpu"] }]', /is only allowed at the end/],
  ['rules: {\n', /line 2/],
  ['rules: {}\n---\nrules: {}', /one YAML document/],
  ['- a list', /it must be an object/],
  ['modules: [./absent.mjs]', /cannot load module \.\/absent\.mjs/],
  [formatCustomRule('schema: {}'), /either a subject or kinds/],
  [formatCustomRule('subject: machine-spek, schema: {}'), /did you mean "machine-spec"/],
  [formatCustomRule('subject: machine-spec, schema: { type: text }'), /not a usable JSON Schema/],
  [formatCustomRule('subject: machine-spec, schema: { propertes: {} }'), /propertes/],
  [formatCustomRule('subject: machine-spec, schema: {}').replace('acme/one', 'one'), /must have the form pack\/rule/],
  [formatCustomRule('subject: machine-spec, schema: {}').replace('acme', 'ocm'), /already a pack named "ocm"/],
])('%j fails to load', async (text, message) => {
  await expect(loadConfigText(text)).rejects.toThrow(message);
});

test.each([
  ['export const pack = 1', /default export must be definePack/],
  ['export default { name: "a", rules: [{ id: "a/b", summary: "c", check() {} }] }', /a\/b needs a subject/],
])('the module %j is rejected', async (source, message) => {
  await expect(loadConfigText(`modules: [${writeTempFile(source, 'mjs')}]`)).rejects.toThrow(message);
});

test('loads a TypeScript module, and names an unsupported extension', async () => {
  const source = 'const name: string = "typed"; export default { name, rules: [] };';
  const { packs } = await loadConfigText(`modules: [${writeTempFile(source, 'mts')}]`);
  expect(packs.map(({ name }) => name)).toContain('typed');
  await expect(loadConfigText(`modules: [${writeTempFile(source, 'tsx')}]`)).rejects.toThrow(
    /cannot load module .*: Unknown file extension ".tsx"/,
  );
});

describe('a schema rule', () => {
  const createConfigMap = (createDataSchema: object) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'a' },
    data: createDataSchema,
  });
  const getFindings = async (schema: object, scenario: object) => {
    const { packs } = await loadConfigText(formatCustomRule(`${CONFIG_MAPS}, schema: ${JSON.stringify(schema)}`));
    return (await testRule(packs.at(-1)!, scenario)).findings.map(
      ({ severity, field, message }) => `${severity} ${field}: ${message}`,
    );
  };
  const createDataSchema = (schema: object) => ({
    $schema: 'http://json-schema.org/draft-07/schema#',
    properties: { data: schema },
  });

  test("reports at the field's path, with the rule's message", async () => {
    const schema = createDataSchema({ required: ['owner'], properties: { tier: { enum: ['gold'] } } });
    expect(await getFindings(schema, { object: createConfigMap({ tier: 'gol' }) })).toEqual([
      'deny data.owner: Required value: fix it',
      'deny data.tier: Unsupported value: "gol": fix it (did you mean "gold"?)',
    ]);
  });

  test('reports a failed anyOf once', async () => {
    const schema = createDataSchema({ anyOf: [{ required: ['a'] }, { required: ['b'] }] });
    expect(await getFindings(schema, { object: createConfigMap({}) })).toEqual([
      'deny data: Invalid value: an object: fix it',
    ]);
  });

  test('only warns about an existing violation', async () => {
    const scenario = { object: createConfigMap({ a: '2' }), oldObject: createConfigMap({ a: '1' }) };
    expect(await getFindings(createDataSchema({ required: ['owner'] }), scenario)).toEqual([
      expect.stringMatching(/^warn data\.owner/),
    ]);
  });

  test.each(['Secret', 'FederatedSecret'])('never shows the values of a %s', async (kind) => {
    const schema = JSON.stringify(createDataSchema({ additionalProperties: { minLength: 40 } }));
    const { packs } = await loadConfigText(
      formatCustomRule(`${CONFIG_MAPS.replace('ConfigMap', kind)}, schema: ${schema}`),
    );
    const result = await testRule(packs.at(-1)!, {
      object: { ...createConfigMap({ password: 'aHVudGVyMg==' }), kind },
    });
    expect(result.findings).toMatchObject([{ field: 'data.password', message: 'Invalid value: fix it' }]);
  });
});

test('keeps the limits rule when its pack is disabled', async () => {
  const { packs } = await loadConfigText('packs: { fleetgate: { enabled: false } }');
  expect(packs.find(({ name }) => name === 'fleetgate')?.rules.map(({ id }) => id)).toEqual(['fleetgate/limits']);
});
