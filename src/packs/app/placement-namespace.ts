import { restingOn, warning } from '../../core/finding.ts';
import { Path } from '../../core/path.ts';
import { defineRule } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { createExampleGitOpsCluster } from './examples.ts';
import { placementRef } from './subjects.ts';

export const placementNamespace = defineRule({
  id: 'app/placement-namespace',
  summary: 'A placementRef should not name another namespace.',
  why: 'The controllers ignore that field, and look up the placement in the namespace of the GitOpsCluster or the Subscription.',
  subject: placementRef,
  severity: 'warn',
  check: ({ namespace }, at, context) => {
    if (!namespace || namespace === context.namespace) return [];
    const message = `this is ignored, and the placement is looked for in ${quote(context.namespace)}; create it there`;
    return [restingOn(warning(at.child('namespace'), message), Path.of('metadata', 'namespace'))];
  },
  examples: {
    failing: { object: createExampleGitOpsCluster({ namespace: 'policies' }) },
    passing: { object: createExampleGitOpsCluster({ namespace: 'shop' }) },
  },
});
