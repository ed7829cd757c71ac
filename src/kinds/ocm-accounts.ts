// The service accounts of OCM and ACM, shared by several packs.

export function toServiceAccountUsernames(...names: readonly string[]): string[] {
  return names.map((name) => `system:serviceaccount:${name}`);
}

/** OCM's hub controllers, and those that Red Hat's multicluster engine adds. */
export const HUB_CONTROLLERS = toServiceAccountUsernames('open-cluster-management-hub:*', 'multicluster-engine:*');

/** Includes ACM's application manager and the clusters' agents, which apply user-authored objects. */
export const HUB_ACCOUNTS = [
  ...HUB_CONTROLLERS,
  ...toServiceAccountUsernames('open-cluster-management:*', 'open-cluster-management-backup:*'),
  'system:open-cluster-management:*',
];
