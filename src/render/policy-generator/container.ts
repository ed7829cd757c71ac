import { getListAt, stringAt, valueAt } from '../../core/json.ts';
import { POLICY_GENERATOR } from '../../kinds/policy-generator.ts';
import { areTemplatesDisabled } from '../../kinds/policy-template-values.ts';
import { POLICY_GROUP } from '../../kinds/policy.ts';
import type { Container } from '../container.ts';
import { getApplyMode } from '../policy-templates/objects.ts';
import { listGeneratedObjects, GENERATED_KINDS } from './output.ts';

export const GENERATOR_CONTAINER: Container = {
  groups: [POLICY_GROUP],
  kind: POLICY_GENERATOR.kind,
  listFiles: (generator) =>
    getListAt(generator, 'policies').flatMap((policy) =>
      getListAt(policy, 'manifests').map((manifest) => ({
        path: stringAt(manifest, 'path'),
        applyMode: getApplyMode(manifest, policy, valueAt(generator, 'policyDefaults')),
        patches: getListAt(manifest, 'patches'),
        templatesDisabled: ['policyAnnotations', 'configurationPolicyAnnotations'].some((key) =>
          [manifest, policy, generator.policyDefaults].some((level) =>
            areTemplatesDisabled({ metadata: { annotations: valueAt(level, key) } }),
          ),
        ),
      })),
    ),
  generates: { kinds: GENERATED_KINDS, listObjects: listGeneratedObjects },
};
