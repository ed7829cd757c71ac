import { required, type Finding } from '../../core/finding.ts';
import type { JsonObject } from '../../core/json.ts';
import { defineRule } from '../../core/rule.ts';
import { aws } from './aws/platform.ts';
import { createExampleMachineSet, createExampleMachineSpec } from './examples.ts';
import { isDefaultingApplied } from './provider-rule.ts';
import { locateProviderSpec, providerSpec } from './subjects.ts';

const REMEDIATION = 'OpenShift fills this in only on create, so an update must keep it set';
const secrets = { userDataSecret: { name: 'worker-user-data' }, credentialsSecret: { name: 'aws-cloud-credentials' } };
const createMachineSet = (instanceType?: string): JsonObject =>
  createExampleMachineSet(createExampleMachineSpec(aws, { ...secrets, instanceType }));

export const providerDefaults = defineRule({
  id: 'machine-api/provider-defaults',
  summary: 'An update must keep the providerSpec fields that OpenShift fills in on create.',
  why: 'OpenShift applies its defaults once, and rejects every later version that lacks them.',
  subject: providerSpec,
  operations: ['UPDATE'],
  check: (spec, at, context) => {
    const findings: Finding[] = [];
    const defaultedFields = isDefaultingApplied(context)
      ? undefined
      : locateProviderSpec(context)?.platform.getDefaultedFields?.(spec);
    for (const field in defaultedFields) {
      if (!defaultedFields[field]) findings.push(required(at.child(...field.split('.')), REMEDIATION));
    }
    return findings;
  },
  examples: {
    failing: { oldObject: createMachineSet('m6i.xlarge'), object: createMachineSet() },
    passing: { oldObject: createMachineSet('m6i.xlarge'), object: createMachineSet('m6i.2xlarge') },
  },
});
