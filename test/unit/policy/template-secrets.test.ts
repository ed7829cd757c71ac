import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { EXAMPLE_OBJECT, wrapInPolicy } from '../../../src/packs/policy/examples.ts';
import { createPolicyWithRawText, createPolicyWithValue } from '../../../src/packs/policy/templates/examples.ts';
import { runCli } from '../../support/cli.ts';
import { createFixtureDirectory } from '../check/support.ts';
import { runPacks } from './support.ts';

const CANARY = 'Zq7sesame';
const SECRET = { ...EXAMPLE_OBJECT, kind: 'Secret' };
const createRawSecret = (value: string, kind = 'Secret') =>
  `- complianceType: musthave\n  objectDefinition:\n    apiVersion: v1\n    kind: ${kind}\n    metadata: {name: db, namespace: shop}\n    data:\n      pin: ${value}\n`;

const FRAGMENTS = [
  '{{',
  '{{',
  '}}',
  '{{hub ',
  ' hub}}',
  ' ',
  ': ',
  ...`$ . 1 - | ( ) " ' \` ! !! !< & * % @ [ { # \\ >`.split(' '),
];
const fragments = fc.array(fc.constantFrom(...FRAGMENTS), { maxLength: 3 }).map((parts) => parts.join(''));
const secretValue = fc.tuple(fragments, fragments).map((parts) => parts.join(CANARY));

test.each([
  { name: 'a plain scalar of raw text', create: (value) => createPolicyWithRawText(createRawSecret(value)) },
  { name: 'a quoted scalar of raw text', create: (value) => createPolicyWithRawText(createRawSecret(`"${value}"`)) },
  {
    name: 'raw text whose kind is a template',
    create: (value) => createPolicyWithRawText(createRawSecret(value, '{{ .Kind }}')),
  },
  { name: 'object-templates', create: (value) => wrapInPolicy({ ...SECRET, data: { pin: value } }) },
  { name: "a ConfigMap's password", create: (value) => wrapInPolicy({ ...EXAMPLE_OBJECT, data: { password: value } }) },
])('no finding quotes a secret from $name', async ({ create }) => {
  let reportedCount = 0;
  await fc.assert(
    fc.asyncProperty(secretValue, async (value) => {
      const { summaries, messages } = await runPacks({ object: create(value) });
      reportedCount += Number(summaries.length > 0);
      expect(summaries + messages).not.toContain(CANARY);
    }),
    {
      seed: 1,
      numRuns: Number(process.env.FLEETGATE_FUZZ_CASES ?? 100),
      examples: [[`ab{{${CANARY}'`], [`a{{${CANARY}}}`], [`a{{$${CANARY}}}`]],
    },
  );
  expect(reportedCount).toBeGreaterThan(10);
});

test('a finding quotes a template that contains no secret', async () => {
  expect((await runPacks({ object: createPolicyWithValue('{{ $zome }}') })).messages).toContain('"$zome"');
  expect((await runPacks({ object: createPolicyWithValue('{{ fromSecret "a" "b" $zome }}') })).messages).toContain(
    '"$zome"',
  );
});

test.each(['text', 'sarif'])('the %s report shows no secret in a message or an excerpt', async (format) => {
  const jsonItems = [{ complianceType: 'musthave', objectDefinition: { ...SECRET, data: { pin: `a{{${CANARY}}}` } } }];
  const cwd = createFixtureDirectory({
    'raw.yaml': createPolicyWithRawText(createRawSecret(`'ab{{${CANARY}'`)),
    'escaped.json': JSON.stringify(createPolicyWithRawText(JSON.stringify(jsonItems)), null, 1),
    'chart/Chart.yaml': { apiVersion: 'v2', name: 'a', version: '1.0.0' },
    'chart/templates/policy.yaml': createPolicyWithRawText(createRawSecret(`'ab{{${CANARY}'`)),
  });
  const { stdout, stderr } = await runCli(['check', '.', '-o', format], { cwd });
  for (const file of ['raw.yaml', 'escaped.json', 'chart/templates/policy.yaml'])
    expect(stdout + stderr).toContain(file);
  expect(stdout + stderr).not.toContain(CANARY);
});
