import { describe, expect, test } from 'vitest';
import { createExampleConfig } from '../../../src/packs/kubefed/examples.ts';
import { testRule } from '../../../src/testing.ts';
import { pack, runPack, toLegacyApiGroup } from './fixtures.ts';

const createGate = (name: string, configuration = 'Enabled') => ({ name, configuration });
const applyDefaults = async (object: any) => (await runPack({ object })).object as any;

describe('scope', () => {
  const createFederationConfig = (spec: object) => ({
    apiVersion: 'core.federation.k8s.io/v1alpha1',
    kind: 'FederationConfig',
    metadata: { name: 'federation-v2', namespace: 'federation-system' },
    spec,
  });

  test.each([[undefined], [null], [''], ['cluster'], [1]])('%j is denied once, in every API group', async (scope) => {
    const current = createExampleConfig({ scope });
    for (const object of [current, toLegacyApiGroup(current), createFederationConfig({ scope })]) {
      expect((await runPack({ object })).summaries).toEqual(['deny config-scope spec.scope']);
    }
  });

  test.each([[undefined], ['Cluster']])('a spec of %j is denied once', async (spec) => {
    expect((await runPack({ object: { ...createExampleConfig(), spec } })).summaries).toEqual([
      'deny config-scope spec',
    ]);
  });

  test.each([
    ['Cluster', 'Namespaced', ['deny immutable-scope spec.scope']],
    ['Cluster', '', ['deny config-scope spec.scope']],
    ['', 'Cluster', []],
    ['Bogus', 'Namespaced', []],
    ['', '', ['warn config-scope spec.scope']],
    ['', 'Bogus', ['deny config-scope spec.scope']],
  ])('from %j to %j', async (from, to, expected) => {
    const scenario = { oldObject: createExampleConfig({ scope: from }), object: createExampleConfig({ scope: to }) };
    expect((await runPack(scenario)).summaries).toEqual(expected);
  });

  test('is never defaulted', async () => {
    expect((await applyDefaults(createExampleConfig({ scope: undefined }))).spec.scope).toBeUndefined();
  });
});

describe('defaults', () => {
  test("match KubeFed's, and preserve explicit values and the order of gates", async () => {
    const given = {
      leaderElect: { leaseDuration: '1m' },
      featureGates: [createGate('SchedulerPreferences', 'Disabled')],
    };
    const object = await applyDefaults(createExampleConfig({ ...given, syncController: null }));
    expect(object.spec).toEqual({
      scope: 'Cluster',
      controllerDuration: { availableDelay: '20s', unavailableDelay: '1m0s', cacheSyncTimeout: '5m0s' },
      leaderElect: { leaseDuration: '1m', renewDeadline: '10s', retryPeriod: '5s', resourceLock: 'configmaps' },
      featureGates: [
        createGate('SchedulerPreferences', 'Disabled'),
        createGate('PushReconciler'),
        createGate('RawResourceStatusCollection', 'Disabled'),
      ],
      clusterHealthCheck: { period: '10s', timeout: '3s', failureThreshold: 3, successThreshold: 1 },
      syncController: { maxConcurrentReconciles: 1, adoptResources: 'Enabled' },
      statusController: { maxConcurrentReconciles: 1 },
    });
    expect(await applyDefaults(object)).toBe(object);
  });

  test('are not applied to an older API group, whose settings differ', async () => {
    const object = toLegacyApiGroup(createExampleConfig({ clusterHealthCheck: { periodSeconds: 10 } }));
    expect(await testRule(pack, { object })).toMatchObject({ findings: [], object });
    expect(await applyDefaults(object)).toBe(object);
  });

  test('are not required on an update, but removing a setting causes a warning', async () => {
    const oldObject = createExampleConfig({ leaderElect: { retryPeriod: '2s' }, featureGates: [] });
    expect((await runPack({ oldObject, object: oldObject })).summaries).toEqual([]);
    expect((await runPack({ oldObject, object: createExampleConfig() })).summaries).toEqual([
      'warn config-settings-kept spec.leaderElect.retryPeriod',
      'warn config-settings-kept spec.featureGates',
    ]);
  });
});

describe('settings', () => {
  const durations = [
    ...['availableDelay', 'unavailableDelay', 'cacheSyncTimeout'].map((key) => ['controllerDuration', key]),
    ...['leaseDuration', 'renewDeadline', 'retryPeriod'].map((key) => ['leaderElect', key]),
    ...['period', 'timeout'].map((key) => ['clusterHealthCheck', key]),
  ] as [string, string][];

  test.each(durations)('%s.%s must be a positive duration', async (section, key) => {
    for (const value of ['', '20', '1d', '0s', '-5s']) {
      const object = createExampleConfig({ [section]: { [key]: value } });
      expect((await runPack({ object })).summaries).toEqual([`deny config-durations spec.${section}.${key}`]);
    }
  });

  test.each([
    ['clusterHealthCheck', 'failureThreshold', 0],
    ['clusterHealthCheck', 'successThreshold', -1],
    ['clusterHealthCheck', 'period', 10],
    ['syncController', 'maxConcurrentReconciles', 0],
    ['syncController', 'adoptResources', ''],
    ['statusController', 'maxConcurrentReconciles', '2'],
    ['leaderElect', 'resourceLock', 'leases'],
  ])('%s.%s: %j is denied, not replaced by the default', async (section, key, value) => {
    const object = createExampleConfig({ [section]: { [key]: value } });
    expect((await runPack({ object })).summaries).toEqual([`deny config-shape spec.${section}.${key}`]);
  });

  test.each([
    [{ leaseDuration: '10s' }, ['leaseDuration']],
    [{ leaseDuration: '10001ms' }, []],
    [{ renewDeadline: '6s' }, ['renewDeadline']],
    [{ renewDeadline: '6001ms' }, []],
    [{ renewDeadline: '3.6s', retryPeriod: '3s' }, ['renewDeadline']],
    [{ leaseDuration: '1s', renewDeadline: '2s' }, ['leaseDuration', 'renewDeadline']],
  ])('leader election with %j', async (leaderElect, keys) => {
    expect((await runPack({ object: createExampleConfig({ leaderElect }) })).summaries).toEqual(
      keys.map((key) => `deny leader-election spec.leaderElect.${key}`),
    );
  });

  test.each([
    [[createGate('PushReconciler'), createGate('PushReconciler')], 'deny feature-gates spec.featureGates[1].name'],
    [[createGate('FederatedIngress')], 'warn feature-gates spec.featureGates[0].name'],
    [[createGate('')], 'deny config-shape spec.featureGates[0].name'],
    [[createGate('PushReconciler', 'true')], 'deny config-shape spec.featureGates[0].configuration'],
    ['PushReconciler', 'deny config-shape spec.featureGates'],
  ])('gates %j', async (featureGates, expected) => {
    expect((await runPack({ object: createExampleConfig({ featureGates }) })).summaries).toEqual([expected]);
  });

  test('suggests the closest name for a misspelled gate', async () => {
    const object = createExampleConfig({ featureGates: [createGate('PushReconcilier')] });
    expect((await runPack({ object })).messages).toContain('did you mean "PushReconciler"?');
  });
});
