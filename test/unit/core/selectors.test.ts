import { expect, test } from 'vitest';
import { Path } from '../../../src/core/path.ts';
import {
  isValidRequirement,
  selectorFindings,
  unmetRequirement,
  iterateUnmetRequirements,
} from '../../../src/core/selector.ts';

const validateRequirement = (requirement: object) => selectorFindings({ matchExpressions: [requirement] }, Path.root);

test.each([
  [{ key: 'tier', operator: 'In', values: ['web'] }, true],
  [{ key: 'tier', operator: 'In', values: ['db'] }, false],
  [{ key: 'zone', operator: 'In', values: [''] }, false],
  [{ key: 'tier', operator: 'NotIn', values: ['web'] }, false],
  [{ key: 'tier', operator: 'NotIn', values: ['db'] }, true],
  [{ key: 'zone', operator: 'NotIn', values: [''] }, true],
  [{ key: 'tier', operator: 'Exists' }, true],
  [{ key: 'constructor', operator: 'Exists' }, false],
  [{ key: 'tier', operator: 'DoesNotExist' }, false],
  [{ key: 'zone', operator: 'DoesNotExist' }, true],
])('%j is valid, and matches tier=web: %s', (requirement, isMatch) => {
  expect(unmetRequirement({ matchExpressions: [requirement] }, { tier: 'web' })).toBe(
    isMatch ? undefined : requirement,
  );
  expect(isValidRequirement(requirement)).toBe(true);
  expect(validateRequirement(requirement)).toEqual([]);
});

test('returns every unmet matchLabels entry', () => {
  const matchLabels = { tier: 'web', zone: 'east', team: '' };
  expect([...iterateUnmetRequirements({ matchLabels }, { tier: 'web', zone: 'west' })]).toEqual([
    { key: 'zone', operator: 'In', values: ['east'] },
    { key: 'team', operator: 'In', values: [''] },
  ]);
});

test.each([
  [{ operator: 'Exists' }, 'key', 'Required value: name the label'],
  [{ key: 'a b', operator: 'Exists' }, 'key', 'not a label key'],
  [{ key: 'a' }, 'operator', 'Unsupported value: ""'],
  [{ key: 'a', operator: 'in', values: ['x'] }, 'operator', 'did you mean "In"?'],
  [{ key: 'a', operator: 'In', values: ['x', 'y z'] }, 'values[1]', 'not a label value'],
  [{ key: 'a', operator: 'In' }, 'values', 'Required value: give In at least one value'],
  [{ key: 'a', operator: 'Exists', values: ['x'] }, 'values', 'Forbidden: Exists takes no values'],
])('%j has a violation in its %s', (requirement, field, expectedMessage) => {
  const findings = validateRequirement(requirement);
  expect(findings.map(({ at }) => String(at))).toEqual([`matchExpressions[0].${field}`]);
  expect(findings[0].message).toContain(expectedMessage);
  expect(findings[0].dependsOn?.join()).toBe(field === 'values' ? 'matchExpressions[0].operator' : undefined);
  expect(isValidRequirement(requirement)).toBe(false);
});

test('validates matchLabels, and accepts an undefined selector', () => {
  const findings = selectorFindings({ matchLabels: { 'a/b': 'not valid' } }, Path.of('selector'));
  expect(findings.map(({ at }) => String(at))).toEqual(['selector.matchLabels[a/b]']);
  expect(selectorFindings(undefined, Path.root)).toEqual([]);
});
