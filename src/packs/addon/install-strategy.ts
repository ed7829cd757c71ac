import { warning } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleAddOnDefinition } from './examples.ts';
import { clusterManagementAddOn } from './subjects.ts';

const examplePlacements = [{ namespace: 'shop', name: 'web' }];

export const installStrategy = defineRule({
  id: 'addon/install-strategy',
  summary: 'An installStrategy should list placements if its type is Placements, and only then.',
  why: 'The default type, Manual, ignores the list. With Placements and no list, the add-on is removed from every cluster.',
  subject: clusterManagementAddOn,
  severity: 'warn',
  dependsOn: ['spec.installStrategy.type', 'spec.installStrategy.placements'],
  check: ({ spec }, at) => {
    const { type = 'Manual', placements = [] } = spec?.installStrategy ?? {};
    const placementsAt = at.child('spec', 'installStrategy', 'placements');
    if (type === 'Manual' && placements.length > 0)
      return [
        warning(
          placementsAt,
          'these are ignored while installStrategy.type is Manual, its default; the type Placements installs the add-on on their clusters, and removes it from all others',
        ),
      ];
    if (type === 'Placements' && placements.length === 0)
      return [
        warning(
          placementsAt,
          'with none, the add-on is removed from every cluster; list a Placement, or set installStrategy.type to Manual',
        ),
      ];
    return [];
  },
  examples: {
    failing: { object: createExampleAddOnDefinition({ installStrategy: { placements: examplePlacements } }) },
    passing: {
      object: createExampleAddOnDefinition({ installStrategy: { type: 'Placements', placements: examplePlacements } }),
    },
  },
});
