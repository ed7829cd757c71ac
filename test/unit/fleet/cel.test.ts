import { expect, test } from 'vitest';
import { Budget, COMMAND_LIMITS, WEBHOOK_LIMITS } from '../../../src/core/budget.ts';
import { createHub, indexHubObjects } from '../../../src/commands/plan/objects.ts';
import { compileSelector, evaluateSelector } from '../../../src/fleet/cel-selector.ts';
import { FAILED, UNKNOWN } from '../../../src/lang/cel/values.ts';
import { createObject } from './changes.ts';

const cluster = {
  metadata: { name: 'east', labels: { env: 'prod', racks: '12', empty: '' } },
  status: { zones: '["a","b"]' },
};
const expandLabelAlias = (text: string) => text.replaceAll('L.', 'managedCluster.metadata.labels.');
const compileExpression = (text: string) => compileSelector(text, new Budget(COMMAND_LIMITS))!;
const score = createObject('cluster.open-cluster-management.io/v1alpha1', 'AddOnPlacementScore', 'east/load', {
  status: { scores: [{ name: 'free', value: 3 }] },
});
const hub = createHub(indexHubObjects([score]));

function evaluateExpression(text: string) {
  const program = compileExpression(expandLabelAlias(text));
  expect(program.error).toBeUndefined();
  return evaluateSelector(program, cluster, hub, new Budget(WEBHOOK_LIMITS));
}

test.each([
  'L.env in ["dev", "prod"] && !("tier" in managedCluster.metadata.labels)',
  'int(L.racks) / 5 == 2 && double(L.racks) > 11.5',
  'has(L.env) && !has(L.tier) && L.?tier.orValue("none") == "none"',
  'L.tier == "gold" || true',
  'L.env.matches("(?i)^PR[[:alpha:]]+$") && L.env.find("o.") == "od"',
  'semver("1.0.0-rc.2").isLessThan(semver("1.0.0-rc.10")) && semver("1.0.0").isGreaterThan(semver("1.0.0-rc.1"))',
  'quantity("1100m") == quantity("1.1") && quantity("1Gi").isGreaterThan(quantity("1G"))',
  'managedCluster.status.zones.parseJSON().map(z, z + "1").join("-") == "a1-b1"',
  'managedCluster.scores("load").filter(s, s.value > 1).exists_one(s, s.name == "free")',
  '[1, 2].all(x, [3].exists(y, y > x)) && {"a": 1}["a"] == 1 && [3, 1].min() == 1',
  'L.env.replace("o", "$&").split("&")[0].upperAscii() == "PR$"',
  '!("constructor" in managedCluster.metadata.labels)',
  'isIP(L.env) || L.env == "prod"',
])('%s is true', (text) => expect(evaluateExpression(text)).toBe(true));

test.each([
  'L.tier != "gold"',
  'int(L.empty) == 0',
  'semver("v1.2.3").major() == 1',
  'L.racks > 5',
  'managedCluster.scores("missing").size() == 0',
  'L.env.matches("(")',
])('%s fails', (text) => expect(evaluateExpression(text)).toBe(FAILED));

test.each([
  'isIP(L.env)',
  'cidr("10.0.0.0/8").containsIP(ip(L.env)) && L.env == "prod"',
  'timestamp(managedCluster.metadata.creationTimestamp) < timestamp("2030-01-01T00:00:00Z")',
  'format.dns1123Label().validate(L.env).hasValue()',
  'managedCluster.metadata.uid == "1"',
  'type(L.env) == string',
  '[?L.?env].size() == 1',
  'double(L.racks) > .5',
  'L.?env.optMap(e, e + "x").hasValue()',
])('%s compiles and evaluates to unknown', (text) => expect(evaluateExpression(text)).toBe(UNKNOWN));

test.each([
  ['L.env = "prod"', 'compare with =='],
  ['L.env == prod', 'no variable "prod"'],
  ['L.env ==', 'ends too early'],
  ['L.env.matches("\\d")', 'backslash'],
  ['L.env.startWith("p")', 'did you mean "startsWith"'],
  ['startsWith(L.env, "p")', 'x.startsWith'],
  ['has(managedCluster.metadata.labels["env"])', 'has() takes a field'],
  ['semver(L.env, true).major() == 1', 'it has semver(string)'],
  ['semver(L.env) > semver("1.0.0")', 'isGreaterThan'],
  ['int(L.racks) > "5"', 'int and string'],
])('%s does not compile', (text, message) => {
  expect(compileExpression(expandLabelAlias(text)).error).toMatchObject({
    certain: true,
    message: expect.stringContaining(message),
  });
});

test.each(['sets.contains([1], [1])', 'L.env.newFunction()', '[1].all(i, v, v > i)'])(
  '%s may compile on a later OCM',
  (text) => {
    expect(compileExpression(expandLabelAlias(text)).error?.certain).toBe(false);
  },
);

test('bounds the cost of every expression', () => {
  const ten = '[0,1,2,3,4,5,6,7,8,9]';
  expect(evaluateExpression(`${`${ten}.all(x, `.repeat(12)}true${')'.repeat(12)}`)).toBe(UNKNOWN);
  expect(evaluateExpression(`["a"]${'.map(x, x + x)'.repeat(60)}[0].size() > 0`)).toBe(UNKNOWN);
  const doubled = `[1]${'.map(x, [x, x])'.repeat(60)}`;
  expect(evaluateExpression(`${doubled} == ${doubled}`)).toBe(UNKNOWN);
  expect(evaluateExpression(`"${'a'.repeat(60)}!".matches("^(a+)+$")`)).toBe(false);
  expect(evaluateExpression(`${'('.repeat(5000)}true${')'.repeat(5000)}`)).toBe(UNKNOWN);
});
