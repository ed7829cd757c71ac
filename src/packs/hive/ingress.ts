import { invalid, notFound, required, restingOn, type Finding } from '../../core/finding.ts';
import type { Segment } from '../../core/json.ts';
import { Path } from '../../core/path.ts';
import { defineRule, type Scenario } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { createExampleClusterDeployment } from './examples.ts';
import { clusterDeployment } from './subjects.ts';

const createScenario = (domain: string): Scenario => ({
  object: createExampleClusterDeployment({ ingress: [{ name: 'default', domain }] }),
});

export const ingress = defineRule({
  id: 'hive/ingress',
  summary:
    'An ingress list must have a "default" entry, domains below the cluster\'s, and certificates that are listed.',
  why: "Hive's webhook rejects any other.",
  subject: clusterDeployment,
  check: ({ spec }, at) => {
    if (!spec?.ingress?.length) return [];
    const getFieldPath = (...path: Segment[]): Path => at.child('spec', ...path);
    const suffix = `.${spec.clusterName ?? ''}.${spec.baseDomain ?? ''}`.toLowerCase();
    const bundleNames = new Set(spec.certificateBundles?.map(({ name }) => name));
    const findings = spec.ingress.flatMap(({ domain, servingCertificate }, index) => {
      const entryFindings: Finding[] = [];
      const domainAt = getFieldPath('ingress', index, 'domain');
      if (domain?.startsWith('*')) entryFindings.push(invalid(domainAt, domain, 'leave out the "*."'));
      else if (domain && spec.clusterName && spec.baseDomain && !domain.toLowerCase().endsWith(suffix)) {
        const finding = invalid(domainAt, domain, `it must end in ${quote(suffix)}`);
        entryFindings.push(restingOn(finding, getFieldPath('clusterName'), getFieldPath('baseDomain')));
      }
      if (servingCertificate && !bundleNames.has(servingCertificate)) {
        const finding = notFound(
          getFieldPath('ingress', index, 'servingCertificate'),
          servingCertificate,
          'name one of spec.certificateBundles',
        );
        entryFindings.push(restingOn(finding, getFieldPath('certificateBundles')));
      }
      return entryFindings;
    });
    if (!spec.ingress.some(({ name }) => name === 'default'))
      findings.push(required(getFieldPath('ingress'), 'add an entry named "default"'));
    return findings;
  },
  examples: { failing: createScenario('apps.example.com'), passing: createScenario('apps.east.example.com') },
});
