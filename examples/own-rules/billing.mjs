import { definePack, defineResource, defineRule, metaOf, objectSubject, required } from 'fleetgate';

const deployment = objectSubject(
  'deployment',
  [{ group: 'apps', versions: ['v1'], kind: 'Deployment', plural: 'deployments', namespaced: true }],
  { type: 'object' },
);

const namespaces = defineResource({
  group: '',
  versions: ['v1'],
  kind: 'Namespace',
  plural: 'namespaces',
  namespaced: false,
  keep: (object) => ({ billed: 'cost-centre' in metaOf(object).labels }),
});

export const costCentre = defineRule({
  id: 'billing/cost-centre',
  summary: 'A Deployment or its namespace must name a cost centre.',
  subject: deployment,
  reads: [namespaces],
  check: (_deployment, at, context) => {
    if ('cost-centre' in context.meta.labels) return [];
    if (context.cluster.get(namespaces, context.namespace)?.billed) return [];
    return [required(at.child('metadata', 'labels', 'cost-centre'), 'label the Deployment or its namespace')];
  },
});

export default definePack({ name: 'billing', rules: [costCentre] });
