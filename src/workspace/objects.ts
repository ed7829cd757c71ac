import { hasApiVersionAndKind } from '../core/object.ts';
import { devNull } from 'node:os';
import { UserError } from '../core/errors.ts';
import { isObject, stringAt, type JsonObject, type Segment } from '../core/json.ts';
import type { LoadedSources } from './files.ts';
import { parseWithPlaceholders } from '../lang/yaml/placeholders.ts';
import { splitDocuments, type SourceFragment } from '../lang/yaml/source.ts';
import { ParseError } from '../lang/yaml/values.ts';

/** An object and its path from the document root. */
export interface DocumentObject {
  readonly object: JsonObject;
  readonly path: readonly Segment[];
}

/** Returns `value`, or its items if it is a List. An item with no kind inherits the type of its `…List`. */
export function flattenListItems(value: unknown, path: readonly Segment[] = []): DocumentObject[] {
  if (!isObject(value)) return [];
  const { apiVersion, items } = value;
  const kind = stringAt(value, 'kind');
  if (!Array.isArray(items)) return kind.endsWith('List') && items === null ? [] : [{ object: value, path }];
  const itemKind = kind.replace(/List$/, '');
  return items.flatMap((item: unknown, index) => {
    const typedItem = itemKind !== '' && isObject(item) && !item.kind ? { apiVersion, ...item, kind: itemKind } : item;
    return flattenListItems(typedItem, [...path, 'items', index]);
  });
}

/** Returns an error message if `object` is unusable, and otherwise undefined. */
export type ObjectValidator = (object: JsonObject) => string | undefined;

/** Returns every object in the sources loaded from `paths`, with Lists flattened. Throws on any read or parse error. */
export function parseSourceObjects(
  { sources, failures, isEmpty }: LoadedSources,
  paths: readonly string[],
  validate?: ObjectValidator,
): JsonObject[] {
  if (failures.length > 0) throw new UserError(failures.join('; '));
  if (isEmpty) throw new UserError(formatNoFilesError(paths));
  const blankSource = sources.find(({ text, path }) => text.trim() === '' && path !== devNull);
  if (blankSource)
    throw new UserError(
      `${blankSource.file} is empty, so the command that wrote it may have failed; for no objects, write an empty List`,
    );
  return sources.flatMap((source) =>
    splitDocuments(source).flatMap((document) => parseDocumentObjects(document, validate)),
  );
}

export function formatNoFilesError(paths: readonly string[]): string {
  return `found no .yaml, .yml or .json file in ${paths.join(', ')}`;
}

function parseDocumentObjects(
  { source, text, toSourceOffset }: SourceFragment,
  validate?: ObjectValidator,
): JsonObject[] {
  const isExplicit = source.origin !== 'found';
  // Skips JSON that is not a manifest, such as lock files and settings files with comments.
  if (!isExplicit && /\.json$/i.test(source.file) && !/"(?:apiVersion|kind)"/i.test(source.text)) return [];
  try {
    const { value } = parseWithPlaceholders(text);
    const objects = flattenListItems(value).map(({ object }) => object);
    if (isExplicit && value !== null && !(isObject(value) && objects.every(hasApiVersionAndKind))) {
      throw new ParseError('this is not an object with an apiVersion and a kind, or a List of them', text.search(/\S/));
    }
    const typedObjects = objects.filter(hasApiVersionAndKind);
    for (const object of typedObjects) {
      const message = validate?.(object);
      if (message !== undefined) throw new ParseError(message, text.search(/\S/));
    }
    return typedObjects;
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    throw new UserError(
      `cannot read ${source.file}:${source.getPosition(toSourceOffset(error.offset)).line}: ${error.message}`,
    );
  }
}
