import { asWarning, forbidden, type Finding } from '../../../core/finding.ts';
import { createProviderExamples } from '../examples.ts';
import { createExpectedValueFinding } from '../findings.ts';
import { createProviderRule } from '../provider-rule.ts';
import { gcp } from './platform.ts';

export const gcpSpot = createProviderRule(gcp, {
  id: 'machine-api/gcp-spot',
  summary: 'A GCP instance is Spot or preemptible, not both, and neither should enable automatic restart.',
  why: 'The provider fails a Machine that sets both, and one that Google may preempt and that has restartPolicy "Always".',
  check: ({ preemptible, provisioningModel, restartPolicy }, at) => {
    const findings: Finding[] = [];
    const isSpot = provisioningModel === 'Spot';
    if (isSpot && preemptible)
      findings.push(forbidden(at.child('preemptible'), 'provisioningModel is "Spot" already; remove one of the two'));
    if ((isSpot || preemptible) && restartPolicy === 'Always') {
      findings.push(
        asWarning(
          createExpectedValueFinding(
            at.child('restartPolicy'),
            restartPolicy,
            'Never',
            'a Spot or preemptible instance cannot be restarted',
          ),
        ),
      );
    }
    return findings;
  },
  examples: createProviderExamples(
    gcp,
    { provisioningModel: 'Spot', preemptible: true },
    { provisioningModel: 'Spot' },
  ),
});
