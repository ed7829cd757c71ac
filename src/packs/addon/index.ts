import type { BuiltInPack, Pack } from '../../core/pack.ts';
import { createAcmRelease, type AcmSettings } from '../../kinds/acm-release.ts';
import { CLUSTER_MANAGEMENT_ADD_ON } from '../../kinds/addon.ts';
import { HUB_ACCOUNTS, HUB_CONTROLLERS, toServiceAccountUsernames } from '../../kinds/ocm-accounts.ts';
import { createSchemaRules, type ReleaseConstraint } from '../shared/schema-rules.ts';
import { clusterExists } from './cluster-exists.ts';
import { configs } from './configs.ts';
import { definitionExists } from './definition-exists.ts';
import { createExampleAddOn } from './examples.ts';
import { installNamespace } from './install-namespace.ts';
import { installStrategy } from './install-strategy.ts';
import { klusterletConfigName } from './klusterlet-config-name.ts';
import { placementExists } from './placement-exists.ts';
import { proxyPolicy } from './proxy-policy.ts';
import { clusterManagementAddOn, klusterletAddonConfig, managedClusterAddOn } from './subjects.ts';
import { versionFields } from './version-fields.ts';

const NAME = 'addon';

const RELEASE_CONSTRAINTS: readonly ReleaseConstraint[] = [
  { kind: CLUSTER_MANAGEMENT_ADD_ON, field: 'spec', keyword: 'required', range: { since: '2.14' } },
];

const SCHEMA_OPTIONS = {
  pack: NAME,
  project: 'OCM',
  subjects: [managedClusterAddOn, clusterManagementAddOn, klusterletAddonConfig],
  examples: {
    valid: createExampleAddOn({ configs: [] }),
    invalid: createExampleAddOn({ configs: [{ name: 'proxy' }] }),
    misspelled: createExampleAddOn({ config: [] }),
  },
};

export const addonPack = {
  name: NAME,
  create: (settings?: AcmSettings): Pack => ({
    name: NAME,
    summary: "Open Cluster Management's add-ons",
    controllers: [
      ...HUB_CONTROLLERS,
      ...toServiceAccountUsernames('open-cluster-management:klusterlet-addon-controller*'),
    ],
    platformAccounts: HUB_ACCOUNTS,
    rules: [
      ...createSchemaRules({
        ...SCHEMA_OPTIONS,
        release: { acm: createAcmRelease(settings), constraints: RELEASE_CONSTRAINTS },
      }),
      versionFields,
      clusterExists,
      definitionExists,
      installNamespace,
      configs,
      installStrategy,
      placementExists,
      klusterletConfigName,
      proxyPolicy,
    ],
  }),
} satisfies BuiltInPack;
