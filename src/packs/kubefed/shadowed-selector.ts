import { warning } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { createDeploymentExamples } from './examples.ts';
import { federatedObject } from './subjects.ts';

const SCHEDULED_KINDS = ['FederatedDeployment', 'FederatedReplicaSet'];

const clusterSelector = { matchLabels: { region: 'eu' } };

export const shadowedSelector = defineRule({
  id: 'kubefed/shadowed-selector',
  summary: 'A placement should not have both a list of clusters and a selector.',
  why: 'The list takes precedence even when it is empty, and the selector is ignored.',
  subject: federatedObject,
  severity: 'warn',
  check: ({ spec }, at, { kind }) => {
    const placement = spec?.placement;
    if (!placement?.clusters || !placement.clusterSelector) return [];
    const effect = placement.clusters.length === 0 ? ', and the empty list selects no cluster' : '';
    const exception = SCHEDULED_KINDS.includes(kind) ? ', unless a ReplicaSchedulingPreference writes the list' : '';
    const message = `clusterSelector is ignored while clusters is set${effect}; remove one of them${exception}`;
    return [warning(at.child('spec', 'placement', 'clusterSelector'), message)];
  },
  examples: createDeploymentExamples(
    { placement: { clusters: [], clusterSelector } },
    { placement: { clusterSelector } },
  ),
});
