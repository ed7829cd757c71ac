import { spawnSync } from 'node:child_process';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Path } from '../../src/core/path.ts';
import { createPolicyWithRawText } from '../../src/packs/policy/templates/examples.ts';
import { collectTemplateScalars, YamlText } from '../../src/packs/policy/templates/yaml-text.ts';
import { describeE2e, describeWithTools } from '../support/e2e.ts';
import { startGatedCluster, type GatedCluster } from '../support/gated-cluster.ts';
import { getToolPath } from '../support/tools.ts';
import { createFixtureDirectory } from '../unit/check/support.ts';

const RAW = `{{- $zone := fromClusterClaim "region" }}
- complianceType: musthave
  objectDefinition:
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: site
      namespace: shop
    data:
      zone: '{{ $zone }}'
`;

describeE2e("a Policy's templates", () => {
  let cluster: GatedCluster;
  beforeAll(async () => {
    // The harness waits for the webhook by writing a ManagedCluster.
    cluster = await startGatedCluster({ crds: ['ocm', 'governance'], namespaces: ['policies'] });
  });
  afterAll(() => cluster?.stop());

  async function expectEditorToReopen(program: 'kubectl' | 'oc') {
    const { plane } = cluster;
    await plane.apply(createPolicyWithRawText(RAW));
    const target = ['policy', 'web', '--namespace=policies'];
    const { status, buffers } = await plane.edit(
      target,
      [
        (buffer) => buffer.replaceAll('{{ $zone }}', '{{ $zome }}'),
        (buffer) => buffer.replaceAll('{{ $zome }}', '{{ upper $zone }}'),
      ],
      { program },
    );
    expect([status, buffers.length]).toEqual([0, 2]);
    expect(buffers[1]).toMatch(
      /^# .*object-templates-raw.*line 10 of the template does not parse: .*\$zome.*\[policy\/template-syntax\]$/m,
    );
    expect(await plane.kubectlOk(['get', ...target, '-o=yaml'])).toContain("zone: '{{ upper $zone }}'");
  }

  it('reopen kubectl edit with the violation', () => expectEditorToReopen('kubectl'));
  describeWithTools(['oc'], 'oc', () => it('reopen oc edit with the violation', () => expectEditorToReopen('oc')));

  it('do not hide an object of the raw text from its rules', async () => {
    const { status, stderr } = await cluster.plane.tryApply(
      createPolicyWithRawText(RAW.replace('name: site', 'name: My_Site')),
    );
    expect(status).toBe(1);
    expect(stderr).toMatch(/"My_Site".*\(line 7 of object-templates-raw\) \[fleetgate\/metadata\]/);
  });
});

// Helm's toYamlPretty uses the same library that the controllers serialize an object with.
describeWithTools(['helm'], 'the text that a controller parses', () => {
  it('has the quoting and the order of yaml.v3', () => {
    const action = `{{ f "a" 'b' }}`;
    const around = ['', 'a', ' ', '\n', ' \n', '\t', '\t\n', '\r\n', 'é\n', '🙂\n', '- ', '-', ': ', ':', ' #', '#'];
    const texts = around.flatMap((before) => around.map((after) => before + action + after));
    const keys = ['b', 'B', 'a10', 'a9', 'a', 'a-b', 'ab', 'a_b', 'a.b', 'a1b', 'a1-', 'a100', 'a19'];
    const keyed = Object.fromEntries(keys.map((key) => [key, `{{${key}}}`]));
    const chart = createFixtureDirectory({
      'Chart.yaml': { apiVersion: 'v2', name: 'a', version: '1.0.0' },
      'values.yaml': { all: [keyed, ...texts.map((text) => ({ text }))] },
      'templates/a.yaml': '{{ range .Values.all }}\n#={{ toYamlPretty . | b64enc }}{{ end }}\na: b',
    });
    const { stdout } = spawnSync(getToolPath('helm'), ['template', chart], { encoding: 'utf8' });
    const [printedKeys, ...printed] = stdout
      .match(/(?<=^#=).*/gm)!
      .map((line) => Buffer.from(line, 'base64').toString());
    const toQuotedText = (value: unknown) => new YamlText(collectTemplateScalars(value, Path.root)).toQuotedText().text;
    const extractActions = (text: string) => text.match(/\{\{.*\}\}/g);
    expect(extractActions(toQuotedText(keyed))).toEqual(extractActions(printedKeys!));
    expect(texts.map((text) => [text, extractActions(toQuotedText(text))])).toEqual(
      texts.map((text, index) => [text, extractActions(printed[index]!)]),
    );
  });
});
