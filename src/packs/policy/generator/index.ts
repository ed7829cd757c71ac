import type { TargetRelease } from '../../../core/release.ts';
import type { Rule } from '../../../core/rule.ts';
import { generatorConflicts } from './conflicts.ts';
import { generatorFields } from './fields.ts';
import { generatorNames } from './names.ts';
import { generatorPlacements } from './placements.ts';
import { generatorReferences } from './references.ts';
import { createGeneratorReleaseRule } from './release.ts';

export function createGeneratorRules(acm: TargetRelease): Rule[] {
  return [
    generatorFields,
    generatorNames,
    generatorConflicts,
    generatorPlacements,
    generatorReferences,
    createGeneratorReleaseRule(acm),
  ];
}
