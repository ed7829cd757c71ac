import { getApiPath } from '../../cluster/api-path.ts';
import type { KubeClient } from '../../cluster/client.ts';
import { getCachedQueryWithoutCopies } from '../../cluster/copies.ts';
import { Discovery } from '../../cluster/discovery.ts';
import { formatListError } from '../../cluster/listed-state.ts';
import type { Resource } from '../../core/cluster.ts';
import { getErrorMessage, UserError } from '../../core/errors.ts';
import { getApiVersion, findKind, matchesKind, getResourceName } from '../../core/kind.ts';
import { KINDS } from '../../kinds/index.ts';
import { CLUSTER } from '../../kinds/ocm.ts';
import { generateSchemaFiles } from './schema-files.ts';
import type { SavedAnnotations } from './annotations.ts';
import { RESOURCES_DIRECTORY, serializeSnapshotFile } from './format.ts';
import { ResourceRecorder } from './recorder.ts';

export interface SnapshotContent {
  /** The text of each file, keyed by its path relative to the snapshot directory. */
  readonly files: Map<string, string>;
  objectCount: number;
  /** The names of the resources for which some rule needs a withheld value. */
  readonly withheld: string[];
}

/**
 * Reads the content of a snapshot from the cluster, one page at a time. Throws if any resource or schema is unreadable.
 */
export async function collectSnapshotContent(
  client: KubeClient,
  ruleResources: readonly Resource[],
  planResources: readonly Resource[],
  annotations: SavedAnnotations,
): Promise<SnapshotContent> {
  const discovery = await Discovery.create(client);
  const content: SnapshotContent = { files: new Map(), objectCount: 0, withheld: [] };
  // `plan` uses whole objects, so their apiVersion and kind must be saved.
  const typeResources = planResources.map((resource): Resource => ({
    ...resource,
    keep: ({ apiVersion, kind }) => ({ apiVersion, kind }),
  }));
  // Clusters come last, when the selectors and templates that read their annotations are known.
  const getSortRank = ({ group, kind }: Resource): number => Number(matchesKind(CLUSTER, group, kind));
  const resources = [...planResources, ...typeResources, ...ruleResources].sort(
    (a, b) => getSortRank(a) - getSortRank(b),
  );
  for (const [path, definitions] of Map.groupBy(resources, getResourceFilePath)) {
    const [first] = definitions;
    const { group, kind, onlyIn } = first;
    const copyLabel = findKind(KINDS, group, kind)?.copyLabel ?? first.copyLabel;
    const recorder = new ResourceRecorder(definitions, planResources.includes(first), annotations);
    await recordResource(client, discovery, { ...first, copyLabel }, recorder).catch((error: unknown) => {
      throw new UserError(formatListError(first, error));
    });
    const { fields, objects } = recorder.getResult();
    content.files.set(path, serializeSnapshotFile({ group, resourceKind: kind, onlyIn, copyLabel, fields, objects }));
    content.objectCount += objects.length;
    if (recorder.needsWithheld) content.withheld.push(getResourceName(first));
  }
  for await (const file of generateSchemaFiles(client, discovery)) {
    if ('error' in file)
      throw new UserError(
        `cannot read the schemas of ${file.group || 'the core group'}: ${getErrorMessage(file.error)}`,
      );
    content.files.set(file.path, file.text);
  }
  return content;
}

async function recordResource(
  client: KubeClient,
  discovery: Discovery,
  resource: Resource,
  recorder: ResourceRecorder,
): Promise<void> {
  for (const served of await discovery.findKinds(resource)) {
    const [version] = served.versions;
    const path = getApiPath(served, { version, namespace: served.namespaced ? resource.onlyIn : undefined });
    // The list items of a built-in kind omit apiVersion and kind.
    const type = { apiVersion: getApiVersion(served), kind: served.kind };
    for await (const { items } of client.listPages(path, { query: getCachedQueryWithoutCopies(resource) })) {
      for (const object of items) recorder.add({ ...object, ...type });
    }
  }
}

/**
 * Returns the relative file path for a resource; it contains no object name. The kind may come from a custom rule, so
 * it is escaped to be valid on any file system.
 */
function getResourceFilePath({ group, kind, onlyIn }: Resource): string {
  const name = [getResourceName({ group, plural: kind }), ...(onlyIn === undefined ? [] : [onlyIn])]
    .map((part) =>
      part.toLowerCase().replace(/^[.-]|[^a-z\d.-]/g, (character) => `%${character.charCodeAt(0).toString(16)}`),
    )
    .join('@');
  return `${RESOURCES_DIRECTORY}/${name}.json`;
}
