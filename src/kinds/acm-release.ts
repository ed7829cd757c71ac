// The ACM release that the hub packs validate for. A rule that uses it must list `multiClusterHubs` in its `reads`.
import { defineResource } from '../core/cluster.ts';
import { stringAt } from '../core/json.ts';
import { TargetRelease, type Product } from '../core/release.ts';
import { defineKind } from './definition.ts';

export const multiClusterHubs = defineResource({
  ...defineKind({
    group: 'operator.open-cluster-management.io',
    versions: ['v1'],
    kind: 'MultiClusterHub',
    namespaced: true,
  }),
  keep: ({ status }) => ({ version: stringAt(status, 'currentVersion') }),
});

export const ACM: Product = {
  name: 'ACM',
  oldestRelease: '2.12',
  configKey: 'packs.policy.acmVersion',
  detectVersion: ({ cluster }) => {
    const versions = new Set(cluster.known(multiClusterHubs).map(({ version }) => version));
    versions.delete('');
    // State files may describe several hubs.
    return versions.size === 1 ? [...versions][0] : undefined;
  },
};

/** Every built-in pack receives `packs.policy.acmVersion` among its settings. */
export interface AcmSettings {
  readonly acmVersion?: string | undefined;
}

export function createAcmRelease({ acmVersion }: AcmSettings = {}): TargetRelease {
  return new TargetRelease(ACM, acmVersion);
}
