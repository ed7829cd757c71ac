import { Path } from '../../core/path.ts';
import { defineSubject } from '../../core/rule.ts';
import { CHANNEL, GITOPS_CLUSTER, SUBSCRIPTION } from '../../kinds/app.ts';
import { createKindSubject } from '../shared/kind-subject.ts';

export const gitOpsCluster = createKindSubject('gitops-cluster', [GITOPS_CLUSTER]);
export const subscription = createKindSubject('subscription', [SUBSCRIPTION]);
export const channel = createKindSubject('channel', [CHANNEL]);

export const placementRef = defineSubject({
  name: 'placement-ref',
  kinds: [GITOPS_CLUSTER, SUBSCRIPTION],
  locate: (context) => {
    const [value, at] =
      context.kind === GITOPS_CLUSTER.kind
        ? [context.locate(gitOpsCluster)?.value.spec?.placementRef, Path.of('spec', 'placementRef')]
        : [
            context.locate(subscription)?.value.spec?.placement?.placementRef,
            Path.of('spec', 'placement', 'placementRef'),
          ];
    return value && { value, at };
  },
});
