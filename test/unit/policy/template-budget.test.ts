import { describe, expect, test } from 'vitest';
import { StaticState } from '../../../src/cluster/static-state.ts';
import { loadSetup } from '../../../src/config/setup.ts';
import { Budget, COMMAND_LIMITS } from '../../../src/core/budget.ts';
import { getGroupVersionKind } from '../../../src/core/object.ts';
import { Engine } from '../../../src/engine/engine.ts';
import { listRawVariants } from '../../../src/render/policy-templates/raw-variants.ts';
import { createExampleConfigurationPolicy, createExamplePolicy } from '../../../src/packs/policy/examples.ts';
import { createPolicyWithRawText, createPolicyWithValue } from '../../../src/packs/policy/templates/examples.ts';
import { createAnnotatedPolicy, createList, RAW_CONFIG_MAP, repeatToLength } from '../../support/expensive-objects.ts';
import { runCheck } from '../check/support.ts';

const engine = new Engine((await loadSetup(undefined)).packs);
const INVALID_ITEM = RAW_CONFIG_MAP.replace('web', 'Not_Valid');
const NESTED_SEQUENCES = `    x: [${repeatToLength('[[]],', 1e6)}]\n`;

async function validatePolicy(object: any, oldObject?: any, source: 'admission' | 'file' = 'admission') {
  const operation = oldObject ? 'UPDATE' : 'CREATE';
  const review = {
    source,
    operation,
    ...getGroupVersionKind(object),
    namespace: 'policies',
    object,
    oldObject,
  } as const;
  const { findings, skipped } = await engine.validate(review, new StaticState([]));
  return {
    denied: findings.filter(({ severity }) => severity === 'deny').map(({ rule }) => rule),
    skipped: skipped.filter(({ cause }) => cause === 'budget' || cause === 'crash').map(({ rule }) => rule),
  };
}

/** Returns a chain of alternatives whose last branch is `lastBranch`. */
function createBranches(count: number, lastBranch: string, [left, right] = ['{{hub', 'hub}}']) {
  const branches = createList(count - 1, (index) => `${left} else if eq .Name "c${index}" ${right}\n${RAW_CONFIG_MAP}`);
  return `${left} if .First ${right}${branches.join('')}${left} else ${right}\n${lastBranch}${left} end ${right}\n`;
}

describe.each([
  {
    name: 'a hub branch of raw text',
    rule: 'policy/template-syntax',
    create: (count) => createPolicyWithRawText(createBranches(count, '{{ $undefined }}')),
  },
  {
    name: 'a hub branch of a value',
    rule: 'policy/template-syntax',
    create: (count) => createPolicyWithValue(createBranches(count, '{{ $undefined }}')),
  },
  {
    name: 'a managed branch of raw text',
    rule: 'fleetgate/metadata',
    create: (count) => createPolicyWithRawText(createBranches(count, INVALID_ITEM, ['{{', '}}'])),
  },
])('a violation in $name', ({ rule, create }) => {
  test('is found in the 40th variant', async () => {
    expect(await validatePolicy(create(40))).toEqual({ denied: [rule], skipped: [] });
  });

  test("past the webhook's limit is reported as skipped there, and found in a file", async () => {
    const { denied, skipped } = await validatePolicy(create(120));
    expect(denied).toEqual([]);
    expect(skipped).toContain(rule === 'fleetgate/metadata' ? 'fleetgate/limits' : rule);
    expect(await validatePolicy(create(120), undefined, 'file')).toEqual({ denied: [rule], skipped: [] });
  });
});

test('an unreachable branch is not reported as skipped', async () => {
  const text = `{{ if .a }}{{ if not .a }}\n${RAW_CONFIG_MAP}{{ end }}{{ end }}`;
  expect(await validatePolicy(createPolicyWithRawText(text))).toEqual({ denied: [], skipped: [] });
});

test('listRawVariants honors each limit for the same object', () => {
  const policy = createExampleConfigurationPolicy({ 'object-templates-raw': createBranches(5, RAW_CONFIG_MAP) });
  const budget = new Budget(COMMAND_LIMITS);
  const countParsed = (limit: number) =>
    listRawVariants(policy, { limit }, budget).filter(({ document }) => document).length;
  expect([countParsed(2), countParsed(9)]).toEqual([2, 5]);
});

test('raw text past the budget does not hide a violation in another template', async () => {
  const templates = [RAW_CONFIG_MAP + NESTED_SEQUENCES, INVALID_ITEM].map((text, index) =>
    createExampleConfigurationPolicy({ 'object-templates-raw': text }, `template-${index}`),
  );
  expect(await validatePolicy(createExamplePolicy(templates))).toEqual({
    denied: ['fleetgate/metadata'],
    skipped: ['policy/raw-yaml', 'fleetgate/limits'],
  });
});

test('a template past the budget does not hide a violation in another template', async () => {
  const templates = [RAW_CONFIG_MAP + repeatToLength('{{1}}', 5e5), INVALID_ITEM].map((text, index) =>
    createExampleConfigurationPolicy({ 'object-templates-raw': text }, `template-${index}`),
  );
  const { denied, skipped } = await validatePolicy(createExamplePolicy(templates));
  expect(denied).toEqual(['fleetgate/metadata']);
  expect(skipped).toContain('policy/template-syntax');
});

test('violations are not denied when the stored raw text is past the budget', async () => {
  const text = INVALID_ITEM + INVALID_ITEM.replace('Not_Valid', 'Also_Invalid');
  expect(
    (await validatePolicy(createPolicyWithRawText(text), createPolicyWithRawText(text + NESTED_SEQUENCES))).denied,
  ).toEqual([]);
  expect(
    (await validatePolicy(createPolicyWithRawText(text), createPolicyWithRawText(RAW_CONFIG_MAP))).denied,
  ).toHaveLength(2);
});

test('raw text with many lines that need a repair is validated', async () => {
  const text = `${INVALID_ITEM}    x: [${'\na,'.repeat(15)}\n]\n`;
  expect(await validatePolicy(createPolicyWithRawText(text))).toEqual({ denied: ['fleetgate/metadata'], skipped: [] });
});

test('comparing each template by all annotations of its Policy is charged to the budget', async () => {
  const { skipped } = await validatePolicy(createAnnotatedPolicy(100), createAnnotatedPolicy(99));
  expect(skipped).toContain('fleet/pruned-objects');
  expect((await validatePolicy(createAnnotatedPolicy(2), createAnnotatedPolicy(1))).skipped).toEqual([]);
});

test('check counts a template past a limit as skipped, and --fail-on-skipped fails', async () => {
  const policy = createPolicyWithValue(`{{ ${'('.repeat(300)}1${')'.repeat(300)} }}`);
  const { status, skipped } = await runCheck({ 'policy.yaml': policy }, ['.', '--fail-on-skipped']);
  expect(status).toBe(2);
  expect(skipped).toContainEqual(
    expect.objectContaining({ rule: 'policy/template-syntax', reason: expect.stringContaining('budget') }),
  );
});
