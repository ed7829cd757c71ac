// OpenShift's kube-compare describes a cluster in files that resemble manifests but are never applied.
import { basename, dirname, resolve } from 'node:path';
import { isObject, stringAt, valueAt } from '../core/json.ts';
import type { Source } from '../lang/yaml/source.ts';
import { COMPARISON_INDEX } from '../workspace/walk.ts';
import { parseDocumentValues } from '../workspace/file-set.ts';

const IGNORE_UNSPECIFIED_KEY = 'ignore-unspecified-fields';

/**
 * Returns the paths of the files that the reference configuration in `source` marks with `ignore-unspecified-fields`.
 */
export function listPartialComparisonFiles(source: Source): string[] {
  if (basename(source.path) !== COMPARISON_INDEX || !source.text.includes(IGNORE_UNSPECIFIED_KEY)) return [];
  const collectPaths = (value: unknown): string[] => {
    if (valueAt(value, 'config', IGNORE_UNSPECIFIED_KEY) === true) return [stringAt(value, 'path')];
    return Array.isArray(value) || isObject(value) ? Object.values(value).flatMap(collectPaths) : [];
  };
  return collectPaths(parseDocumentValues(source)).flatMap((path) =>
    path === '' ? [] : resolve(dirname(source.path), path),
  );
}
