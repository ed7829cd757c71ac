import { getListAt } from '../core/json.ts';
import type { Container } from './container.ts';
import { GENERATOR_CONTAINER } from './policy-generator/container.ts';

const OPENSHIFT_TEMPLATE: Container = {
  // `oc process` still accepts the `v1` of OpenShift 3.
  groups: ['template.openshift.io', ''],
  kind: 'Template',
  listContents: (template) => getListAt(template, 'objects').map((_, index) => ({ path: ['objects', index] })),
};

export const CONTAINERS: readonly Container[] = [OPENSHIFT_TEMPLATE, GENERATOR_CONTAINER];

export function findContainer(group: string, kind: string): Container | undefined {
  return CONTAINERS.find((container) => container.kind === kind && container.groups.includes(group));
}
