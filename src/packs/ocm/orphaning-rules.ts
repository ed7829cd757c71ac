import { invalid, warning } from '../../core/finding.ts';
import { defineRule, type Scenario } from '../../core/rule.ts';
import { createExampleManifest, createExampleManifestWork } from './examples.ts';
import { ManifestIndex } from './manifest-index.ts';
import { userAuthoredWorkSpec } from './subjects.ts';

const EFFECT = 'the object is deleted with the work';

const createExampleScenario = (resource: string): Scenario => ({
  object: createExampleManifestWork([createExampleManifest('settings')], {
    deleteOption: {
      propagationPolicy: 'SelectivelyOrphan',
      selectivelyOrphans: { orphaningRules: [{ resource, namespace: 'shop', name: 'settings' }] },
    },
  }),
});

export const orphaningRules = defineRule({
  id: 'ocm/orphaning-rules',
  summary: 'Each orphaning rule should match a manifest, under the policy SelectivelyOrphan.',
  why: 'Otherwise the object that should be orphaned is deleted with the work.',
  subject: userAuthoredWorkSpec,
  severity: 'warn',
  dependsOn: ['workload.manifests', 'deleteOption.propagationPolicy'],
  check: ({ deleteOption, workload }, at) => {
    const { propagationPolicy = 'Foreground', selectivelyOrphans } = deleteOption ?? {};
    const rules = selectivelyOrphans?.orphaningRules ?? [];
    if (rules.length === 0 || propagationPolicy === 'Orphan' || !workload?.manifests?.length) return [];
    const rulesPath = at.child('deleteOption', 'selectivelyOrphans', 'orphaningRules');
    if (propagationPolicy === 'Foreground')
      return [
        warning(
          rulesPath,
          'these are ignored, so every object is deleted with the work; set propagationPolicy to SelectivelyOrphan',
        ),
      ];
    const index = new ManifestIndex(workload.manifests, at.child('workload', 'manifests'));
    return rules.flatMap((rule, ruleIndex) => {
      const wildcardField = (['namespace', 'name'] as const).find((field) => rule[field]?.includes('*'));
      if (!wildcardField) return index.validateIdentifier(rule, rulesPath.child(ruleIndex), EFFECT);
      const remediation = `an orphaning rule takes no wildcard, so ${EFFECT}; write one rule for each object`;
      return invalid(rulesPath.child(ruleIndex, wildcardField), rule[wildcardField], remediation);
    });
  },
  examples: { failing: createExampleScenario('configmap'), passing: createExampleScenario('configmaps') },
});
