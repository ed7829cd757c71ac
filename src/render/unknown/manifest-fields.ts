// Computes what a file leaves unknown about a manifest: placeholders, template actions and branches, and patches.
import { ANY_SEGMENT, FieldSet, type FieldPath } from '../../core/field-set.ts';
import { stringAt } from '../../core/json.ts';
import {
  findUnknownFields,
  UnknownFields,
  type PathSet,
  type UnknownField,
  type UnknownFieldsOptions,
} from '../../core/unknown-fields.ts';
import type { Builds } from '../kustomize/builds.ts';
import { createPatchEdit } from '../kustomize/edits.ts';
import type { Layout } from '../layout.ts';
import type { SourceObject } from '../source-objects.ts';
import { isPossiblePlaceholderName, type Placeholders } from './placeholders.ts';

const JINJA_STATEMENT = /\{%[-+]? ?(?:end)?(?:raw|if|for|set)\b/;

type ObjectInBuilds = SourceObject & { readonly builds: Builds | undefined };

/** @param isPolicy Whether `{{ … }}` may be a policy template, which rules validate, instead of a placeholder. */
export function createManifestUnknownFields(
  manifest: ObjectInBuilds,
  isPolicy: boolean,
  layout: Layout,
  placeholders: Placeholders,
): UnknownFields {
  const { object, locator, path: objectPath } = manifest;
  const { text, tokens, isCertain } = locator.document;
  const patches = describePatches(manifest, layout);
  const findPlaceholderFields = (): UnknownField[] => {
    const isPlaceholder =
      isPolicy && !isExternalTemplate(manifest) ? placeholders.hasPolicyPlaceholder : placeholders.hasPlaceholder;
    return findUnknownFields(
      object,
      'placeholder',
      (value) => isPlaceholder(value) || tokens?.occursIn(value) === true,
    );
  };
  const toDocumentPath = (path: FieldPath): FieldPath => [...objectPath, ...path];
  return new UnknownFields({
    findFields: () => [
      ...(tokens ||
      placeholders.mayHavePlaceholder(text) ||
      placeholders.hasPlaceholder(stringAt(object, 'metadata', 'namespace'))
        ? findPlaceholderFields()
        : []),
      ...(patches?.findFields?.() ?? []),
    ],
    syntax: { tokens, isPlaceholder: placeholders.hasPlaceholder },
    mayBePlaceholder: isPossiblePlaceholderName,
    isLineUnknown: ({ path, offset }) => placeholders.hasPlaceholderInTemplateLine(stringAt(object, ...path), offset),
    arePrintedTogether:
      isCertain &&
      ((paths, position) =>
        locator.isCertain(
          paths.map(toDocumentPath),
          position && locator.getDocumentOffset(toDocumentPath(position.path), position.offset),
        )),
    isPatchedInAllBuilds: patches?.isPatchedInAllBuilds,
  });
}

/** Returns whether a tool such as Ansible renders the `{{ … }}` in a policy's file before ACM receives the policy. */
export function isExternalTemplate({ object, locator, applyMode }: SourceObject): boolean {
  const isRendered = (key: string): boolean => /\{\{(?!hub)/.test(stringAt(object, 'metadata', key));
  return (!applyMode && (isRendered('name') || isRendered('namespace'))) || JINJA_STATEMENT.test(locator.document.text);
}

/** Describes the fields that kustomize or a generator overwrites in the manifest, or in its container. */
function describePatches(manifest: ObjectInBuilds, layout: Layout): UnknownFieldsOptions | undefined {
  const { builds, applyMode, pathInOuter } = manifest;
  const { object, locator } = manifest.outer ?? manifest;
  const { patches = [] } = applyMode ? layout.getRole(locator.document.source) : {};
  if (!builds && patches.length === 0) return undefined;
  const generatorPaths = patches
    .filter((patch) => ['', stringAt(object, 'kind')].includes(stringAt(patch, 'kind')))
    .flatMap((patch) => createPatchEdit(patch).fields);
  const overlapsManifest = (path: FieldPath): boolean =>
    path
      .slice(0, pathInOuter.length)
      .every((key, depth) => key === ANY_SEGMENT || String(key) === String(pathInOuter[depth]));
  const fields = [...generatorPaths, ...(builds?.stages.flatMap(({ patched }) => patched) ?? [])]
    .filter(overlapsManifest)
    .map((path): UnknownField => ({ path: path.slice(pathInOuter.length), cause: 'patch' }));
  if (fields.length === 0) return undefined;
  const generatorFields = new FieldSet(generatorPaths);
  const toManifestPaths = (patched: FieldSet): PathSet => ({
    covers: (path) => patched.covers([...pathInOuter, ...path]),
    overlaps: (path) => patched.overlaps([...pathInOuter, ...path]),
  });
  return {
    findFields: () => fields,
    isPatchedInAllBuilds: (predicate) =>
      predicate(toManifestPaths(generatorFields)) ||
      builds?.isPatchedInAllBuilds((patched) => predicate(toManifestPaths(patched))) === true,
  };
}
