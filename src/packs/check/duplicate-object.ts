import { warning } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { sourceFacts } from './subject.ts';

export const duplicateObject = defineRule({
  id: 'check/duplicate-object',
  summary: 'A kustomization should include each object once.',
  why: 'kustomize fails to build it, or if the versions differ, one overwrites the other in the cluster.',
  subject: sourceFacts,
  severity: 'warn',
  check({ duplicateDefinition }, at) {
    if (!duplicateDefinition) return [];
    const { kustomizationFile, firstFile, location } = duplicateDefinition;
    const message = `${kustomizationFile} gets this object from ${firstFile} too; keep one, or make the other a patch`;
    return [{ ...warning(at.child('metadata', 'name'), message), location }];
  },
});
