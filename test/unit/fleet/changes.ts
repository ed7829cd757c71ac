// Builders for the contents of Policies and ManifestWorks, and a plan that runs in this process.
import { Placeholders } from '../../../src/render/unknown/placeholders.ts';
import { Source } from '../../../src/lang/yaml/source.ts';
import { FORMATS } from '../../../src/commands/plan/formats.ts';
import { createFileHubSource, type HubSource } from '../../../src/commands/plan/hub-source.ts';
import { getMaxLossError, createPlan } from '../../../src/commands/plan/plan.ts';
import { readFiles } from '../../../src/commands/plan/read-files.ts';
import { FileSet } from '../../../src/workspace/file-set.ts';
import { Workspace } from '../../../src/workspace/workspace.ts';
import { createPlacementBinding } from './hub.ts';

const POLICY_GROUP = 'policy.open-cluster-management.io';

export const createObject = (apiVersion: string, kind: string, path: string, fields = {}): any => {
  const [name, namespace] = path.split('/').reverse();
  return { apiVersion, kind, metadata: { ...(name && { name }), ...(namespace && { namespace }) }, ...fields };
};
export const createConfigMap = (path: string, data?: object) => createObject('v1', 'ConfigMap', path, data && { data });
export const createNamespace = (name: string) => createObject('v1', 'Namespace', name);
export const createMustHave = (objectDefinition: any, fields = {}) => ({
  complianceType: 'musthave',
  objectDefinition,
  ...fields,
});
export const createMustNotHave = (objectDefinition: any, fields = {}) =>
  createMustHave(objectDefinition, { complianceType: 'mustnothave', ...fields });
export const formatRaw = (...items: object[]) => items.map((item) => `- ${JSON.stringify(item)}\n`).join('');

/** `items` is a list for `object-templates`, or text for `object-templates-raw`. */
export const createTemplate = (items: object[] | string, spec = {}, name = 'config') =>
  createObject(`${POLICY_GROUP}/v1`, 'ConfigurationPolicy', name, {
    spec: {
      pruneObjectBehavior: 'DeleteAll',
      [typeof items === 'string' ? 'object-templates-raw' : 'object-templates']: items,
      ...spec,
    },
  });
export const createOperatorTemplate = (spec: object) =>
  createObject(`${POLICY_GROUP}/v1beta1`, 'OperatorPolicy', 'storage', {
    spec: { upgradeApproval: 'None', subscription: { name: 'storage', namespace: 'storage' }, ...spec },
  });
export const createPolicy = (templates: object[], spec = {}, name = 'web') =>
  createObject(`${POLICY_GROUP}/v1`, 'Policy', `shop/${name}`, {
    spec: {
      disabled: false,
      remediationAction: 'enforce',
      'policy-templates': templates.map((objectDefinition) => ({ objectDefinition })),
      ...spec,
    },
  });
export const createBinding = (policyName = 'web', placementName = 'prod', fields = {}, name = policyName) =>
  createPlacementBinding(
    placementName,
    { subjects: [{ apiGroup: POLICY_GROUP, kind: 'Policy', name: policyName }], ...fields },
    name,
  );
export const createDependency = (name: string, kind = 'Policy') => ({
  dependencies: [{ apiVersion: `${POLICY_GROUP}/v1`, kind, name, compliance: 'Compliant' }],
});
export const createWork = (manifests: object[], spec = {}, path = 'east/web') =>
  createObject('work.open-cluster-management.io/v1', 'ManifestWork', path, {
    spec: { workload: { manifests }, ...spec },
  });
export const createReplicaSet = (manifests: object[], spec = {}, placementName = 'prod', name = 'web') =>
  createObject('work.open-cluster-management.io/v1alpha1', 'ManifestWorkReplicaSet', `shop/${name}`, {
    spec: { placementRefs: [{ name: placementName }], manifestWorkTemplate: { workload: { manifests }, ...spec } },
  });

/** Runs `plan --max-loss 0`. `hub` is a source, or the objects of a `--state` file. */
export async function planChange(hub: HubSource | any[], oldObjects: any[] | undefined, newObjects: any[]) {
  const toFiles = (name: string, items: any[]) =>
    new FileSet(
      new Workspace(),
      [],
      [new Source(name, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }), 'named')],
    );
  const options = { placeholders: new Placeholders(), namespace: undefined };
  const plan = await createPlan({
    hub: Array.isArray(hub) ? createFileHubSource(structuredClone(hub)) : hub,
    ...readFiles(toFiles('new.json', newObjects), oldObjects && toFiles('old.json', oldObjects), options),
    faults: [],
  });
  return {
    plan,
    isBlocked: getMaxLossError(plan, 0) !== undefined,
    text: [...FORMATS.text(plan)].join('\n'),
    json: JSON.parse([...FORMATS.json(plan)].join('\n')),
  };
}
