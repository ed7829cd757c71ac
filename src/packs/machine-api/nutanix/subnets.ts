import { duplicate } from '../../../core/finding.ts';
import { createProviderExamples } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { nutanix } from './platform.ts';

const subnet = { type: 'name', name: 'machines' };

export const nutanixSubnets = createProviderRule(nutanix, {
  id: 'machine-api/nutanix-subnets',
  summary: 'A Nutanix machine lists each subnet once.',
  why: 'OpenShift rejects a second interface on the same subnet.',
  check: ({ subnets = [] }, at) => {
    if (subnets.length < 2) return [];
    const seen = new Set<string>();
    return subnets.flatMap(({ type, name, uuid }, index) => {
      const identity = JSON.stringify([type, name, uuid]);
      const value = type === 'name' ? name : uuid;
      const isDuplicate = seen.has(identity);
      seen.add(identity);
      return isDuplicate && value ? [duplicate(at.child('subnets', index), value, 'list each subnet once')] : [];
    });
  },
  examples: createProviderExamples(nutanix, { subnets: [subnet, subnet] }),
});
