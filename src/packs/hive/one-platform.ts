import { forbidden, required, restingOn, type Finding } from '../../core/finding.ts';
import { isObject, stringAt, valueAt } from '../../core/json.ts';
import { Path } from '../../core/path.ts';
import { defineRule } from '../../core/rule.ts';
import { MACHINE_POOL } from '../../kinds/hive.ts';
import { createUnionSubject } from '../../schema/subject.ts';
import { createExampleClusterDeployment } from './examples.ts';
import { listConfiguredPlatforms } from './resources.ts';
import { clusterDeployment, clusterPool, machinePool } from './subjects.ts';

export const onePlatform = defineRule({
  id: 'hive/one-platform',
  summary: 'spec.platform must have exactly one platform, and on AWS one kind of credentials.',
  why: "Hive's webhook rejects anything else.",
  subject: createUnionSubject<object>('hive-platform', [clusterDeployment, clusterPool, machinePool]),
  check: (object, at, { kind }) => {
    const platform = valueAt(object, 'spec', 'platform');
    if (!isObject(platform)) return [];
    const platformAt = at.child('spec', 'platform');
    // Tests for an empty object, because an unknown key may be a newer platform.
    if (Object.keys(platform).length === 0)
      return [required(platformAt, 'add a section for the platform, such as aws')];
    const [firstPlatform = '', ...otherPlatforms] = listConfiguredPlatforms(platform);
    return [
      ...otherPlatforms.map((name) =>
        restingOn(
          forbidden(platformAt.child(name), `${firstPlatform} is set too; keep only one platform`),
          platformAt.child(firstPlatform),
        ),
      ),
      ...(firstPlatform === 'aws' && kind !== MACHINE_POOL.kind
        ? validateAwsCredentials(platform.aws, platformAt.child('aws'))
        : []),
    ];
  },
  examples: {
    failing: { object: createExampleClusterDeployment({ platform: {} }) },
    passing: { object: createExampleClusterDeployment() },
  },
});

function validateAwsCredentials(aws: unknown, at: Path): Finding[] {
  const [secretAt, roleAt] = [at.child('credentialsSecretRef', 'name'), at.child('credentialsAssumeRole')];
  const hasSecret = stringAt(aws, 'credentialsSecretRef', 'name') !== '';
  if (hasSecret !== isObject(valueAt(aws, 'credentialsAssumeRole'))) return [];
  return hasSecret
    ? [restingOn(forbidden(roleAt, 'credentialsSecretRef is set too; keep only one'), secretAt)]
    : [restingOn(required(secretAt, 'name the Secret with the AWS credentials, or set credentialsAssumeRole'), roleAt)];
}
