import { forbidden, required } from '../../../core/finding.ts';
import { createProviderExamples } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { azure, hasMarketplaceFields } from './platform.ts';

const MARKETPLACE_FIELDS = ['publisher', 'offer', 'sku', 'version'] as const;
const marketplace = { publisher: 'redhat', offer: 'rh-ocp-worker', sku: 'rh-ocp-worker' };

export const azureImage = createProviderRule(azure, {
  id: 'machine-api/azure-image',
  summary: 'An Azure image is either a resourceID alone, or a publisher, offer, sku and version.',
  why: 'With parts of both, or of neither, it is not clear which image to boot.',
  dependsOn: ['image.resourceID'],
  check: (spec, at) => {
    const { image } = spec;
    if (!image || !hasMarketplaceFields(spec)) return [];
    if (image.resourceID) {
      const remediation = 'resourceID names the image already; remove this field, or remove resourceID';
      return [...MARKETPLACE_FIELDS, 'type' as const]
        .filter((key) => image[key])
        .map((key) => forbidden(at.child('image', key), remediation));
    }
    const remediation = 'a marketplace image needs publisher, offer, sku and version; or give a resourceID alone';
    return MARKETPLACE_FIELDS.filter((key) => !image[key]).map((key) => required(at.child('image', key), remediation));
  },
  examples: createProviderExamples(azure, { image: marketplace }, { image: { ...marketplace, version: 'latest' } }),
});
