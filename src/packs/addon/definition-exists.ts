import { findUnresolvedReferences } from '../../core/reference.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleAddOn, createExampleAddOnDefinition } from './examples.ts';
import { addOnDefinitions } from './resources.ts';
import { managedClusterAddOn } from './subjects.ts';

export const definitionExists = defineRule({
  id: 'addon/definition-exists',
  summary: 'A ManagedClusterAddOn should have the name of a ClusterManagementAddOn.',
  why: 'Only its name identifies the add-on. With any other name, no controller acts on it.',
  subject: managedClusterAddOn,
  severity: 'warn',
  reads: [addOnDefinitions],
  check: (_addOn, _at, context) =>
    context.meta.deleting
      ? []
      : findUnresolvedReferences(addOnDefinitions, context, {
          remediation: 'nothing is installed until the hub has a ClusterManagementAddOn of this name',
        }),
  examples: {
    failing: { object: createExampleAddOn({}, 'serach'), state: [createExampleAddOnDefinition()] },
    passing: { object: createExampleAddOn(), state: [createExampleAddOnDefinition()] },
  },
});
