import { asWarning, duplicates, required } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { createDeploymentExamples } from './examples.ts';
import { federatedObject } from './subjects.ts';

const replicas = { path: '/spec/replicas', value: 5 };
const paused = { path: '/spec/paused', value: true };

export const uniqueOverrides = defineRule({
  id: 'kubefed/unique-overrides',
  summary: 'Overrides must name each cluster once, and each path once for a cluster.',
  why: 'On a duplicate the controller rejects all of the overrides, and the object is updated in no cluster.',
  subject: federatedObject,
  check: ({ spec }, root) => {
    if (!spec?.overrides) return [];
    const at = root.child('spec', 'overrides');
    const firstUnnamedIndex = spec.overrides.findIndex(({ clusterName }) => !clusterName);
    const entryFindings = spec.overrides.flatMap(({ clusterName, clusterOverrides }, index) => {
      const remediation = 'a path can be overridden once for a cluster; remove one';
      const findings = duplicates(clusterOverrides, 'path', at.child(index, 'clusterOverrides'), remediation);
      if (clusterName) return findings;
      // The controller skips one entry without `clusterName`, but treats a second as a duplicate.
      const missingNameFinding = required(
        at.child(index, 'clusterName'),
        'name the cluster that these overrides are for',
      );
      return findings.concat(index === firstUnnamedIndex ? asWarning(missingNameFinding) : missingNameFinding);
    });
    const remediation = "put all of a cluster's clusterOverrides in one entry";
    return duplicates(spec.overrides, 'clusterName', at, remediation).concat(entryFindings);
  },
  examples: createDeploymentExamples(
    { overrides: [replicas, paused].map((override) => ({ clusterName: 'east', clusterOverrides: [override] })) },
    { overrides: [{ clusterName: 'east', clusterOverrides: [replicas, paused] }] },
  ),
});
