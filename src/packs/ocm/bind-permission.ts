import { defineRule } from '../../core/rule.ts';
import { createExampleSetBinding } from './examples.ts';
import { CLUSTER_GROUP, SET } from '../../kinds/ocm.ts';
import { requirePermission } from './permission.ts';
import { setBinding } from './subjects.ts';

const BIND_ACCESS = { verb: 'create', group: CLUSTER_GROUP, resource: SET.plural, subresource: 'bind' };

export const bindPermission = defineRule({
  id: 'ocm/bind-permission',
  summary: 'Binding a set to a namespace needs permission to create managedclustersets/bind.',
  why: "A binding lets everyone who works in its namespace send workloads to the set's clusters.",
  subject: setBinding,
  // A binding must have the name of its set, so an update cannot bind a different set.
  operations: ['CREATE'],
  asksPermission: true,
  check: ({ spec }, at, context) =>
    spec?.clusterSet
      ? requirePermission(
          { ...BIND_ACCESS, name: spec.clusterSet },
          'bind this set',
          at.child('spec', 'clusterSet'),
          context,
        )
      : [],
  examples: {
    failing: { object: createExampleSetBinding('prod'), permitted: false },
    passing: { object: createExampleSetBinding('prod'), permitted: true },
  },
});
