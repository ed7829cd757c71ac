import type { JsonObject } from '../../core/json.ts';
import { CHANNEL, GITOPS_CLUSTER, SUBSCRIPTION } from '../../kinds/app.ts';
import { createExampleObject } from '../shared/examples.ts';

const createMetadata = (name: string): JsonObject => ({ name, namespace: 'shop' });

export function createExampleChannel(spec: JsonObject = {}): JsonObject {
  return createExampleObject(CHANNEL, createMetadata('git'), {
    type: 'Git',
    pathname: 'https://git.example.com/shop.git',
    ...spec,
  });
}

export function createExampleSubscription(spec: JsonObject = {}): JsonObject {
  return createExampleObject(SUBSCRIPTION, createMetadata('web'), {
    channel: 'shop/git',
    placement: { local: true },
    ...spec,
  });
}

export function createExampleGitOpsCluster(placementRef: JsonObject = {}): JsonObject {
  return createExampleObject(GITOPS_CLUSTER, createMetadata('argo'), {
    argoServer: { argoNamespace: 'shop' },
    placementRef: {
      apiVersion: 'cluster.open-cluster-management.io/v1beta1',
      kind: 'Placement',
      name: 'web',
      ...placementRef,
    },
  });
}
