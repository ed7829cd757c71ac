import { duplicates, invalid, required } from '../../../core/finding.ts';
import { createProviderExamples } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { aws } from './platform.ts';

const NAME_TAG_REMEDIATION = "the provider drops this tag, and sets it to the Machine's name; use another name";
const teamTag = { name: 'team', value: 'storage' };

export const awsTags = createProviderRule(aws, {
  id: 'machine-api/aws-tags',
  summary: 'Each AWS tag should have a unique name, other than Name.',
  why: 'Only the first value of a repeated name is used, EC2 rejects a tag with no name, and the provider drops a Name tag.',
  severity: 'warn',
  check: ({ tags }, at) => {
    if (!tags) return [];
    const findings = duplicates(tags, 'name', at.child('tags'), 'only the first value is used; remove one');
    tags.forEach(({ name }, index) => {
      if (!name) findings.push(required(at.child('tags', index, 'name'), 'name the tag, or remove it'));
      if (name === 'Name') findings.push(invalid(at.child('tags', index, 'name'), name, NAME_TAG_REMEDIATION));
    });
    return findings;
  },
  examples: createProviderExamples(aws, { tags: [teamTag, { name: 'team', value: 'web' }] }, { tags: [teamTag] }),
});
