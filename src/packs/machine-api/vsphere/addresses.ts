import { isIP } from 'node:net';
import { invalid, type Finding } from '../../../core/finding.ts';
import type { JsonObject } from '../../../core/json.ts';
import { createProviderExamples } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { vsphere } from './platform.ts';

function isCidrAddress(text: string): boolean {
  const [, address = '', bits] = /^([^/%]+)\/(0|[1-9]\d{0,2})$/.exec(text) ?? [];
  const version = isIP(address);
  return version !== 0 && Number(bits) <= (version === 4 ? 32 : 128);
}

const createSpecOverrides = (address: string): JsonObject => ({
  network: { devices: [{ networkName: 'segment-12', gateway: '192.0.2.1', ipAddrs: [address] }] },
});

export const vsphereAddresses = createProviderRule(vsphere, {
  id: 'machine-api/vsphere-addresses',
  summary: 'The static addresses of a vSphere machine should be IP addresses, its own with a prefix length.',
  why: 'OpenShift admits any string, and the provider then cannot configure the network of the VM.',
  severity: 'warn',
  check: ({ network }, specAt) => {
    const findings: Finding[] = [];
    network?.devices?.forEach(({ gateway, ipAddrs, nameservers }, deviceIndex) => {
      const reportInvalidAddress = (value: string, remediation: string, ...field: (string | number)[]): void => {
        findings.push(invalid(specAt.child('network', 'devices', deviceIndex, ...field), value, remediation));
      };
      if (gateway && isIP(gateway) === 0) reportInvalidAddress(gateway, 'use an IP address', 'gateway');
      ipAddrs?.forEach((address, index) => {
        if (!isCidrAddress(address))
          reportInvalidAddress(
            address,
            'use an IP address with its prefix length, such as "192.0.2.20/24"',
            'ipAddrs',
            index,
          );
      });
      nameservers?.forEach((address, index) => {
        if (isIP(address) === 0) reportInvalidAddress(address, 'use an IP address', 'nameservers', index);
      });
    });
    return findings;
  },
  examples: createProviderExamples(vsphere, createSpecOverrides('192.0.2.20'), createSpecOverrides('192.0.2.20/24')),
});
