import { asWarning, forbidden, invalid, required, restingOn, warning, type Finding } from '../../../core/finding.ts';
import type { Path } from '../../../core/path.ts';
import { quote } from '../../../core/text.ts';
import type { AwsSpec } from '../../../schema/generated/machine-api/aws.ts';
import { createProviderExamples } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { aws } from './platform.ts';

type Volume = NonNullable<NonNullable<AwsSpec['blockDevices']>[number]['ebs']>;

function validateThroughput({ volumeType }: Volume, throughput: number, at: Path): Finding | undefined {
  if (volumeType === undefined) return warning(at, 'is ignored unless volumeType is set to "gp3"');
  if (volumeType !== 'gp3')
    return forbidden(
      at,
      `only a gp3 volume has a throughput setting, and this one is ${quote(volumeType)}; remove it, or use "gp3"`,
    );
  return throughput < 125 || throughput > 2000 ? invalid(at, throughput, 'use 125 to 2000 MiB/s') : undefined;
}

const rootDevice = { ebs: { volumeSize: 120 } };
const dataDevice = { ebs: { volumeSize: 500 } };

export const awsBlockDevices = createProviderRule(aws, {
  id: 'machine-api/aws-block-devices',
  summary:
    'Only the root volume may omit its device name, only a gp3 volume has a throughput, and an io1 or io2 volume should have iops.',
  why: 'The provider treats the volume with no name as the root volume, and fails the Machine on a second one. EC2 has no default for provisioned IOPS.',
  check: ({ blockDevices }, at) => {
    const findings: Finding[] = [];
    let unnamedCount = 0;
    blockDevices?.forEach(({ deviceName, ebs }, index) => {
      if (!ebs) return;
      if (deviceName === undefined && ++unnamedCount > 1) {
        findings.push(
          required(
            at.child('blockDevices', index, 'deviceName'),
            'only the root volume goes without a name; give one such as "/dev/xvdb"',
          ),
        );
      }
      if ((ebs.volumeType === 'io1' || ebs.volumeType === 'io2') && (ebs.iops ?? 0) <= 0) {
        const volumeAt = at.child('blockDevices', index, 'ebs');
        const remediation = `an ${ebs.volumeType} volume needs iops, such as 3000; set it, or use "gp3"`;
        findings.push(
          asWarning(restingOn(required(volumeAt.child('iops'), remediation), volumeAt.child('volumeType'))),
        );
      }
      if (ebs.throughputMib === undefined) return;
      const finding = validateThroughput(
        ebs,
        ebs.throughputMib,
        at.child('blockDevices', index, 'ebs', 'throughputMib'),
      );
      if (finding) findings.push(restingOn(finding, at.child('blockDevices', index, 'ebs', 'volumeType')));
    });
    return findings;
  },
  examples: createProviderExamples(
    aws,
    { blockDevices: [rootDevice, dataDevice] },
    { blockDevices: [rootDevice, { deviceName: '/dev/xvdb', ...dataDevice }] },
  ),
});
