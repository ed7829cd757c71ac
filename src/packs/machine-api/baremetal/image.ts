import { required } from '../../../core/finding.ts';
import { createProviderExamples } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { hasHost } from './host.ts';
import { baremetal } from './platform.ts';

const REMEDIATION = 'give the image a url and a checksum, or set customDeploy.method to "install_coreos"';

export const baremetalImage = createProviderRule(baremetal, {
  id: 'machine-api/baremetal-image',
  summary: 'A bare metal machine needs a customDeploy method, or an image with a URL and a checksum.',
  why: 'The provider claims no host for a Machine that has neither.',
  dependsOn: ['customDeploy.method'],
  check: ({ customDeploy, image }, at, context) =>
    customDeploy?.method || hasHost(context)
      ? []
      : (['url', 'checksum'] as const).flatMap((key) =>
          image?.[key] ? [] : required(at.child('image', key), REMEDIATION),
        ),
  examples: createProviderExamples(baremetal, {
    customDeploy: undefined,
    image: { url: 'http://192.0.2.3/rhcos.qcow2' },
  }),
});
