import { expect, test } from 'vitest';
import { ADD_ON_GROUP as group } from '../../../src/kinds/addon.ts';
import {
  createExampleAddOn,
  createExampleKlusterletConfig,
  createExampleAddOnDefinition,
} from '../../../src/packs/addon/examples.ts';
import { addonPack } from '../../../src/packs/addon/index.ts';
import { createExampleManagedCluster } from '../../../src/packs/ocm/examples.ts';
import { createPackTester } from '../../support/pack-tester.ts';

const runPack = createPackTester(addonPack.create(), {
  state: [createExampleManagedCluster(), createExampleAddOnDefinition()],
});

const resource = 'addondeploymentconfigs';
const toV1beta1 = (object: object) => ({ ...object, apiVersion: `${group}/v1beta1` });

test.each([
  [createExampleAddOn({ installNamespace: 'search' }), []],
  [
    createExampleAddOn({ installNamespace: 'search', configs: [{ group, resource: 'addontemplates', name: 'v2' }] }),
    ['warn install-namespace spec.installNamespace'],
  ],
  [createExampleAddOn({ configs: [{ resource: 'configmaps', name: 'a' }] }), []],
  [createExampleAddOn({ configs: [{ resource: 'ConfigMap', name: 'a' }] }), ['warn configs spec.configs[0].resource']],
  [
    createExampleAddOn({ configs: [{ resource, namespace: 'east', name: 'a' }] }),
    ['warn configs spec.configs[0].group'],
  ],
  [createExampleAddOn({ configs: [{ group, resource, name: 'a' }] }), ['warn configs spec.configs[0].namespace']],
  [createExampleAddOnDefinition({ supportedConfigs: [{ group, resource }] }), []],
  [
    createExampleAddOnDefinition({ supportedConfigs: [{ group, resource, defaultConfig: { name: 'a' } }] }),
    ['warn configs spec.supportedConfigs[0].defaultConfig.namespace'],
  ],
  [
    toV1beta1(createExampleAddOnDefinition({ defaultConfigs: [{ group, resource, name: '__reserved_no_default__' }] })),
    [],
  ],
  [createExampleAddOnDefinition({ defaultConfigs: [] }), ['warn version-fields spec.defaultConfigs']],
  [createExampleAddOnDefinition({ installStrategy: { type: 'Manual' } }), []],
  [
    createExampleAddOnDefinition({ installStrategy: { type: 'Placements' } }),
    ['warn install-strategy spec.installStrategy.placements'],
  ],
  [
    createExampleKlusterletConfig({ searchCollector: { enabled: true, proxyPolicy: 'CustomProxy' } }),
    ['warn proxy-policy spec.searchCollector.proxyPolicy'],
  ],
  [
    createExampleKlusterletConfig({
      searchCollector: { enabled: true, proxyPolicy: 'OCPGlobalProxy' },
      proxyConfig: {},
    }),
    [],
  ],
  [
    { ...createExampleKlusterletConfig(), metadata: { name: 'west', namespace: 'west' } },
    ['warn cluster-exists metadata.namespace'],
  ],
])('%j', async (object, expected) => expect((await runPack({ object })).summaries).toEqual(expected));
