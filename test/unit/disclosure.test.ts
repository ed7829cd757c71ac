// Runs every rule that reads cluster state on its examples, with objects added whose names the request does not contain.
import { describe, expect, test } from 'vitest';
import { StaticState } from '../../src/cluster/static-state.ts';
import { loadSetup } from '../../src/config/setup.ts';
import { getApiVersion } from '../../src/core/kind.ts';
import { metaOf, getGroupVersionKind } from '../../src/core/object.ts';
import { getRuleResources } from '../../src/core/pack.ts';
import { Engine } from '../../src/engine/engine.ts';
import { createAdmissionResponse } from '../../src/webhook/response.ts';

const { packs } = await loadSetup(undefined);
const SUFFIX = 'q';
const DEFAULT_NAMESPACE = 'kube-federation-system';
/** The platforms prescribe these names, so they disclose nothing. */
const PRESCRIBED_NAMES = new Set([
  'cluster',
  'version',
  'default',
  'kubefed',
  'namespaces',
  'deployments.apps',
  DEFAULT_NAMESPACE,
]);

function collectStrings(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value
    ? Object.entries(value).flatMap(([key, child]) => [key, ...collectStrings(child)])
    : [];
}

/** Returns the scenario's state, and for each resource that `rule` reads a near miss of each string in the request. */
function createStateWithNearMisses(rule: any, state: any[], requestStrings: string[], namespace: string) {
  const namespaces = new Set([namespace, ...state.map((object) => metaOf(object).namespace)]);
  const nearMisses = requestStrings.filter((text) => /^[a-z][-a-z\d]{2,}$/.test(text)).map((text) => text + SUFFIX);
  const createObjects = (resource: any, name: string) =>
    [...(resource.namespaced === false ? [''] : namespaces)].map((objectNamespace) => ({
      apiVersion: getApiVersion(resource),
      kind: resource.kind,
      metadata: { name, namespace: objectNamespace, labels: { [name]: name } },
      spec: { 'policy-templates': [{ objectDefinition: { kind: 'ConfigurationPolicy', metadata: { name } } }] },
    }));
  return {
    nearMisses,
    objects: [
      ...state,
      ...getRuleResources(rule).flatMap((resource) => nearMisses.flatMap((name) => createObjects(resource, name))),
    ],
  };
}

/** Returns the names that are in the reply to `scenario`, and in the state, but not in the request. */
async function findDisclosedNames(pack: any, rule: any, scenario: any, mayDiscloseNames?: boolean) {
  const { object, oldObject } = scenario;
  // A control plane in a namespace of the administrator's choice.
  const moved = JSON.parse(JSON.stringify(scenario.state ?? []).replaceAll(DEFAULT_NAMESPACE, 'private-plane'));
  // Some examples give a stored object a name that the request has too, which would hide its disclosure.
  const renamed = (scenario.state ?? []).map((stored, index) =>
    PRESCRIBED_NAMES.has(stored.metadata.name)
      ? stored
      : { ...stored, metadata: { ...stored.metadata, name: `private-name-${index}` } },
  );
  const review = {
    ...getGroupVersionKind(object ?? oldObject),
    source: 'admission',
    operation: object ? (oldObject ? 'UPDATE' : 'CREATE') : 'DELETE',
    namespace: metaOf(object ?? oldObject).namespace,
    object: object ?? oldObject,
    oldObject: object && oldObject,
    user: { username: 'alice' },
    mayDiscloseNames,
  } as const;
  const requestStrings = [...new Set(collectStrings([object, oldObject]))];
  const { nearMisses, objects } = createStateWithNearMisses(
    rule,
    scenario.state ?? [],
    requestStrings,
    review.namespace,
  );
  const engine = new Engine([{ ...pack, rules: [rule] }]);
  const replies: unknown[] = [];
  for (const state of [scenario.state ?? [], moved, renamed, objects].map((items) => new StaticState(items)))
    for (const result of [engine.mutate(review, state), await engine.validate(review, state)])
      replies.push(createAdmissionResponse('uid', review, result));
  const replyText = collectStrings(replies).join('\n');
  const names = [...(scenario.state ?? []), ...moved, ...renamed].flatMap((stored) => [
    metaOf(stored).name,
    metaOf(stored).namespace,
  ]);
  return [...new Set([...names, ...nearMisses])].filter(
    (name) =>
      name !== '' &&
      !PRESCRIBED_NAMES.has(name) &&
      !requestStrings.some((text) => text.split(/[/.]/).includes(name) || text === name) &&
      // A name with no hyphen may also occur as ordinary text in the message.
      replyText.includes(name.includes('-') ? name : `"${name}"`),
  );
}

const cases = packs.flatMap((pack) =>
  pack.rules.filter((rule) => getRuleResources(rule).length > 0).map((rule) => ({ id: rule.id, pack, rule })),
);

describe('a reply to an unauthenticated client', () => {
  test.each(cases)('names no other object: $id', async ({ pack, rule }) => {
    for (const scenario of Object.values(rule.examples!))
      expect(await findDisclosedNames(pack, rule, scenario)).toEqual([]);
  });
});

describe('a reply to an authenticated client', () => {
  test.each([
    'app/one-channel',
    'autoscaler/unique-target',
    'fleet/selector-labels',
    'kubefed/joined-clusters',
    'kubefed/type-enabled',
    'machine-api/other-sets',
    'ocm/set-exists',
    'policy/binding-placement',
    'policy/dependencies-exist',
  ])('names other objects: %s', async (id) => {
    const { pack, rule } = cases.find((testCase) => testCase.id === id)!;
    expect(await findDisclosedNames(pack, rule, rule.examples!.failing, true)).not.toEqual([]);
  });
});
