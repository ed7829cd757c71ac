import { defineRule } from '../../core/rule.ts';
import { TYPE_RULE } from '../../core/source-facts.ts';
import { sourceFacts } from './subject.ts';

export const apiVersionAndKind = defineRule({
  id: TYPE_RULE,
  summary: 'An object must have the apiVersion and kind that a cluster serves.',
  why: 'kubectl apply fails on any other. The message says what was probably meant, and the object is validated as that type.',
  subject: sourceFacts,
  check: ({ typeFindings = [] }) => typeFindings,
});
