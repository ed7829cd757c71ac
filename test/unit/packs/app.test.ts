import { expect, test } from 'vitest';
import { KindRecognizer } from '../../../src/render/kind-recognizer.ts';
import { loadSetup } from '../../../src/config/setup.ts';
import { Engine } from '../../../src/engine/engine.ts';
import {
  createExampleChannel,
  createExampleGitOpsCluster,
  createExampleSubscription,
} from '../../../src/packs/app/examples.ts';
import { appPack } from '../../../src/packs/app/index.ts';
import { createExamplePlacement } from '../../../src/packs/ocm/examples.ts';
import { createPackTester } from '../../support/pack-tester.ts';

const runPack = createPackTester(appPack.create(), { state: [createExampleChannel(), createExamplePlacement({})] });

const createPlacedSubscription = (placement: object | null) => createExampleSubscription({ placement });
const placementRef = { kind: 'Placement', name: 'web' };
const annotations = { 'apps.open-cluster-management.io/hosting-subscription': 'shop/web' };

test.each([
  [createExampleGitOpsCluster({ apiVersion: null }), ['deny placement-kind spec.placementRef.apiVersion']],
  [createExampleGitOpsCluster({ apiVersion: 'cluster.open-cluster-management.io/v1alpha1' }), []],
  [createPlacedSubscription({ placementRef, local: false }), []],
  // A `placementRef` without `kind` refers to a PlacementRule.
  [
    createPlacedSubscription({ placementRef: { name: 'web' } }),
    ['warn placement-exists spec.placement.placementRef.name'],
  ],
  [
    createPlacedSubscription({ placementRef: { ...placementRef, kind: 'placement' } }),
    ['deny placement-kind spec.placement.placementRef.kind'],
  ],
  [
    createPlacedSubscription({ placementRef: { ...placementRef, namespace: 'other' } }),
    ['warn placement-namespace spec.placement.placementRef.namespace'],
  ],
  [
    createPlacedSubscription({ placementRef, clusters: [{ name: 'east' }] }),
    ['warn subscription-placement spec.placement.clusters'],
  ],
  [
    createPlacedSubscription({ clusterSelector: { matchLabels: { env: 'a b' } } }),
    ['deny subscription-placement spec.placement.clusterSelector.matchLabels.env'],
  ],
  [createPlacedSubscription(null), ['warn subscription-placement spec.placement']],
  [
    createExampleSubscription({ channel: '/git', secondaryChannel: 'a/b/c' }),
    ['deny channel-reference spec.channel', 'deny channel-reference spec.secondaryChannel'],
  ],
  [{ ...createExampleSubscription(), metadata: { name: 'web', namespace: 'other' } }, []],
  [
    { ...createExampleSubscription({ channel: 'hub/git' }), metadata: { name: 'web', namespace: 'shop', annotations } },
    [],
  ],
  [
    createExampleSubscription({
      timewindow: {
        location: 'America/Toronto',
        daysofweek: ['monday'],
        hours: [{ start: '09:00AM', end: '12:00PM' }],
      },
    }),
    [],
  ],
  [
    createExampleSubscription({ timewindow: { location: 'Toronto', daysofweek: ['Mon'] } }),
    ['warn time-window spec.timewindow.daysofweek[0]', 'warn time-window spec.timewindow.location'],
  ],
  [createExampleChannel({ type: 'HelmRepo', pathname: 'charts.example.com' }), ['warn channel-address spec.pathname']],
  [createExampleChannel({ type: 'ObjectBucket', pathname: 'bucket' }), []],
])('%j', async (object, expected) => expect((await runPack({ object })).summaries).toEqual(expected));

test.each([
  ['operators.coreos.com/v1alpha1', 'Subscription', undefined],
  ['v1alpha1', 'Subscription', undefined],
  ['', 'Subscription', undefined],
  ['cluster.open-cluster-management.io/v1alpha1', 'ClusterClaim', undefined],
  ['app.open-cluster-management.io/v1', 'Subscription', 1],
  ['addon.open-cluster-management.io/v1beta1', 'ManagedClusterAddOn', 0],
])(
  'kind detection of %j %s in a file gives the finding count %s (undefined if ignored)',
  async (apiVersion, kind, findingCount) => {
    const { packs, enforcement } = await loadSetup(undefined);
    const kinds = new KindRecognizer(new Engine(packs, enforcement).listFileKinds());
    expect(kinds.recognize({ apiVersion, kind, metadata: {} })?.findings.length).toBe(findingCount);
  },
);
