import type { BuiltInPack, Pack } from '../../core/pack.ts';
import { createAcmRelease, type AcmSettings } from '../../kinds/acm-release.ts';
import { GITOPS_CLUSTER } from '../../kinds/app.ts';
import { HUB_ACCOUNTS, toServiceAccountUsernames } from '../../kinds/ocm-accounts.ts';
import { createSchemaRules, type ReleaseConstraint } from '../shared/schema-rules.ts';
import { channelAddress } from './channel-address.ts';
import { channelExists } from './channel-exists.ts';
import { channelReference } from './channel-reference.ts';
import { createExampleChannel } from './examples.ts';
import { oneChannel } from './one-channel.ts';
import { placementExists } from './placement-exists.ts';
import { placementKind } from './placement-kind.ts';
import { placementNamespace } from './placement-namespace.ts';
import { channel, gitOpsCluster, subscription } from './subjects.ts';
import { subscriptionPlacement } from './subscription-placement.ts';
import { timeWindow } from './time-window.ts';

const NAME = 'app';

const RELEASE_CONSTRAINTS: readonly ReleaseConstraint[] = [
  // The controller defaults an empty value from 2.17, and the CRD requires the key until 5.1.
  { kind: GITOPS_CLUSTER, field: 'spec.argoServer.argoNamespace', keyword: 'minLength', range: { before: '2.17' } },
  { kind: GITOPS_CLUSTER, field: 'spec.argoServer.argoNamespace', keyword: 'required', range: { before: '5.1' } },
];

const SCHEMA_OPTIONS = {
  pack: NAME,
  project: 'OCM',
  subjects: [gitOpsCluster, subscription, channel],
  examples: {
    valid: createExampleChannel(),
    invalid: createExampleChannel({ type: 'Helm' }),
    misspelled: createExampleChannel({ secret: { name: 'git' } }),
  },
};

export const appPack = {
  name: NAME,
  create: (settings?: AcmSettings): Pack => ({
    name: NAME,
    summary: "Open Cluster Management's applications and its link to Argo CD",
    controllers: toServiceAccountUsernames(
      'open-cluster-management:multicluster-applications',
      'open-cluster-management:multicluster-operators',
    ),
    platformAccounts: [
      ...HUB_ACCOUNTS,
      ...toServiceAccountUsernames('open-cluster-management-agent-addon:application-manager*'),
    ],
    rules: [
      ...createSchemaRules({
        ...SCHEMA_OPTIONS,
        release: { acm: createAcmRelease(settings), constraints: RELEASE_CONSTRAINTS },
      }),
      placementKind,
      placementNamespace,
      placementExists,
      subscriptionPlacement,
      channelReference,
      channelExists,
      timeWindow,
      channelAddress,
      oneChannel,
    ],
  }),
} satisfies BuiltInPack;
