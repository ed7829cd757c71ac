import { asWarning, invalid, required } from '../../../core/finding.ts';
import type { JsonObject } from '../../../core/json.ts';
import { quote } from '../../../core/text.ts';
import { createProviderExamples } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { vsphere } from './platform.ts';

const createSpecOverrides = (folder: string): JsonObject => ({
  workspace: { server: 'vcenter.example.com', datacenter: 'dc1', folder },
});

export const vsphereWorkspace = createProviderRule(vsphere, {
  id: 'machine-api/vsphere-workspace',
  summary: 'A vSphere folder must be a full path in its datacenter, and the datacenter should be named.',
  why: 'The provider cannot find the folder otherwise, nor choose among several datacenters.',
  dependsOn: ['workspace.datacenter', 'workspace.folder'],
  check: ({ workspace }, at) => {
    if (!workspace) return [];
    const { datacenter = '', folder } = workspace;
    const prefix = `/${datacenter}/vm/`;
    const isOutsideDatacenter = folder && !folder.startsWith(prefix);
    if (datacenter !== '') {
      return isOutsideDatacenter
        ? [invalid(at.child('workspace', 'folder'), folder, `use a full path that starts with ${quote(prefix)}`)]
        : [];
    }
    const datacenterAt = at.child('workspace', 'datacenter');
    if (isOutsideDatacenter)
      return [required(datacenterAt, `name the datacenter that has the folder ${quote(folder)}`)];
    return [
      asWarning(required(datacenterAt, 'name the datacenter; no VM can be made without it when vCenter has several')),
    ];
  },
  examples: createProviderExamples(vsphere, createSpecOverrides('workers'), createSpecOverrides('/dc1/vm/workers')),
});
