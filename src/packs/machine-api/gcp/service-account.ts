import { required } from '../../../core/finding.ts';
import { createProviderExamples } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { gcp } from './platform.ts';

export const gcpServiceAccount = createProviderRule(gcp, {
  id: 'machine-api/gcp-service-account',
  summary: 'A GCP machine should have a service account.',
  why: "The node calls Google's APIs with it, and may be unable to join the cluster without one.",
  severity: 'warn',
  check: ({ serviceAccounts }, at) =>
    serviceAccounts?.length
      ? []
      : [
          required(
            at.child('serviceAccounts'),
            'give one service account, or the node may be unable to join the cluster',
          ),
        ],
  examples: createProviderExamples(gcp, { serviceAccounts: undefined }),
});
