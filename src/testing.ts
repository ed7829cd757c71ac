// `fleetgate/testing`: runs rules in a unit test, through the engine that the webhook uses.
import { StaticState } from './cluster/static-state.ts';
import type { Severity } from './core/finding.ts';
import type { JsonObject } from './core/json.ts';
import { findKind } from './core/kind.ts';
import { metaOf, getGroupVersionKind } from './core/object.ts';
import type { Pack } from './core/pack.ts';
import type { Rule, Scenario } from './core/rule.ts';
import type { ClusterState } from './core/state.ts';
import { Engine } from './engine/engine.ts';
import { guardRules } from './engine/guard.ts';
import type { Review } from './engine/review.ts';
import { KINDS } from './kinds/index.ts';
import { isCrd } from './schema/openapi/documents.ts';
import { KnownSchemas } from './schema/openapi/known-schemas.ts';
import { createStateDefinitions } from './cluster/schemas/sources.ts';

export interface TestResult {
  readonly allowed: boolean;
  readonly findings: readonly { rule: string; severity: Severity; field: string; message: string }[];
  /** The ids of the rules that were skipped. */
  readonly skipped: readonly string[];
  /** The object after mutation. */
  readonly object: JsonObject;
}

/** Mutates, then validates the object of `scenario`. Rethrows an exception from a rule. */
export async function testRule(target: Rule | Pack, scenario: Scenario): Promise<TestResult> {
  const pack = 'rules' in target ? target : { name: 'test', rules: [target] };
  const engine = new Engine([
    { ...pack, rules: guardRules(pack.rules.map((rule) => addScenarioKind(rule, scenario))) },
  ]);
  // Rules get their input frozen, which must not happen to the caller's own objects.
  const copy = structuredClone(scenario);
  const state = createClusterState(copy);
  const crds = copy.state?.filter(isCrd) ?? [];
  const review = {
    ...createReview(copy, 'auditOnly' in target && target.auditOnly ? 'audit' : 'file'),
    schemas: crds.length > 0 ? new KnownSchemas(createStateDefinitions(crds)) : undefined,
  };
  const result = await engine.admit(review, state);
  const { skipped } = result;
  const crash = skipped.find(({ cause }) => cause === 'crash');
  if (crash) throw crash.error;
  const findings = result.findings.map(({ rule, severity, at, message }) => ({
    rule,
    severity: severity as Severity,
    field: at.toString(),
    message,
  }));
  const allowed = findings.every(({ severity }) => severity !== 'deny');
  const object = result.object === review.object ? (scenario.object ?? review.object) : structuredClone(result.object);
  return { allowed, findings, skipped: skipped.map(({ rule }) => rule), object };
}

/** Adds the kind of `object` to an `inEveryObject` rule that declares no kinds, and so would not run alone. */
function addScenarioKind(rule: Rule, { object }: Scenario): Rule {
  if (!rule.subject.inEveryObject || rule.subject.kinds.length > 0) return rule;
  const { group, version, kind } = getGroupVersionKind(object);
  const definition = findKind(KINDS, group, kind) ?? { group, versions: [version], kind, plural: '' };
  return { ...rule, subject: { ...rule.subject, kinds: [definition] } };
}

function createReview({ object, oldObject }: Scenario, source: Review['source']): Review {
  const reviewed = object ?? oldObject;
  if (!reviewed) throw new TypeError('a scenario needs an object, an oldObject or both');
  // An audit validates a stored object as an update to itself.
  if (source === 'audit') oldObject = object;
  return {
    ...getGroupVersionKind(reviewed),
    source,
    operation: object ? (oldObject ? 'UPDATE' : 'CREATE') : 'DELETE',
    namespace: metaOf(reviewed).namespace,
    object: reviewed,
    oldObject: object && oldObject,
    user: { username: 'tester' },
  };
}

function createClusterState({ state = [], permitted }: Scenario): ClusterState {
  const staticState = new StaticState(state);
  if (permitted === undefined) return staticState;
  return {
    getStore: (resource) => staticState.getStore(resource),
    live: {
      read: ({ resource }) => Promise.resolve(staticState.getStore(resource)),
      authorize: () => Promise.resolve(permitted),
    },
  };
}
