import { invalid } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { aws } from './aws/platform.ts';
import { createProviderExamples } from './examples.ts';
import { findStrings } from './string-search.ts';
import { providerSpec } from './subjects.ts';

const PLACEHOLDER_PATTERN = /<\w[^<>\n]{0,80}>|\$\{\w{1,80}\}/;
/** Keys whose values may contain placeholder syntax intentionally, as a startup script does. */
const FREE_TEXT_KEYS = new Set<unknown>(['metadata', 'gcpMetadata', 'serverMetadata', 'description', 'regex']);

export function hasPlaceholder(text: string): boolean {
  return PLACEHOLDER_PATTERN.test(text);
}

export const placeholders = defineRule({
  id: 'machine-api/placeholders',
  summary: 'A providerSpec should have no placeholder, such as `<infrastructure_id>` or `${ZONE}`, left in it.',
  why: "OpenShift's manual has them in every sample, and its webhook admits them. The Machines then fail.",
  subject: providerSpec,
  severity: 'warn',
  check: (spec, at) =>
    findStrings(spec, hasPlaceholder)
      .filter(({ segments }) => !segments.some((key) => FREE_TEXT_KEYS.has(key)))
      .map(({ value, segments }) =>
        invalid(at.child(...segments), value, 'replace the placeholder; an existing MachineSet shows the real value'),
      ),
  examples: createProviderExamples(aws, { ami: { id: '<64-bit AMI id>' } }),
});
