import { stringAt } from '../core/json.ts';
import type { Kind, Reference } from '../core/kind.ts';
import { dnsSubdomainFault } from '../core/names.ts';
import { schema as channel } from '../schema/generated/app/channel.ts';
import { schema as gitOpsCluster } from '../schema/generated/app/gitops-cluster.ts';
import { schema as subscription } from '../schema/generated/app/subscription.ts';
import { defineKind } from './definition.ts';
import { PLACEMENT } from './ocm.ts';
import { PLACEMENT_RULE } from './policy.ts';

const APP = {
  group: 'apps.open-cluster-management.io',
  versions: ['v1'],
  namespaced: true,
  getNameError: dnsSubdomainFault,
} as const;

/**
 * Returns the reference from the `placementRef` under `path` to the kind `to`. It applies if its `kind` is in `kinds`.
 */
function createPlacementReference(path: readonly string[], to: Kind, kinds = [to.kind]): Reference {
  return {
    path: [...path, 'placementRef', 'name'],
    to,
    in: 'own-namespace',
    resolveTarget: (name, reference) => (kinds.includes(stringAt(reference, 'kind')) ? { name } : undefined),
  };
}

export const CHANNEL_FIELDS = ['channel', 'secondaryChannel'] as const;

/** Parses `NAMESPACE/NAME`. Returns undefined for any other `text`. */
export function parseChannelReference(text: string): { namespace: string; name: string } | undefined {
  const [, namespace, name] = /^([^/]+)\/([^/]+)$/.exec(text) ?? [];
  return namespace && name ? { namespace, name } : undefined;
}

export const GITOPS_CLUSTER = defineKind({
  ...APP,
  versions: ['v1beta1'],
  kind: 'GitOpsCluster',
  schema: gitOpsCluster,
  references: [createPlacementReference(['spec'], PLACEMENT)],
});

export const CHANNEL = defineKind({ ...APP, kind: 'Channel', hasAmbiguousName: true, schema: channel });

export const SUBSCRIPTION = defineKind({
  ...APP,
  kind: 'Subscription',
  hasAmbiguousName: true,
  schema: subscription,
  references: [
    createPlacementReference(['spec', 'placement'], PLACEMENT),
    createPlacementReference(['spec', 'placement'], PLACEMENT_RULE, [PLACEMENT_RULE.kind, '']),
    ...CHANNEL_FIELDS.map((field): Reference => ({
      path: ['spec', field],
      to: CHANNEL,
      in: 'own-namespace',
      resolveTarget: parseChannelReference,
    })),
  ],
});

export const APP_KINDS: readonly Kind[] = [GITOPS_CLUSTER, CHANNEL, SUBSCRIPTION];
