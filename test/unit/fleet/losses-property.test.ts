// The oracle simulates the controllers on a model with known namespaces and lookup results. It never sees a manifest,
// and shares no code with the plan, which sees only the manifests.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  createBinding,
  createConfigMap,
  createObject,
  createPolicy,
  createReplicaSet,
  createTemplate,
  createWork,
  createDependency,
  planChange,
} from './changes.ts';
import { createCluster, createPlacement, set, setBinding } from './hub.ts';

const CLUSTERS = ['east', 'north', 'west'];
const NAMESPACES = ['app-a', 'app-b', 'db'];
const pick = fc.constantFrom;
const createTupleArbitrary = <T>(arbitrary: fc.Arbitrary<T>, length: number) =>
  fc.array(arbitrary, { minLength: length, maxLength: length });

const itemArbitrary = fc.record({
  name: pick('one', 'two', 'three'),
  version: pick('v1', 'v1', 'v2'),
  namespace: pick('', 'app-a', 'db'),
  type: pick('musthave', 'musthave', 'mustonlyhave', 'mustnothave'),
  /** Only raw text can express these. `claim` is true on east, and `no-claim` on the other clusters. */
  guard: pick('', '', 'claim', 'no-claim', 'label', 'data'),
});
const templateArbitrary = fc.record({
  isPresent: pick(true, true, false),
  items: fc.array(itemArbitrary, { maxLength: 3 }),
  isRaw: fc.boolean(),
  prune: pick('DeleteAll', 'DeleteIfCreated', 'None'),
  include: fc.subarray(['app-a', 'app-*', 'db']),
  exclude: fc.subarray(['app-b'] as string[]),
});
const workFields = {
  names: fc.subarray(['one', 'two', 'three']),
  deleteOption: pick('Foreground', 'Orphan', 'SelectivelyOrphan'),
};
const modelArbitrary = fc.record({
  clusters: createTupleArbitrary(fc.record({ zone: pick('a', 'b'), hasFeature: fc.boolean() }), CLUSTERS.length),
  zones: createTupleArbitrary(pick('', 'a', 'b'), 2),
  isDataSet: fc.boolean(),
  policies: createTupleArbitrary(
    fc.record({
      templates: createTupleArbitrary(templateArbitrary, 2),
      action: pick('enforce', 'enforce', 'inform'),
      isDisabled: pick(false, false, false, true),
      placement: pick(0, 1),
      override: pick(-1, 0, 1),
      hasUnmetDependency: pick(false, false, false, true),
    }),
    2,
  ),
  replicaSet: fc.record({ ...workFields, placement: pick(0, 1) }),
  work: fc.record({ ...workFields, isPresent: fc.boolean() }),
});
type Model = typeof modelArbitrary extends fc.Arbitrary<infer T> ? T : never;
type Template = Model['policies'][number]['templates'][number];

/** Copies fields of `donor` into `model`. Each pick walks down the tree, and may stop at a list of items. */
function mutateModel(model: Model, donor: Model, picks: number[]): Model {
  const result = structuredClone(model);
  for (const seed of picks) {
    const paths: string[][] = [];
    const collectPaths = (own: any, other: any, path: string[]) => {
      if (JSON.stringify(own) === JSON.stringify(other)) return;
      const isLeaf = typeof own !== 'object' || ['items', 'names', 'include', 'exclude'].includes(path.at(-1) ?? '');
      if (isLeaf) paths.push(path);
      if (typeof own === 'object')
        for (const key in own) if (key in other) collectPaths(own[key], other[key], [...path, key]);
    };
    collectPaths(result, donor, []);
    const path = paths[seed % paths.length] ?? [];
    const getParent = (root: any) => path.slice(0, -1).reduce((node, key) => node[key], root);
    if (path.length > 0) getParent(result)[path.at(-1)!] = structuredClone(getParent(donor)[path.at(-1)!]);
  }
  return result;
}

const GUARDS: Record<string, [string, string]> = {
  claim: ['{{ if fromClusterClaim "gpu" }}', '{{ end }}'],
  'no-claim': ['{{ if not (fromClusterClaim "gpu") }}', '{{ end }}'],
  label: ['{{hub if index .ManagedClusterLabels "feature" hub}}', '{{hub end hub}}'],
  data: ['{{hub if fromConfigMap "" "flags" "on" hub}}', '{{hub end hub}}'],
};

function toManifests(model: Model): any[] {
  const toTemplate = ({ items, isRaw, prune, include, exclude }: Template, name: string) => {
    const entries = items.map((item) => ({
      complianceType: item.type,
      objectDefinition: createObject(`example.test/${item.version}`, 'Widget', `${item.namespace}/${item.name}`),
    }));
    const lines = entries.map((entry, index) => {
      const [start, end] = GUARDS[items[index]!.guard] ?? ['', ''];
      return `${start}\n- ${JSON.stringify(entry, null, 1).replaceAll('\n', '\n  ')}\n${end}\n`;
    });
    return createTemplate(
      isRaw && lines.length > 0 ? lines.join('') : entries,
      { pruneObjectBehavior: prune, namespaceSelector: { include, exclude } },
      name,
    );
  };
  const toWork = ({ names, deleteOption }: Pick<Model['work'], 'names' | 'deleteOption'>): [object[], object] => [
    names.map((name) => createConfigMap(`db/${name}`)),
    {
      deleteOption: {
        propagationPolicy: deleteOption,
        selectivelyOrphans: { orphaningRules: [{ group: '', resource: 'configmaps', namespace: 'db', name: 'one' }] },
      },
    },
  ];
  const enforcing = { subFilter: 'restricted', bindingOverrides: { remediationAction: 'enforce' } };
  return [
    set,
    setBinding,
    ...model.clusters.map(({ zone, hasFeature }, index) =>
      createCluster(CLUSTERS[index]!, { zone, ...(hasFeature && { feature: 'on' }) }),
    ),
    ...model.zones.map((zone, index) => createPlacement(zone ? { zone } : {}, {}, `p${index}`)),
    createConfigMap('shop/flags', { on: model.isDataSet ? 'yes' : '' }),
    ...model.policies.flatMap((policy, index) => [
      createPolicy(
        // The first template is always present, so that the framework never keeps those of an earlier version.
        policy.templates.flatMap((template, position) =>
          template.isPresent || position === 0 ? toTemplate(template, `t${index}${position}`) : [],
        ),
        {
          remediationAction: policy.action,
          disabled: policy.isDisabled,
          ...(policy.hasUnmetDependency && createDependency('missing')),
        },
        `policy${index}`,
      ),
      createBinding(`policy${index}`, `p${policy.placement}`),
      ...(policy.override < 0
        ? []
        : [createBinding(`policy${index}`, `p${policy.override}`, enforcing, `override${index}`)]),
    ]),
    createReplicaSet(...toWork(model.replicaSet), `p${model.replicaSet.placement}`),
    ...(model.work.isPresent ? [createWork(...toWork(model.work))] : []),
  ];
}

/** Returns the controller objects on one cluster, and the objects that each of them tracks. */
function simulateCluster(model: Model, clusterIndex: number) {
  const { zone, hasFeature } = model.clusters[clusterIndex]!;
  const isSelected = (index: number) => index >= 0 && ['', zone].includes(model.zones[index]!);
  const guards: Record<string, boolean> = {
    '': true,
    claim: clusterIndex === 0,
    'no-claim': clusterIndex !== 0,
    label: hasFeature,
    data: model.isDataSet,
  };
  const matchesAnyPattern = (patterns: string[], namespace: string) =>
    patterns.some((pattern) => new RegExp(`^${pattern.replace('*', '.*')}$`).test(namespace));
  const received = new Set<string>();
  const templates = new Map<string, { prunes: boolean; present: string[]; absent: string[]; related: string[] }>();
  for (const [index, policy] of model.policies.entries()) {
    if (policy.isDisabled || !isSelected(policy.placement)) continue;
    received.add(`policy${index}`);
    const isEnforced = policy.action === 'enforce' || isSelected(policy.override);
    for (const [position, { isPresent, items, isRaw, prune, include, exclude }] of policy.templates.entries()) {
      if (policy.hasUnmetDependency || (!isPresent && position > 0)) continue;
      const selected = NAMESPACES.filter(
        (namespace) => matchesAnyPattern(include, namespace) && !matchesAnyPattern(exclude, namespace),
      );
      const listIds = (isAbsent: boolean) =>
        items
          .filter(({ type, guard }) => (type === 'mustnothave') === isAbsent && (!isRaw || guards[guard]))
          .flatMap((item) =>
            (item.namespace ? [item.namespace] : selected).map(
              (namespace) => `${item.version} ${namespace}/${item.name}`,
            ),
          );
      const [present, absent] = [listIds(false), listIds(true)];
      templates.set(`${index}${position}`, {
        prunes: isEnforced && prune !== 'None',
        present,
        absent: isEnforced ? absent : [],
        related: [...present, ...absent],
      });
    }
  }
  const works = new Map<string, { listed: string[]; owned: string[] }>();
  const addWork = (id: string, { names, deleteOption }: Pick<Model['work'], 'names' | 'deleteOption'>) =>
    works.set(id, {
      listed: names,
      owned: names.filter(
        (name) => deleteOption === 'Foreground' || (deleteOption === 'SelectivelyOrphan' && name !== 'one'),
      ),
    });
  if (isSelected(model.replicaSet.placement)) addWork('replicaSet', model.replicaSet);
  if (works.size > 0) received.add('replicaSet');
  if (model.work.isPresent && clusterIndex === 0) addWork('work', model.work);
  return { received, templates, works };
}

/** Returns the causes for which the controllers take something from one cluster. */
function simulateChange(oldModel: Model, newModel: Model, clusterIndex: number): Set<string> {
  const [before, after] = [simulateCluster(oldModel, clusterIndex), simulateCluster(newModel, clusterIndex)];
  const causes = new Set<string>();
  if (!before.received.isSubsetOf(after.received)) causes.add('withdrawn');
  for (const [id, oldTemplate] of before.templates) {
    const newTemplate = after.templates.get(id);
    if (
      (newTemplate ?? oldTemplate).prunes &&
      oldTemplate.present.some((object) => !newTemplate?.related.includes(object))
    )
      causes.add('pruned');
  }
  const alreadyAbsent = new Set([...before.templates.values()].flatMap(({ absent }) => absent));
  for (const { absent } of after.templates.values())
    if (absent.some((object) => !alreadyAbsent.has(object))) causes.add('mustnothave');
  for (const [id, { owned }] of before.works) {
    const otherId = id === 'work' ? 'replicaSet' : 'work';
    const isShared = (name: string) => [before, after].every(({ works }) => works.get(otherId)?.owned.includes(name));
    if (owned.some((name) => !after.works.get(id)?.listed.includes(name) && !isShared(name))) causes.add('removed');
  }
  return causes;
}

test('--max-loss 0 fails whenever a change removes an object from a cluster, and counts that cluster', async () => {
  const counts: Record<string, number> = {
    withdrawn: 0,
    pruned: 0,
    mustnothave: 0,
    removed: 0,
    harmless: 0,
    passed: 0,
  };
  await fc.assert(
    fc.asyncProperty(
      modelArbitrary,
      modelArbitrary,
      fc.array(fc.nat(), { minLength: 1, maxLength: 3 }),
      async (oldModel, donor, picks) => {
        const newModel = mutateModel(oldModel, donor, picks);
        const oldObjects = toManifests(oldModel);
        const { plan, isBlocked, text } = await planChange(oldObjects, oldObjects, toManifests(newModel));
        // An incomplete plan would satisfy the property for the wrong reason.
        expect(plan.incomplete).toEqual([]);
        const causes = CLUSTERS.map((_, index) => simulateChange(oldModel, newModel, index));
        const losing = CLUSTERS.filter((_, index) => causes[index]!.size > 0);
        expect([...plan.losing.certain, ...plan.losing.maybe], text).toEqual(expect.arrayContaining(losing));
        if (losing.length > 0) expect(isBlocked).toBe(true);
        for (const cause of new Set(causes.flatMap((clusterCauses) => [...clusterCauses]))) counts[cause]!++;
        if (losing.length === 0) counts.harmless!++;
        if (!isBlocked) counts.passed!++;
      },
    ),
    { seed: 20, numRuns: 500 },
  );
  // The generator reaches every cause, and the plan does not satisfy the property by failing every change.
  expect(Math.min(...Object.values(counts))).toBeGreaterThan(15);
  expect(counts.passed! / counts.harmless!).toBeGreaterThan(0.8);
}, 60_000);
