import { asWarning, required, restingOn } from '../../../core/finding.ts';
import { createProviderExamples } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { openstack } from './platform.ts';

export const openstackImage = createProviderRule(openstack, {
  id: 'machine-api/openstack-image',
  summary:
    'An OpenStack machine must name its boot image: in rootVolume.sourceUUID if it has a root volume, else in image.',
  why: 'The provider fails a Machine whose image it cannot find. With a root volume it ignores image, and creates an empty volume.',
  check: ({ image, rootVolume }, at) => {
    if (rootVolume ? rootVolume.sourceUUID : image) return [];
    if (!rootVolume) return [restingOn(required(at.child('image'), 'name the boot image'), at.child('rootVolume'))];
    const remediation = 'name the boot image here; with a rootVolume, image is ignored';
    return [asWarning(required(at.child('rootVolume', 'sourceUUID'), remediation))];
  },
  examples: createProviderExamples(openstack, { image: undefined }),
});
