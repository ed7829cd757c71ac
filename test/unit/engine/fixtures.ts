// These tests import no pack, so that the mutation test can load them thousands of times.
import { toCacheItem, Unknown, type Resource } from '../../../src/core/cluster.ts';
import { invalid, warning } from '../../../src/core/finding.ts';
import type { JsonObject } from '../../../src/core/json.ts';
import type { Kind } from '../../../src/core/kind.ts';
import type { Pack } from '../../../src/core/pack.ts';
import { Path } from '../../../src/core/path.ts';
import type { Rule, Subject } from '../../../src/core/rule.ts';
import { Store, type ClusterState } from '../../../src/core/state.ts';
import type { Enforcement } from '../../../src/engine/enforcement.ts';
import { Engine } from '../../../src/engine/engine.ts';
import type { Review, ReviewResult } from '../../../src/engine/review.ts';

const group = 'example.test';

export const WIDGET: Kind = { group, versions: ['v1'], kind: 'Widget', plural: 'widgets', namespaced: true };
export const shelves: Resource = { group, versions: ['v1'], kind: 'Shelf', plural: 'shelves', keep: () => ({}) };

export const specSubject: Subject<any> = {
  name: 'spec',
  kinds: [WIDGET],
  locate: ({ object }) => ({ value: object.spec ?? {}, at: Path.of('spec') }),
};

export const createRule = (name: string, overrides: Partial<Rule<any>>): Rule => ({
  id: `test/${name}`,
  summary: name,
  subject: specSubject,
  ...overrides,
});

export const sizeRule = createRule('size', {
  check: ({ size }, at) => (size > 9 ? [invalid(at.child('size'), size, 'at most 9')] : []),
});
export const warningRule = createRule('advice', {
  severity: 'warn',
  check: (_spec, at) => [warning(at, 'think again')],
});
export const paintMutator = createRule('paints', {
  mutate: (_spec, at) => [{ at: at.child('paint', 'colour'), value: 'red', warning: 'repainted' }],
});
export const crashingRule = createRule('crashes', {
  check: () => {
    throw new Error('boom');
  },
});

export const createWidget = (spec: object, metadata: object = {}) => ({
  apiVersion: `${group}/v1`,
  kind: 'Widget',
  metadata: { name: 'one', namespace: 'shop', ...metadata },
  spec,
});
export const createOversizedWidget = (metadata: object = {}) => createWidget({ size: 10 }, metadata);
export const createShelf = (name: string, namespace = 'shop') => ({ kind: 'Shelf', metadata: { name, namespace } });

export const createReview = (object: JsonObject, oldObject?: JsonObject, overrides: Partial<Review> = {}): Review => ({
  source: 'admission',
  operation: oldObject ? 'UPDATE' : 'CREATE',
  group,
  version: 'v1',
  kind: String(object.kind),
  namespace: 'shop',
  user: { username: 'alice', groups: ['staff', 'developers'] },
  object,
  oldObject,
  ...overrides,
});

export const limitsPack: Pack = {
  name: 'fleetgate',
  rules: [
    createRule('limits', { id: 'fleetgate/limits', subject: { ...specSubject, kinds: [] }, reportsLimits: true }),
  ],
};

export const createEngine = (rules: Rule[], pack: Partial<Pack> = {}, enforcement: Enforcement = {}) =>
  new Engine([{ name: 'test', rules, ...pack }, limitsPack], enforcement);

export const createState = (objects: JsonObject[], incomplete?: Unknown): ClusterState => ({
  getStore: (resource) =>
    new Store(
      objects.filter(({ kind }) => kind === resource.kind).map((object) => toCacheItem(resource, object)),
      incomplete,
    ),
});
export const EMPTY_STATE = createState([]);
export const createUnreadableState = () => createState([], new Unknown('unreadable', 'the watch is down'));

/**
 * Returns `cache` with a fake API server that contains `liveObjects`, or throws it. Each query is recorded in `calls`.
 */
export function createLiveCluster(cache: ClusterState, liveObjects: JsonObject[] | Error, allowedVerbs: string[] = []) {
  const calls: string[] = [];
  const live: ClusterState['live'] = {
    read: async ({ resource, namespace, name }) => {
      calls.push(`${resource.plural} ${namespace ?? '*'}/${name ?? '*'}`);
      if (liveObjects instanceof Error) throw liveObjects;
      const inScope = createState(liveObjects).getStore(resource).list(namespace);
      return new Store(inScope.filter((item) => name === undefined || item.name === name));
    },
    authorize: async ({ username }, { verb }) => {
      calls.push(`may ${username} ${verb}`);
      if (liveObjects instanceof Error) throw liveObjects;
      return allowedVerbs.includes(verb);
    },
  };
  return { ...cache, live, calls };
}

/** Formats each finding as `severity field`. */
export const summarizeFindings = ({ findings }: Pick<ReviewResult, 'findings'>) =>
  findings.map(({ severity, at, wouldRefuse }) => `${severity} ${at}${wouldRefuse ? ' (would refuse)' : ''}`);

/** Validates `request`, and returns the summary of each finding and of each skipped rule. */
export async function validateAndSummarize(engine: Engine, request: Review, state = EMPTY_STATE) {
  const result = await engine.validate(request, state);
  return [...summarizeFindings(result), ...result.skipped.map(({ rule, cause }) => `skip ${rule}: ${cause}`)];
}
