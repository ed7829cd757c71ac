import { hasStatus } from '../../cluster/api-error.ts';
import { getApiPath } from '../../cluster/api-path.ts';
import type { KubeClient } from '../../cluster/client.ts';
import { getCachedQueryWithoutCopies } from '../../cluster/copies.ts';
import { Discovery } from '../../cluster/discovery.ts';
import { getErrorMessage } from '../../core/errors.ts';
import { getListAt, type JsonObject } from '../../core/json.ts';
import { findKind, getResourceName, type Kind } from '../../core/kind.ts';
import { metaOf, type Labels } from '../../core/object.ts';
import { unmetRequirement } from '../../core/selector.ts';
import { formatList } from '../../core/text.ts';
import { KINDS } from '../../kinds/index.ts';
import { NAMESPACE } from '../../kinds/kubernetes.ts';
import { createFailedCheck, createUncheckedCheck, type StatusCheck } from './check.ts';
import { getSelectorFields, listStoredEntries, type StoredEntry } from './entry-filters.ts';
import type { StoredRegistration } from './registration.ts';

type NamespaceLabels = ReadonlyMap<string, Labels>;

/**
 * Fails each entry whose selectors exclude every object of an installed resource. Sends no request if no entry has a
 * selector.
 */
export async function checkSelectors(client: KubeClient, registration: StoredRegistration): Promise<StatusCheck[]> {
  const entries = listStoredEntries(registration).filter(({ webhook }) => getSelectorFields(webhook).length > 0);
  if (entries.length === 0) return [];
  const checks = [];
  try {
    const [discovery, namespaces] = await Promise.all([Discovery.create(client), listNamespaceLabels(client)]);
    for (const entry of entries) checks.push(...(await checkEntrySelectors(client, discovery, namespaces, entry)));
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    const remediation = 'request the list permission on namespaces and on the resources that the entries name';
    checks.push(
      createUncheckedCheck('entries', `cannot evaluate the entries' selectors: ${getErrorMessage(error)}`, remediation),
    );
  }
  return checks;
}

async function checkEntrySelectors(
  client: KubeClient,
  discovery: Discovery,
  namespaces: NamespaceLabels,
  { title, webhook }: StoredEntry,
): Promise<StatusCheck[]> {
  const excludedResources = [];
  for (const kind of await findInstalledKinds(discovery, webhook))
    if (!(await selectsAnyObject(client, namespaces, webhook, kind))) excludedResources.push(getResourceName(kind));
  if (excludedResources.length === 0) return [];
  const selectors = formatList(getSelectorFields(webhook), 'and');
  const message = `${title} excludes all ${formatList(excludedResources, 'and')} by its ${selectors}`;
  return [
    createFailedCheck(
      'entries',
      message,
      'remove or widen the selector; to stop validating a kind, turn its rules off',
    ),
  ];
}

async function findInstalledKinds(discovery: Discovery, webhook: JsonObject): Promise<Kind[]> {
  const kinds = new Map<string, Kind>();
  for (const rule of getListAt(webhook, 'rules')) {
    const resources = getListAt(rule, 'resources');
    for (const group of getListAt(rule, 'apiGroups') as string[]) {
      for (const kind of await discovery.listKindsInGroup(group))
        if (resources.includes(kind.plural) || resources.includes('*')) kinds.getOrInsert(getResourceName(kind), kind);
    }
  }
  return [...kinds.values()];
}

/**
 * Returns whether the selectors of `webhook` match a stored object of `kind` or, if there is none, an unlabeled object
 * in any namespace.
 */
async function selectsAnyObject(
  client: KubeClient,
  namespaces: NamespaceLabels,
  webhook: JsonObject,
  kind: Kind,
): Promise<boolean> {
  const matchesSelector = (field: string, labels: Labels): boolean => !unmetRequirement(webhook[field] ?? {}, labels);
  const isSelected = (namespace: string, labels: Labels): boolean => {
    if (!matchesSelector('objectSelector', labels)) return false;
    if (kind.namespaced) return matchesSelector('namespaceSelector', namespaces.get(namespace) ?? {});
    // namespaceSelector applies to a Namespace's own labels, and to no other cluster-scoped object.
    return getResourceName(kind) !== getResourceName(NAMESPACE) || matchesSelector('namespaceSelector', labels);
  };
  const query = getCachedQueryWithoutCopies(findKind(KINDS, kind.group, kind.kind) ?? kind);
  let isEmpty = true;
  for await (const { items } of client.listPages(getApiPath(kind), { query, metadataOnly: true })) {
    if (items.map(metaOf).some(({ namespace, labels }) => isSelected(namespace, labels))) return true;
    isEmpty &&= items.length === 0;
  }
  return isEmpty && namespaces.keys().some((namespace) => isSelected(namespace, {}));
}

async function listNamespaceLabels(client: KubeClient): Promise<NamespaceLabels> {
  const namespaces = new Map<string, Labels>();
  for await (const { items } of client.listPages(getApiPath(NAMESPACE), { metadataOnly: true }))
    for (const { name, labels } of items.map(metaOf)) namespaces.set(name, labels);
  return namespaces;
}
