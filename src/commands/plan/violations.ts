import { TYPE_RULE } from '../../core/source-facts.ts';
import type { ScanResult } from '../../report/result.ts';
import { FileSet } from '../../workspace/file-set.ts';
import type { FileNote } from './plan-item.ts';

/**
 * Returns the findings in the changed files for which the hub may deny a file: errors and unknown fields.
 * @param checkFiles Validates files as `check` does.
 */
export async function findViolations(
  { workspace, paths, sources, context }: FileSet,
  oldFiles: FileSet | undefined,
  checkFiles: (files: FileSet) => Promise<ScanResult>,
): Promise<FileNote[]> {
  const oldTexts = new Set(oldFiles?.sources.map(({ text }) => text));
  const { changed, unchanged = [] } = Object.groupBy(sources, ({ text }) =>
    oldTexts.has(text) ? 'unchanged' : 'changed',
  );
  if (!changed) return [];
  const { findings } = await checkFiles(new FileSet(workspace, paths, changed, [...context, ...unchanged]));
  // A wrong apiVersion or kind already makes the plan incomplete.
  return findings
    .filter(({ severity, rule }) => (severity === 'deny' || rule.endsWith('/unknown-fields')) && rule !== TYPE_RULE)
    .map(({ object, field, message, rule }) => ({ file: object.file ?? '', reason: `${field}: ${message} [${rule}]` }));
}
