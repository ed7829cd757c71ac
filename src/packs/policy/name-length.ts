import { tooLong } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { formatCount } from '../../core/text.ts';
import { createExamplePolicy } from './examples.ts';
import { policy } from './subjects.ts';

/** A label value has at most 63 characters, including the ".". */
const MAX_COMBINED_LENGTH = 62;

export const nameLength = defineRule({
  id: 'policy/name-length',
  summary: `A Policy's namespace and name must have at most ${MAX_COMBINED_LENGTH} characters together.`,
  why: 'NAMESPACE.NAME is the value of a label on each copy of the Policy, so a longer one reaches no cluster.',
  subject: policy,
  dependsOn: ['metadata.namespace'],
  check: (_, at, context) => {
    const { name } = context.meta;
    // A name of the maximum length is too long with any namespace, so the namespace need not be known.
    const excess =
      name.length +
      (name.length >= MAX_COMBINED_LENGTH ? context.meta.namespace : context.namespace).length -
      MAX_COMBINED_LENGTH;
    if (excess <= 0 && name.length < MAX_COMBINED_LENGTH) return [];
    const remediation = `the namespace and the name may have ${MAX_COMBINED_LENGTH} characters together; shorten them by at least ${formatCount(Math.max(excess, 1), 'character')}`;
    return [tooLong(at.child('metadata', 'name'), remediation)];
  },
  examples: {
    failing: {
      object: createExamplePolicy(undefined, {}, 'settings-of-the-tills-in-all-stores-in-spain-and-portugal'),
    },
    passing: { object: createExamplePolicy(undefined, {}, 'till-settings') },
  },
});
