import { asWarning, required, restingOn, unsupported, type Finding } from '../../core/finding.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Path } from '../../core/path.ts';
import { defineRule } from '../../core/rule.ts';
import { createExamplePlacement } from './examples.ts';
import { placement } from './subjects.ts';

const BUILT_IN_PRIORITIZERS = ['Balance', 'Steady', 'ResourceAllocatableCPU', 'ResourceAllocatableMemory'];
const ADD_ON_REMEDIATION = "give the resourceName and scoreName of an add-on's score";

function validateBuiltInName(name: string | undefined, at: Path): Finding[] {
  if (!name) return [required(at, 'name a built-in prioritizer, or set type to "AddOn"')];
  if (BUILT_IN_PRIORITIZERS.includes(name)) return [];
  const finding = unsupported(at, name, BUILT_IN_PRIORITIZERS);
  // A later OCM release may add prioritizers, but none that differs from a known one only in case.
  return [
    BUILT_IN_PRIORITIZERS.some((known) => known.toLowerCase() === name.toLowerCase()) ? finding : asWarning(finding),
  ];
}

const createPlacementWithScore = (scoreCoordinate: JsonObject): JsonObject =>
  createExamplePlacement({ prioritizerPolicy: { configurations: [{ scoreCoordinate }] } });
const addOn = { resourceName: 'usage', scoreName: 'cpuAvailable' };

export const placementPrioritizers = defineRule({
  id: 'ocm/placement-prioritizers',
  summary: "Each of a Placement's prioritizers must name a built-in one or an add-on's score.",
  why: 'The placement controller marks a Placement with a prioritizer that it cannot find as misconfigured, and selects no cluster.',
  subject: placement,
  check: ({ spec }, root, { version }) =>
    (spec?.prioritizerPolicy?.configurations ?? []).flatMap(({ scoreCoordinate: score, weight }, index) => {
      const at = root.child('spec', 'prioritizerPolicy', 'configurations', index, 'scoreCoordinate');
      // In v1alpha1, a prioritizer can be named without `scoreCoordinate`.
      if (!score) return version === 'v1alpha1' ? [] : [required(at, 'specify the score to use')];
      if (weight === 0) return [];
      const missingAddOn = score.addOn ? [] : [required(at.child('addOn'), ADD_ON_REMEDIATION)];
      const findings = score.type === 'AddOn' ? missingAddOn : validateBuiltInName(score.builtIn, at.child('builtIn'));
      return findings.map((finding) => restingOn(finding, at.child('type')));
    }),
  examples: {
    failing: { object: createPlacementWithScore({ addOn }) },
    passing: { object: createPlacementWithScore({ type: 'AddOn', addOn }) },
  },
});
