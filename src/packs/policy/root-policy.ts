// The propagator distinguishes root Policies from its copies by a label and by their namespace.
import { invalid, warning } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { clusters } from '../../kinds/shared-resources.ts';
import { CLUSTER } from '../../kinds/ocm.ts';
import { ROOT_POLICY_LABEL } from '../../kinds/policy-copies.ts';
import { createGovernanceExample, createExamplePolicy } from './examples.ts';
import { policy } from './subjects.ts';

export const copyLabel = defineRule({
  id: 'policy/copy-label',
  summary: "A Policy should not have the label that marks the propagator's copies.",
  why: 'The propagator ignores changes to a Policy with this label, and references to it do not resolve in fleetgate.',
  subject: policy,
  severity: 'warn',
  check: (_, at, { meta }) => {
    const message = 'marks a copy, so the propagator ignores changes to this Policy; remove the label';
    return Object.hasOwn(meta.labels, ROOT_POLICY_LABEL)
      ? [warning(at.child('metadata', 'labels', ROOT_POLICY_LABEL), message)]
      : [];
  },
  examples: {
    failing: {
      object: {
        ...createExamplePolicy(),
        metadata: { name: 'web', namespace: 'policies', labels: { [ROOT_POLICY_LABEL]: 'policies.web' } },
      },
    },
    passing: { object: createExamplePolicy() },
  },
});

export const notInClusterNamespace = defineRule({
  id: 'policy/not-in-cluster-namespace',
  summary: 'A Policy must not be in the namespace of a managed cluster.',
  why: 'That namespace is for copies. The propagator deletes any other Policy that it finds there.',
  subject: policy,
  reads: [clusters],
  check: (_, at, context) => {
    if (Object.hasOwn(context.meta.labels, ROOT_POLICY_LABEL)) return [];
    const { namespace, cluster } = context;
    if (!cluster.get(clusters, namespace)) return [];
    const remediation =
      "a managed cluster's namespace, in which the propagator deletes the Policy; use another namespace";
    return [invalid(at.child('metadata', 'namespace'), namespace, remediation)];
  },
  examples: {
    failing: {
      object: createExamplePolicy(),
      state: [{ ...createGovernanceExample(CLUSTER, '', {}), metadata: { name: 'policies' } }],
    },
    passing: { object: createExamplePolicy(), state: [] },
  },
});
