import { warning } from '../../core/finding.ts';
import { SYNTAX_RULE } from '../../core/source-facts.ts';
import { defineRule } from '../../core/rule.ts';
import { sourceFacts } from './subject.ts';

export const syntax = defineRule({
  ...SYNTAX_RULE,
  why: 'A malformed manifest of a kind that no rule covers gets a warning. One of a covered kind cannot be validated, so it fails the run with exit code 2 in every mode, unless --old has it too.',
  subject: sourceFacts,
  check({ syntaxError }, at) {
    if (!syntaxError) return [];
    const { message, location, isCovered } = syntaxError;
    return [{ ...warning(at, message), severity: isCovered ? 'deny' : 'warn', location }];
  },
});
