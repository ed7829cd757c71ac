// The config of ACM's kustomize plugin, which wraps manifests in Policies. It exists only in files.
import { schema } from '../schema/generated/policy/policy-generator.ts';
import { defineKind } from './definition.ts';
import { POLICY_GROUP } from './policy.ts';

export const POLICY_GENERATOR = defineKind({
  group: POLICY_GROUP,
  kind: 'PolicyGenerator',
  versions: ['v1'],
  namespaced: false,
  schema,
  listKeys: { manifests: 'path' },
});
