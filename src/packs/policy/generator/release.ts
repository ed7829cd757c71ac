import { restingOn, warning, type Finding } from '../../../core/finding.ts';
import { valueAt } from '../../../core/json.ts';
import { Path } from '../../../core/path.ts';
import type { TargetRelease } from '../../../core/release.ts';
import { defineRule, type Rule } from '../../../core/rule.ts';
import { multiClusterHubs } from '../../../kinds/acm-release.ts';
import { listPlacementParentPaths, listPlacedSubjects } from '../../../render/policy-generator/placements.ts';
import { POLICY_SET } from '../../../kinds/policy.ts';
import type { PolicyGenerator } from '../../../schema/generated/policy/policy-generator.ts';
import { BINDING_NAME_AT } from './placements.ts';
import { createExampleGenerator, generator } from './subject.ts';

const ENFORCEMENT_KEYS = [
  'enforcementPlacement',
  'generatePolicyEnforcementPlacement',
  'generatePolicySetEnforcementPlacement',
];

function findEnforcementFields(config: PolicyGenerator): Finding[] {
  return listPlacementParentPaths(config)
    .flatMap((at) => ENFORCEMENT_KEYS.map((key) => at.child(key)))
    .concat(Path.of('placementBindingDefaults', 'enforcementName'))
    .filter((at) => valueAt(config, ...at.segments) !== undefined)
    .map((at) => warning(at, 'an older plugin rejects this field'));
}

/** Returns a warning if a PolicySet is the only subject of its binding, and no default name is set. */
function findUnnamedSetBinding(config: PolicyGenerator): Finding[] {
  if (config.placementBindingDefaults?.name) return [];
  const [set] =
    Map.groupBy(listPlacedSubjects(config), ({ placement }) => placement)
      .values()
      .find((subjects) => subjects.length === 1 && subjects[0].kind === POLICY_SET) ?? [];
  if (!set) return [];
  const message = "an older plugin gives a PolicySet's PlacementBinding no name; set this field";
  return [restingOn(warning(BINDING_NAME_AT, message), set.at.child('name'))];
}

export function createGeneratorReleaseRule(acm: TargetRelease): Rule<PolicyGenerator> {
  return defineRule({
    id: 'policy/generator-release',
    summary: 'A PolicyGenerator should use only the features of the plugin of the target ACM release.',
    why: 'With an older plugin the kustomize build fails. It is a warning, since the plugin is installed separately and may be newer than the hub.',
    subject: generator,
    severity: 'warn',
    filesOnly: true,
    reads: [multiClusterHubs],
    check: (config, _at, context) =>
      [...findEnforcementFields(config), ...findUnnamedSetBinding(config)].flatMap((finding) =>
        acm.restrictFinding(finding, { before: '5.1' }, context),
      ),
    examples: {
      failing: { object: createExampleGenerator([{ enforcementPlacement: { placementName: 'canaries' } }]) },
      passing: { object: createExampleGenerator([{ placement: { placementName: 'canaries' } }]) },
    },
  });
}
