import { required, warning, type Finding } from '../../../core/finding.ts';
import { createProviderExamples } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { aws } from './platform.ts';

export const awsReferences = createProviderRule(aws, {
  id: 'machine-api/aws-references',
  summary:
    'An AWS machine should name its subnet and instance profile, and refer to them and its AMI in a way that is used.',
  why: 'The provider ignores ARNs, and filters on anything but a subnet or a security group. Without a subnet or a profile, the instance may never join the cluster.',
  severity: 'warn',
  check: ({ ami, subnet, iamInstanceProfile: profile }, at) => {
    const findings: Finding[] = [];
    const reportIgnoredField = (field: string, key: string, alternative: string): void => {
      findings.push(warning(at.child(field, key), `is ignored; use ${alternative}`));
    };
    if (ami?.arn !== undefined) reportIgnoredField('ami', 'arn', 'ami.id');
    if (ami?.filters) reportIgnoredField('ami', 'filters', 'ami.id');

    if (subnet?.arn !== undefined) reportIgnoredField('subnet', 'arn', 'subnet.id or subnet.filters');
    else if (!subnet?.id && !subnet?.filters?.length) {
      findings.push(
        required(
          at.child('subnet'),
          'give an id or filters, or the instance may land in any subnet and not join the cluster',
        ),
      );
    }

    if (profile?.arn !== undefined) reportIgnoredField('iamInstanceProfile', 'arn', "the profile's name as id");
    if (profile?.filters) reportIgnoredField('iamInstanceProfile', 'filters', "the profile's name as id");
    if (!profile?.id && profile?.arn === undefined && !profile?.filters) {
      findings.push(
        required(
          at.child('iamInstanceProfile'),
          "give the profile's name as id, or the node may be unable to join the cluster",
        ),
      );
    }
    return findings;
  },
  examples: createProviderExamples(aws, {
    subnet: { arn: 'arn:aws:ec2:us-east-2:111122223333:subnet/subnet-0a1b2c3d' },
  }),
});
