// Determines which fields of which objects a kustomization's patches, replacements and transformers set.
import { resolve } from 'node:path';
import { isObject, getListAt, stringAt, valueAt, type JsonObject } from '../../core/json.ts';
import { getGroupVersionKind } from '../../core/object.ts';
import { Source } from '../../lang/yaml/source.ts';
import { ANY_SEGMENT, type FieldPath } from '../../core/field-set.ts';
import { parseDocumentValues, type FileSet } from '../../workspace/file-set.ts';

export interface Edit {
  readonly target: unknown;
  readonly rejects?: readonly unknown[];
  /** An empty field path denotes the whole object, which is deleted or replaced. */
  readonly fields: readonly FieldPath[];
}

/** The source of a patch or a replacement: a file `path`, or inline `text`. */
export interface ContentReference {
  readonly path?: string;
  readonly text?: string;
}

/** A kustomization's `patches` run before it renames and labels its objects, and its other edits after. */
export interface Edits {
  readonly early: readonly Edit[];
  readonly late: readonly Edit[];
}

/** The config of a transformer, and the base directory of its paths. */
export interface Transformer {
  readonly config: unknown;
  readonly directory: string;
}

export interface PatchFile {
  readonly path: string;
  /** '' if the patch's target specifies no kind. */
  readonly targetKind: string;
}

export function parseContentReference(entry: unknown, directory: string): ContentReference {
  const rawValue = stringAt(entry) || stringAt(entry, 'path');
  if (rawValue !== '' && !/\n|^\s*\{/.test(rawValue)) return { path: resolve(directory, rawValue) };
  return { text: rawValue || stringAt(entry, 'patch') || stringAt(entry, 'jsonOp') };
}

export function readReferencedContent({ path, text = '' }: ContentReference, files: FileSet): unknown[] {
  return parseDocumentValues(path === undefined ? new Source('', text) : files.getSource(path));
}

function listEarlyPatches(config: unknown): unknown[] {
  return [...getListAt(config, 'patchesStrategicMerge'), ...getListAt(config, 'patches')];
}

function listTransformerPatches(config: unknown): unknown[] {
  const kind = stringAt(config, 'kind');
  if (kind === 'PatchStrategicMergeTransformer')
    return [...getListAt(config, 'paths'), { patch: valueAt(config, 'patches') }];
  return kind === 'PatchTransformer' || kind === 'PatchJson6902Transformer' ? [config] : [];
}

export function collectPatchFiles(kustomization: Transformer, transformers: readonly Transformer[]): PatchFile[] {
  const toPatchFiles = (entries: readonly unknown[], directory: string): PatchFile[] =>
    entries.flatMap((entry) => {
      const { path } = parseContentReference(entry, directory);
      return path === undefined ? [] : { path, targetKind: stringAt(entry, 'target', 'kind') };
    });
  return [
    ...toPatchFiles(
      [...listEarlyPatches(kustomization.config), ...getListAt(kustomization.config, 'patchesJson6902')],
      kustomization.directory,
    ),
    ...transformers.flatMap(({ config, directory }) => toPatchFiles(listTransformerPatches(config), directory)),
  ];
}

export function collectEdits(kustomization: Transformer, transformers: readonly Transformer[], files: FileSet): Edits {
  const listPatchEdits = (entries: readonly unknown[], directory: string): Edit[] =>
    entries.flatMap((entry) =>
      readReferencedContent(parseContentReference(entry, directory), files).map((patch) =>
        createPatchEdit(patch, entry),
      ),
    );
  const listReplacementEdits = ({ config, directory }: Transformer): Edit[] =>
    getListAt(config, 'replacements')
      .flatMap((entry) => [entry, ...readReferencedContent(parseContentReference(entry, directory), files).flat()])
      .flatMap((replacement) => getListAt(replacement, 'targets').map(createReplacementEdit));
  return {
    early: listPatchEdits(listEarlyPatches(kustomization.config), kustomization.directory),
    late: [
      ...listPatchEdits(getListAt(kustomization.config, 'patchesJson6902'), kustomization.directory),
      ...listReplacementEdits(kustomization),
      ...transformers.flatMap((transformer) => [
        ...listPatchEdits(listTransformerPatches(transformer.config), transformer.directory),
        ...listReplacementEdits(transformer),
        ...listFieldSpecEdits(transformer.config),
      ]),
    ],
  };
}

/** Returns the edit that `patch` performs. It is a strategic merge patch or a list of JSON Patch operations. */
export function createPatchEdit(patch: unknown, entry?: unknown): Edit {
  const target = valueAt(entry, 'target');
  if (!isObject(patch)) return { target, fields: getListAt(patch).flatMap(getOperationFields) };
  const { group, kind } = getGroupVersionKind(patch);
  const [name, namespace] = ['name', 'namespace'].map((key) => valueAt(patch, 'metadata', key));
  const allowsNameChange = valueAt(entry, 'options', 'allowNameChange') === true;
  const isIdentity = ([first, second]: FieldPath): boolean =>
    first === 'apiVersion' ||
    first === 'kind' ||
    (first === 'metadata' && (second === 'namespace' || (second === 'name' && !allowsNameChange)));
  return {
    target: target ?? { group, kind, name, namespace },
    fields: listLeafFields(patch).filter((field) => !isIdentity(field)),
  };
}

/** Returns the leaf fields that `patch` sets. A merge patch replaces the lists of a custom resource entirely. */
function listLeafFields(patch: JsonObject): FieldPath[] {
  if (patch.$patch === 'delete' || patch.$patch === 'replace') return [[]];
  return Object.entries(patch).flatMap(([key, child]) => {
    const childFields = isObject(child) ? listLeafFields(child) : [];
    // An empty object creates the key, and does not change its existing content.
    return childFields.length > 0
      ? childFields.map((field) => [key, ...field])
      : [isObject(child) ? [key, '-'] : [key]];
  });
}

function getOperationFields(operation: unknown): FieldPath[] {
  const op = stringAt(operation, 'op');
  if (op === 'test' || op === '') return [];
  return (op === 'move' ? ['path', 'from'] : ['path']).map((key) => {
    const [, ...escaped] = stringAt(operation, key).split('/');
    const field = escaped.map((segment) => segment.replaceAll('~1', '/').replaceAll('~0', '~'));
    // Inserting a list item does not change the other items.
    return op === 'add' && /^\d+$/.test(field.at(-1) ?? '') ? [...field.slice(0, -1), '-'] : field;
  });
}

function createReplacementEdit(target: unknown): Edit {
  const paths = getListAt(target, 'fieldPaths').map((path) => stringAt(path));
  const fields = (paths.length > 0 ? paths : ['metadata.name']).map(parseFieldPath).filter((field) => field.length > 0);
  return { target: valueAt(target, 'select'), rejects: getListAt(target, 'reject'), fields };
}

/**
 * Parses a replacement's field path, such as `spec.taints.[key=infra].value`, `metadata.labels.[example.com/team]` or
 * `metadata.labels.example\.com/team`.
 */
function parseFieldPath(path: string): FieldPath {
  const keys = path.match(/\[[^[\]]*\]|(?:\\\.|[^.])+/g) ?? [];
  return keys.map((key) => (key.includes('=') ? ANY_SEGMENT : key.replace(/^\[|\]$|\\(?=\.)/g, '')));
}

/** Returns the edits of a transformer that sets labels, names or namespaces at the paths in its `fieldSpecs`. */
function listFieldSpecEdits(config: unknown): Edit[] {
  const map = valueAt(config, 'labels') ?? valueAt(config, 'annotations');
  return getListAt(config, 'fieldSpecs').flatMap((spec) => {
    const keys = stringAt(spec, 'path').match(/(?:\\\/|[^/])+/g) ?? [];
    const field = keys.flatMap((key) =>
      key.endsWith('[]') ? [key.slice(0, -2), ANY_SEGMENT] : [key.replaceAll('\\/', '/')],
    );
    const fields = isObject(map) ? Object.keys(map).map((key) => [...field, key]) : [field];
    return field.length > 0 ? { target: spec, fields } : [];
  });
}
