// The metadata of a custom resource or an embedded resource. The API server validates it regardless of the CRD.
import { required } from '../../core/finding.ts';
import { getListAt, stringAt, valueAt, type JsonObject } from '../../core/json.ts';
import * as names from '../../core/names.ts';
import { metaOf } from '../../core/object.ts';
import { Path } from '../../core/path.ts';
import type { ViolationCollector } from './violations.ts';
import { SchemaNode } from './schema-node.ts';

const [STRING, INTEGER, BOOLEAN] = [{ type: 'string' }, { type: 'integer' }, { type: 'boolean' }];
const TIME = { $ref: 'meta.Time' };
const STRING_MAP = { type: 'object', additionalProperties: STRING };
const createProperties = (keys: string, schema: object): object =>
  Object.fromEntries(keys.split(' ').map((key) => [key, schema]));
const createListSchema = (properties: object): object => ({ type: 'array', items: { type: 'object', properties } });

export const OBJECT_META = new SchemaNode(
  {
    type: 'object',
    properties: {
      ...createProperties('name generateName namespace selfLink uid resourceVersion', STRING),
      ...createProperties('generation deletionGracePeriodSeconds', INTEGER),
      ...createProperties('creationTimestamp deletionTimestamp', TIME),
      ...createProperties('labels annotations', STRING_MAP),
      finalizers: { type: 'array', items: STRING },
      ownerReferences: createListSchema({
        ...createProperties('apiVersion kind name uid', STRING),
        ...createProperties('controller blockOwnerDeletion', BOOLEAN),
      }),
      managedFields: createListSchema({
        ...createProperties('manager operation apiVersion fieldsType subresource', STRING),
        time: TIME,
        fieldsV1: {},
      }),
    },
  },
  { 'meta.Time': { ...STRING, format: 'date-time' } },
);

const METADATA_PATH = Path.of('metadata');

/**
 * Validates the top-level metadata of `object`, except labels and annotations, which the rule fleetgate/metadata
 * validates.
 */
export function validateRootMetadata(object: JsonObject, namespaced: boolean, violations: ViolationCollector): void {
  const { name, namespace } = metaOf(object);
  if ((valueAt(object, 'metadata', 'name') ?? '') === '' && !valueAt(object, 'metadata', 'generateName'))
    violations.add(() => required(METADATA_PATH.child('name'), 'set name'));
  validateName(name, names.dnsSubdomainFault, METADATA_PATH.child('name'), violations);
  if (namespaced) validateName(namespace, names.dnsLabelFault, METADATA_PATH.child('namespace'), violations);
  validateOwnersAndFinalizers(object, METADATA_PATH, violations);
}

/** Validates the type and metadata of an object under `x-kubernetes-embedded-resource`. */
export function validateEmbeddedResource(object: JsonObject, at: Path, violations: ViolationCollector): void {
  for (const [key, getError] of Object.entries({ apiVersion: getApiVersionError, kind: getKindError })) {
    if ((object[key] ?? '') === '') violations.add(() => required(at.child(key), `set ${key}`));
    validateName(stringAt(object, key), getError, at.child(key), violations);
  }
  const { name, namespace, labels, annotations } = metaOf(object);
  const metadataPath = at.child('metadata');
  validateName(name, names.getPathSegmentError, metadataPath.child('name'), violations);
  validateName(namespace, names.dnsLabelFault, metadataPath.child('namespace'), violations);
  const findings = [
    ...names.labelFindings(labels, metadataPath.child('labels')),
    ...names.validateAnnotations(annotations, metadataPath.child('annotations')),
  ];
  for (const finding of findings) violations.add(() => finding);
  validateOwnersAndFinalizers(object, metadataPath, violations);
}

function validateOwnersAndFinalizers({ metadata }: JsonObject, at: Path, violations: ViolationCollector): void {
  getListAt(metadata, 'finalizers').forEach((finalizer, index) => {
    const error = typeof finalizer === 'string' && names.labelKeyFault(finalizer);
    if (error) violations.addInvalidValue('name', finalizer, at.child('finalizers', index), OBJECT_META, error);
  });
  getListAt(metadata, 'ownerReferences').forEach((owner, index) => {
    for (const key of ['apiVersion', 'kind', 'name', 'uid']) {
      if ((valueAt(owner, key) ?? '') === '')
        violations.add(() => required(at.child('ownerReferences', index, key), `set ${key}`));
    }
  });
}

function validateName(
  name: string,
  getError: (name: string) => string | undefined,
  at: Path,
  violations: ViolationCollector,
): void {
  const error = name && getError(name);
  if (error) violations.addInvalidValue('name', name, at, OBJECT_META, error);
}

function getApiVersionError(apiVersion: string): string | undefined {
  return apiVersion.split('/', 3).length > 2 ? 'use VERSION or GROUP/VERSION' : undefined;
}

function getKindError(kind: string): string | undefined {
  return /^[a-z](?:[a-z\d-]{0,61}[a-z\d])?$/i.test(kind)
    ? undefined
    : 'use at most 63 letters or digits, such as "ConfigMap"';
}
