import { defineRule } from '../../../core/rule.ts';
import { createValueExamples } from './examples.ts';
import { goTemplates } from './subject.ts';

export const templateSyntax = defineRule({
  id: 'policy/template-syntax',
  summary: "A policy's hub and managed-cluster templates must parse.",
  why: 'The hub stores the policy without parsing its templates. It then reports a template error on every cluster, and applies nothing.',
  subject: goTemplates,
  examples: createValueExamples('{{ fromClusterClaim "name }}', '{{ fromClusterClaim "name" }}'),
  check: ({ violations }) => violations,
});
