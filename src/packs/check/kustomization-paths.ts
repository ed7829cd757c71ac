import { basename } from 'node:path';
import { notFound } from '../../core/finding.ts';
import { didYouMean, formatCount } from '../../core/text.ts';
import { defineRule } from '../../core/rule.ts';
import { sourceFacts } from './subject.ts';

export const kustomizationPaths = defineRule({
  id: 'check/kustomization-paths',
  summary: 'The files and directories that a kustomization lists should exist.',
  why: 'kustomize fails to build it, so nothing in it is applied.',
  subject: sourceFacts,
  // A pipeline may create the path before the build.
  severity: 'warn',
  check({ missingPaths }) {
    if (!missingPaths) return [];
    const { at, path, count, siblingNames, location } = missingPaths;
    const hint = didYouMean(basename(path), siblingNames);
    const countSuffix = count > 1 ? `; the same applies to ${formatCount(count - 1, 'more path')} here` : '';
    return [
      { ...notFound(at, path, `kustomize cannot build without this file or directory${hint}${countSuffix}`), location },
    ];
  },
});
