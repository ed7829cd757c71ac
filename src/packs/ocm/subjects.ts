import { Path } from '../../core/path.ts';
import { listReferencedNames } from '../../core/reference.ts';
import { defineSubject, type Context, type Located } from '../../core/rule.ts';
import { createKindSubject } from '../shared/kind-subject.ts';
import { BINDING, CLUSTER, PLACEMENT, REPLICA_SET, SET, WORK, WORK_GROUP } from '../../kinds/ocm.ts';
import type { WorkSpec } from '../../schema/generated/ocm/work-spec.ts';
import { createUnionSubject } from '../../schema/subject.ts';

export type Manifest = NonNullable<NonNullable<WorkSpec['workload']>['manifests']>[number];

/** The paths of the fields that identify a manifest's object. */
export const IDENTITY_FIELDS = [['apiVersion'], ['kind'], ['metadata', 'namespace'], ['metadata', 'name']];

export const managedCluster = createKindSubject('managed-cluster', [CLUSTER]);
export const clusterSet = createKindSubject('managed-cluster-set', [SET]);
export const setBinding = createKindSubject('managed-cluster-set-binding', [BINDING]);
export const placement = createKindSubject('placement', [PLACEMENT]);
export const manifestWork = createKindSubject('manifest-work', [WORK]);
export const replicaSet = createKindSubject('manifest-work-replica-set', [REPLICA_SET]);

/** An object of any of the pack's kinds, parsed with the schema of its kind. */
export const ocmObject = createUnionSubject<object>('ocm-object', [
  managedCluster,
  clusterSet,
  setBinding,
  placement,
  manifestWork,
  replicaSet,
]);

const WORK_SPEC_PATH = Path.of('spec');
const WORK_TEMPLATE_PATH = Path.of('spec', 'manifestWorkTemplate');

function locateWorkSpec(context: Context): Located<WorkSpec> {
  return context.kind === WORK.kind
    ? { value: context.locate(manifestWork)?.value.spec ?? {}, at: WORK_SPEC_PATH }
    : { value: context.locate(replicaSet)?.value.spec?.manifestWorkTemplate ?? {}, at: WORK_TEMPLATE_PATH };
}

/** The list of manifests, or an empty list if the field is missing. */
export const workManifests = defineSubject<readonly Manifest[]>({
  name: 'work-manifests',
  kinds: [WORK, REPLICA_SET],
  locate: (context) => {
    const { value, at } = locateWorkSpec(context);
    return { value: value.workload?.manifests ?? [], at: at.child('workload', 'manifests') };
  },
});

/** Labels of the per-cluster works that an add-on manager or the replica set controller generates. */
const GENERATED_WORK_LABELS = ['open-cluster-management.io/addon-name', `${WORK_GROUP}/manifestworkreplicaset`];

/** The complete spec of a user-authored work. Generated works are excluded, because users cannot fix them. */
export const userAuthoredWorkSpec = defineSubject<WorkSpec>({
  name: 'written-work-spec',
  kinds: [WORK, REPLICA_SET],
  locate: (context) =>
    context.partial || GENERATED_WORK_LABELS.some((label) => label in context.meta.labels)
      ? undefined
      : locateWorkSpec(context),
});

/** The name of the set that a cluster is in, or that a binding binds. */
export const setName = defineSubject({
  name: 'cluster-set-name',
  kinds: [CLUSTER, BINDING],
  locate: (context) => {
    const [reference] = listReferencedNames(SET, context);
    return reference && { value: reference.name, at: reference.at };
  },
});
