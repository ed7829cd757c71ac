import { invalid, tooLong, type Finding } from '../../core/finding.ts';
import { valueAt, type JsonObject } from '../../core/json.ts';
import { getApiVersion, findKind } from '../../core/kind.ts';
import { validateAnnotations, dnsLabelFault, labelFindings, getPathSegmentError } from '../../core/names.ts';
import type { Labels } from '../../core/object.ts';
import { Path } from '../../core/path.ts';
import { defineRule, defineSubject, type Context } from '../../core/rule.ts';
import { formatCount } from '../../core/text.ts';
import { KINDS } from '../../kinds/index.ts';
import { HEALTH_CHECK } from '../../kinds/machine-api.ts';
import { schema, type ObjectMetadata } from '../../schema/generated/common/metadata.ts';
import { decodeWithSchema } from '../../schema/read.ts';

const METADATA_PATH = Path.of('metadata');
const MAX_ANNOTATION_BYTES = 256 * 1024;

const objectMetadata = defineSubject<ObjectMetadata>({
  name: 'object-metadata',
  kinds: [],
  inEveryObject: true,
  locate: ({ object }) => decodeWithSchema(schema, valueAt(object, 'metadata') ?? {}, METADATA_PATH),
});

function validateNameAndNamespace(
  { name, namespace }: ObjectMetadata,
  { group, kind, definition }: Context,
): Finding[] {
  const known = definition.getNameError ? definition : findKind(KINDS, group, kind);
  const nameError = name && (known?.getNameError ?? getPathSegmentError)(name);
  // The API server drops the namespace of a cluster-scoped object without validating it.
  const namespaceError = namespace && known?.namespaced && dnsLabelFault(namespace);
  return [
    ...(nameError ? [invalid(METADATA_PATH.child('name'), name, `not a name for this kind; ${nameError}`)] : []),
    ...(namespaceError
      ? [invalid(METADATA_PATH.child('namespace'), namespace, `not the name of a namespace; ${namespaceError}`)]
      : []),
  ];
}

/**
 * Returns `map` without the keys that end in `-` if the object is embedded: OCM's work agent treats those as removals.
 */
function omitRemovalKeys(map: Labels | undefined, { embedded }: Context): Labels | undefined {
  return map && embedded ? Object.fromEntries(Object.entries(map).filter(([key]) => !key.endsWith('-'))) : map;
}

function validateAnnotationSize(annotations: Labels = {}): Finding[] {
  let bytes = 0;
  for (const key in annotations) bytes += Buffer.byteLength(key) + Buffer.byteLength(annotations[key] ?? '');
  if (bytes <= MAX_ANNOTATION_BYTES) return [];
  return [
    tooLong(
      METADATA_PATH.child('annotations'),
      `together they may have at most ${formatCount(MAX_ANNOTATION_BYTES, 'byte')}; shorten or remove some`,
    ),
  ];
}

const createExampleWithLabels = (labels: JsonObject): JsonObject => ({
  apiVersion: getApiVersion(HEALTH_CHECK),
  kind: HEALTH_CHECK.kind,
  metadata: { name: 'workers', namespace: 'openshift-machine-api', labels },
  spec: { selector: { matchLabels: { pool: 'a' } } },
});

export const metadata = defineRule({
  id: 'fleetgate/metadata',
  summary: "An object's name, namespace, labels and annotations must be ones that the API server accepts.",
  why: 'The API server checks them only when the object reaches it: after the merge for a file, and on the managed cluster for a manifest in a ManifestWork.',
  subject: objectMetadata,
  filesOnly: true,
  check: (value, at, context) => [
    ...(context.locate(objectMetadata)?.violations ?? []),
    ...validateNameAndNamespace(value, context),
    ...labelFindings(omitRemovalKeys(value.labels, context), at.child('labels')),
    ...validateAnnotations(omitRemovalKeys(value.annotations, context), at.child('annotations')),
    ...validateAnnotationSize(value.annotations),
  ],
  examples: {
    failing: { object: createExampleWithLabels({ audited: true }) },
    passing: { object: createExampleWithLabels({ audited: 'true' }) },
  },
});
