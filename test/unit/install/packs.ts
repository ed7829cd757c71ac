import type { Kind } from '../../../src/core/kind.ts';
import type { Pack } from '../../../src/core/pack.ts';
import type { Rule } from '../../../src/core/rule.ts';

export const createTestKind = (name: string, group = 'acme.dev'): Kind => ({
  group,
  versions: ['v1'],
  kind: name,
  plural: name.endsWith('*') ? '*' : `${name.toLowerCase()}s`,
});

export const createTestRule = (subjectKind: Kind, overrides: Partial<Rule> = { check: () => [] }): Rule => ({
  id: 'acme/rule',
  summary: '',
  subject: { name: 'object', kinds: [subjectKind], locate: () => undefined },
  ...overrides,
});

export const createTestPack = (rules: Rule[], overrides: Partial<Pack> = {}): Pack => ({
  name: 'acme',
  rules,
  ...overrides,
});
