import { defineResource } from '../../core/cluster.ts';
import { stringAt } from '../../core/json.ts';
import { NAMESPACE } from '../../kinds/kubernetes.ts';
import { BINDING, SET } from '../../kinds/ocm.ts';

export const namespaces = defineResource({
  ...NAMESPACE,
  keep: (object) => ({ terminating: stringAt(object, 'status', 'phase') === 'Terminating' }),
});

export const sets = defineResource({ ...SET, keep: () => ({}) });

export const bindings = defineResource({ ...BINDING, keep: () => ({}) });
