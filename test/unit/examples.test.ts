import { describe, expect, test } from 'vitest';
import { testRule } from '../../src/testing.ts';
import { loadObjectPacks } from '../support/object-packs.ts';

const packs = await loadObjectPacks();

describe.each(packs.flatMap((pack) => pack.rules.map((rule) => ({ id: rule.id, rule, pack }))))(
  '$id',
  ({ rule, pack }) => {
    const { failing, passing } = rule.examples!;

    test('has a summary and a rationale', () => {
      expect(rule.summary).toMatch(/^\S.*\.$/);
      expect(rule.why).toMatch(/^\S.*\.$/);
    });

    test('reports or mutates its failing example', async () => {
      const { allowed, findings, skipped, object } = await testRule(rule, failing);
      expect(skipped).toEqual([]);
      if (rule.mutate && findings.length === 0) expect(object).not.toEqual(failing.object);
      else expect(findings).not.toEqual([]);
      if (!rule.mutate) expect(allowed).toBe(rule.severity === 'warn');
    });

    test('neither reports nor mutates its passing example', async () => {
      const { findings, skipped, object } = await testRule(rule, passing);
      expect({ findings, skipped }).toEqual({ findings: [], skipped: [] });
      expect(object).toEqual(passing.object ?? passing.oldObject);
    });

    test('has a passing example that the rest of its pack admits', async () => {
      const { findings } = await testRule(pack, passing);
      expect(findings.filter(({ severity }) => severity === 'deny')).toEqual([]);
    });
  },
);
