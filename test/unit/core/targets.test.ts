import { expect, test } from 'vitest';
import type { Rule } from '../../../src/core/rule.ts';
import { listRuleCommands, shouldRunRule, listRuleTargets, type Phase } from '../../../src/core/targets.ts';

const [check, mutate] = [() => [], () => []];
const WIDGET = { group: 'a', versions: ['v1'], kind: 'Widget', plural: 'widgets' } as const;
const subject = { name: 'widget', kinds: [WIDGET], locate: () => undefined };
const createRule = (overrides: object): Rule => ({ id: 'test/rule', summary: '', subject, ...overrides });

const formatSourcesAndOperations = (rule: Rule, phase: Phase) =>
  (['admission', 'file', 'audit', 'embedded'] as const)
    .flatMap((source) => {
      const operations = (['CREATE', 'UPDATE', 'DELETE'] as const).filter((operation) =>
        shouldRunRule(rule, source, phase, operation),
      );
      return operations.length > 0 ? `${source} ${operations.join('+')}` : [];
    })
    .join(', ');

const WRITES = 'admission CREATE+UPDATE, file CREATE+UPDATE';
const ALL_SOURCES = `${WRITES}, audit UPDATE, embedded CREATE`;

test.each([
  ['checks', { check }, ALL_SOURCES, '', 'serve check audit'],
  ['mutates', { mutate }, '', WRITES, 'serve check'],
  ['warns early', { check, warnsInMutatingPhase: true }, ALL_SOURCES, 'admission CREATE', 'serve check audit'],
  ['is for files only', { check, filesOnly: true }, 'file CREATE+UPDATE, embedded CREATE', '', 'check'],
  ['is for audits only', { check, auditOnly: true }, 'audit UPDATE', '', 'audit'],
  ['checks permissions', { check, asksPermission: true }, `${WRITES}, audit UPDATE`, '', 'serve'],
  [
    'is about creates',
    { check, operations: ['CREATE'] },
    'admission CREATE, file CREATE, embedded CREATE',
    '',
    'serve check',
  ],
  [
    'is about updates',
    { check, operations: ['UPDATE'] },
    'admission UPDATE, file UPDATE, audit UPDATE',
    '',
    'serve check audit',
  ],
  ['is about deletions', { check, mutate, operations: ['DELETE'] }, 'admission DELETE, file DELETE', '', 'serve'],
])(
  'selects the sources, operations and commands of a rule that %s',
  (_name, overrides, expectedValidating, expectedMutating, commands) => {
    expect(formatSourcesAndOperations(createRule(overrides), 'validate')).toBe(expectedValidating);
    expect(formatSourcesAndOperations(createRule(overrides), 'mutate')).toBe(expectedMutating);
    expect(listRuleCommands(createRule(overrides)).join(' ')).toBe(commands);
  },
);

test('there is a target for each kind and operation that a rule runs on', () => {
  const checks = createRule({ check });
  const pack = { name: 'test', rules: [checks, createRule({ mutate })], groupAliases: { a: ['b'] } };
  expect(listRuleTargets([pack], 'audit', 'validate')).toEqual([
    { pack, rule: checks, kind: WIDGET, operation: 'UPDATE' },
    { pack, rule: checks, kind: { ...WIDGET, group: 'b' }, operation: 'UPDATE' },
  ]);
});
