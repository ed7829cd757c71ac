import { Path } from '../../core/path.ts';
import { defineSubject } from '../../core/rule.ts';
import type { SourceFacts } from '../../core/source-facts.ts';

export const sourceFacts = defineSubject<SourceFacts>({
  name: 'source text',
  kinds: [],
  inSourceText: true,
  locate: ({ sourceFacts: value }) => value && { value, at: Path.root },
});
