import type { BuiltInPack, Pack } from '../../core/pack.ts';
import { createAcmRelease, type AcmSettings } from '../../kinds/acm-release.ts';
import { HUB_ACCOUNTS, HUB_CONTROLLERS, toServiceAccountUsernames } from '../../kinds/ocm-accounts.ts';
import { acceptPermission } from './accept-permission.ts';
import { autoDetectLabels } from './auto-detect-labels.ts';
import { bindPermission } from './bind-permission.ts';
import { bindingName } from './binding-name.ts';
import { clusterName } from './cluster-name.ts';
import { clusterUrls } from './cluster-urls.ts';
import { deletedSetIsEmpty } from './deleted-set-is-empty.ts';
import { executePermission } from './execute-permission.ts';
import { jobUpdate } from './job-update.ts';
import { joinPermission } from './join-permission.ts';
import { manifestConfigs } from './manifest-configs.ts';
import { manifestIdentity } from './manifest-identity.ts';
import { nameLabel } from './name-label.ts';
import { namespaceNotTerminating } from './namespace-not-terminating.ts';
import { orphaningRules } from './orphaning-rules.ts';
import { placementBindings } from './placement-bindings.ts';
import { placementCel } from './placement-cel.ts';
import { placementPrioritizers } from './placement-prioritizers.ts';
import { placementRuleBody } from './placement-rule-body.ts';
import { placementSelectors } from './placement-selectors.ts';
import { placementTolerations } from './placement-tolerations.ts';
import { createReplicaSetNameRule } from './replica-set-name.ts';
import { replicaSetPlacements } from './replica-set-placements.ts';
import { setExists } from './set-exists.ts';
import { setSelector } from './set-selector.ts';
import { createUniqueManifestsRule } from './unique-manifests.ts';
import { uniqueTaintKeys } from './unique-taint-keys.ts';
import { unknownFields } from './unknown-fields.ts';
import { validFields } from './valid-fields.ts';
import { workNamespace } from './work-namespace.ts';
import { workNotEmpty } from './work-not-empty.ts';
import { createWorkSizeRule } from './work-size.ts';

const NAME = 'ocm';

export interface OcmSettings extends AcmSettings {
  readonly manifestLimit?: number;
}

/** The default limit of OCM's work webhook, in bytes. */
const DEFAULT_MANIFEST_LIMIT = 500 * 1024;

export const ocmPack = {
  name: NAME,
  settings: {
    manifestLimit: {
      description: 'The maximum total size of the manifests in one ManifestWork, in bytes.',
      type: 'integer',
      minimum: 1,
      default: DEFAULT_MANIFEST_LIMIT,
    },
  },
  create: ({ manifestLimit = DEFAULT_MANIFEST_LIMIT, ...settings }: OcmSettings = {}): Pack => ({
    name: NAME,
    summary: 'Open Cluster Management',
    controllers: HUB_CONTROLLERS,
    platformAccounts: HUB_ACCOUNTS,
    restoreAccounts: toServiceAccountUsernames('open-cluster-management-backup:velero'),
    rules: [
      validFields,
      unknownFields,
      nameLabel,
      clusterName,
      clusterUrls,
      uniqueTaintKeys,
      namespaceNotTerminating,
      acceptPermission,
      joinPermission,
      setExists,
      setSelector,
      deletedSetIsEmpty,
      bindingName,
      bindPermission,
      placementTolerations,
      placementSelectors,
      placementRuleBody,
      placementCel,
      placementPrioritizers,
      placementBindings,
      workNotEmpty,
      createWorkSizeRule(manifestLimit),
      manifestIdentity,
      createUniqueManifestsRule(createAcmRelease(settings)),
      executePermission,
      workNamespace,
      manifestConfigs,
      orphaningRules,
      jobUpdate,
      createReplicaSetNameRule(createAcmRelease(settings)),
      replicaSetPlacements,
      autoDetectLabels,
    ],
  }),
} satisfies BuiltInPack;
