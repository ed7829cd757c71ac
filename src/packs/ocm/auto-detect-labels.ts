import { warning } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { createExampleManagedCluster } from './examples.ts';
import { managedCluster } from './subjects.ts';

/** The labels whose values ACM detects, each with an example value. */
const DETECTED_LABELS = { cloud: 'Amazon', vendor: 'OpenShift' };

export const autoDetectLabels = defineRule({
  id: 'ocm/auto-detect-labels',
  summary: 'A ManagedCluster that is kept in Git should have no label with the value auto-detect.',
  why: 'ACM replaces the value with what it detects, and each sync reverts it. Placements that select on the label lose the cluster each time.',
  subject: managedCluster,
  severity: 'warn',
  filesOnly: true,
  check: (_cluster, at, { meta }) =>
    Object.entries(DETECTED_LABELS)
      .filter(([label]) => meta.labels[label] === 'auto-detect')
      .map(([label, example]) =>
        warning(
          at.child('metadata', 'labels', label),
          `ACM replaces "auto-detect", and each sync reverts it; set the cluster's actual value, such as ${quote(example)}`,
        ),
      ),
  examples: {
    failing: { object: createExampleManagedCluster({}, { vendor: 'auto-detect' }) },
    passing: { object: createExampleManagedCluster({}, { vendor: 'OpenShift' }) },
  },
});
