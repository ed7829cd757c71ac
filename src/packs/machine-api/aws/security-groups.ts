import { required, warning } from '../../../core/finding.ts';
import type { AwsSpec } from '../../../schema/generated/machine-api/aws.ts';
import { createProviderExamples } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { aws } from './platform.ts';

const REMEDIATION = 'name a security group by its id or by filters';

function hasIdOrFilters({ id, filters }: NonNullable<AwsSpec['securityGroups']>[number]): boolean {
  return Boolean(id ?? filters?.length);
}

export const awsSecurityGroups = createProviderRule(aws, {
  id: 'machine-api/aws-security-groups',
  summary: 'An AWS machine needs a security group, named by id or by filters.',
  why: 'OpenShift admits it without one, and every Machine then fails with "no security group found". An ARN does not count.',
  check: ({ securityGroups: groups = [] }, at) => {
    if (!groups.some(hasIdOrFilters))
      return [required(at.child('securityGroups'), `${REMEDIATION}; no instance starts without one`)];
    return groups.flatMap((group, index) =>
      hasIdOrFilters(group)
        ? []
        : [warning(at.child('securityGroups', index), `names no security group; ${REMEDIATION}`)],
    );
  },
  examples: createProviderExamples(aws, { securityGroups: [] }),
});
