import { warning } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { sourceFacts } from './subject.ts';

export const duplicateKey = defineRule({
  id: 'check/duplicate-key',
  summary: 'A key should appear only once.',
  why: 'kubectl keeps only the last value, and kustomize rejects the file.',
  subject: sourceFacts,
  severity: 'warn',
  check: ({ duplicateKeys = [] }) =>
    duplicateKeys.map(({ at, firstLine, location }) => ({
      ...warning(at, `this key is duplicated, so its value on line ${firstLine} is lost; keep one, or merge the two`),
      location,
    })),
});
