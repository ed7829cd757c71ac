import { invalid } from '../../../core/finding.ts';
import { createProviderExamples } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { azure } from './platform.ts';

const EXAMPLE_GROUP_PATH = 'resourceGroups/demo-rg/providers/Microsoft.Compute/capacityReservationGroups/pool';

/**
 * Returns whether `id` matches Azure's lenient resource id grammar: type/name pairs, each optionally prefixed with
 * `providers/NAMESPACE`.
 */
function isResourceId(id: string): boolean {
  const path = id.replace(/^azure:\/\//, '');
  const parts = path.toLowerCase().split('/').filter(Boolean);
  if (!path.startsWith('/') || parts.length < 2 || (parts[0] !== 'subscriptions' && parts[0] !== 'providers'))
    return false;
  let index = 0;
  while (parts.length - index > 1) {
    const isProviderPrefix =
      parts[index] === 'providers' && parts.length - index > 2 && parts[index + 2] !== 'providers';
    index += isProviderPrefix ? 4 : 2;
  }
  return index <= parts.length && parts[index] !== 'subscriptions' && parts[index] !== 'resourcegroups';
}

export const azureCapacityReservation = createProviderRule(azure, {
  id: 'machine-api/azure-capacity-reservation',
  summary: 'capacityReservationGroupID must be an Azure resource id.',
  why: 'Azure cannot find the group by its name alone.',
  check: ({ capacityReservationGroupID: id }, at) =>
    id && !isResourceId(id)
      ? [
          invalid(
            at.child('capacityReservationGroupID'),
            id,
            'use the full id: "/subscriptions/ID/resourceGroups/GROUP/providers/Microsoft.Compute/capacityReservationGroups/NAME"',
          ),
        ]
      : [],
  examples: createProviderExamples(
    azure,
    { capacityReservationGroupID: 'pool' },
    { capacityReservationGroupID: `/subscriptions/0005f1aa-7c1e-4b52-9d3a-000000000004/${EXAMPLE_GROUP_PATH}` },
  ),
});
