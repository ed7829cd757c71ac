import { listReferencedNames, findUnresolvedReferences } from '../../core/reference.ts';
import { defineRule } from '../../core/rule.ts';
import { findControlPlane } from './control-plane.ts';
import { createDeploymentExamples } from './examples.ts';
import { FAMILY_RESOURCES, getApiFamily, MEMBER_CLUSTERS } from './families.ts';
import { placedObject } from './subjects.ts';

const REMEDIATION = 'no cluster of this name is joined, so this has no effect; join it, or name one that is';

export const joinedClusters = defineRule({
  id: 'kubefed/joined-clusters',
  summary: 'A placement, an override or a scheduling preference should name only clusters that are joined.',
  why: 'KubeFed skips an unknown cluster name, so a misspelled cluster receives nothing, with no error.',
  subject: placedObject,
  severity: 'warn',
  reads: [...FAMILY_RESOURCES.configs, ...MEMBER_CLUSTERS],
  check: (_object, _at, context) => {
    const { clusters } = getApiFamily(context.group);
    if (context.meta.deleting || listReferencedNames(clusters, context).length === 0) return [];
    const plane = findControlPlane(context);
    return plane
      ? findUnresolvedReferences(clusters, context, { remediation: REMEDIATION, namespace: plane.namespace })
      : [];
  },
  examples: createDeploymentExamples(
    { placement: { clusters: [{ name: 'eats' }] } },
    { placement: { clusters: [{ name: 'east' }] } },
  ),
});
