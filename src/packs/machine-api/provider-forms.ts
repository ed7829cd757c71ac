import { invalid, type Finding } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { aws } from './aws/platform.ts';
import { createProviderExamples } from './examples.ts';
import { hasPlaceholder } from './placeholders.ts';
import { findStringsInFields } from './string-search.ts';
import { locateProviderSpec, providerSpec } from './subjects.ts';

export const providerForms = defineRule({
  id: 'machine-api/provider-forms',
  summary: "An image id, an instance type and other such names should have the platform's format.",
  why: 'OpenShift admits any string, and the platform then finds no such resource.',
  subject: providerSpec,
  severity: 'warn',
  check: (spec, at, context) => {
    const findings: Finding[] = [];
    for (const { fields, pattern, remediation } of locateProviderSpec(context)?.platform.formats ?? []) {
      const malformed = findStringsInFields(spec, fields, (value) => !pattern.test(value) && !hasPlaceholder(value));
      for (const { value, segments } of malformed) findings.push(invalid(at.child(...segments), value, remediation));
    }
    return findings;
  },
  examples: createProviderExamples(aws, { instanceType: 'm6i-xlarge' }, { instanceType: 'm6i.xlarge' }),
});
