import { Assumptions } from './assumptions.ts';
import type { Arm, ChoicePart, TemplatePart } from './parts.ts';

/** The arm, if any, that one template variant selects at each choice that it reaches. */
export type ArmSelection = ReadonlyMap<ChoicePart, Arm | undefined>;

/**
 * Returns up to `limit` selections that together cover every arm with output. Each includes as many uncovered arms as
 * are compatible, so their count grows with the longest chain of alternatives, not with the number of combinations.
 * `omittedArms` contains the arms that `limit` excluded, and those whose conditions appear contradictory.
 * @param chargeSelection Called before each selection is completed. It may throw.
 */
export function computeArmSelections(
  parts: readonly TemplatePart[],
  limit: number,
  chargeSelection: () => void,
): { selections: ArmSelection[]; omittedArms: Arm[]; isTruncated: boolean } {
  const uncoveredArms = new Set(collectArms(parts, []));
  const selections: ArmSelection[] = [];
  for (;;) {
    const selector = new ArmSelector(uncoveredArms);
    const isNeeded = selector.selectUncoveredArms(parts) || selections.length === 0;
    if (!isNeeded || selections.length === limit)
      return { selections, omittedArms: [...uncoveredArms], isTruncated: isNeeded };
    chargeSelection();
    selector.completeSelection(parts);
    selections.push(selector.selection);
    for (const arm of selector.selection.values()) if (arm) uncoveredArms.delete(arm);
  }
}

function collectArms(parts: readonly TemplatePart[], arms: Arm[]): Arm[] {
  for (const arm of filterChoices(parts).flatMap((choice) => choice.arms)) {
    if (!arm.hasOutput) continue;
    arms.push(arm);
    collectArms(arm.parts, arms);
  }
  return arms;
}

function filterChoices(parts: readonly TemplatePart[]): ChoicePart[] {
  return parts.filter((part) => part.type === 'choice');
}

class ArmSelector {
  readonly selection = new Map<ChoicePart, Arm | undefined>();
  readonly #assumptions = new Assumptions();
  readonly #uncoveredArms: ReadonlySet<Arm>;

  constructor(uncoveredArms: ReadonlySet<Arm>) {
    this.#uncoveredArms = uncoveredArms;
  }

  /** Selects the arms in `parts` that lead to an uncovered arm. Returns whether there were any. */
  selectUncoveredArms(parts: readonly TemplatePart[]): boolean {
    let hasSelectedArm = false;
    for (const choice of filterChoices(parts)) {
      const arm = this.#selectFirstArm(
        choice,
        (candidateArm) => this.selectUncoveredArms(candidateArm.parts) || this.#uncoveredArms.has(candidateArm),
      );
      if (arm) this.selection.set(choice, arm);
      hasSelectedArm ||= arm !== undefined;
    }
    return hasSelectedArm;
  }

  /** Selects arms for the remaining choices in `parts`, printing as much as the assumptions allow. */
  completeSelection(parts: readonly TemplatePart[]): void {
    for (const choice of filterChoices(parts)) {
      const arm = this.selection.get(choice) ?? this.#selectFirstArm(choice, () => true);
      this.selection.set(choice, arm);
      if (arm) this.completeSelection(arm.parts);
    }
  }

  /**
   * Returns the first arm that has output, is consistent with the assumptions and satisfies `isEligible`. Adds the
   * conditions for reaching it to the assumptions.
   */
  #selectFirstArm({ arms }: ChoicePart, isEligible: (arm: Arm) => boolean): Arm | undefined {
    const assumptions = this.#assumptions;
    const trySelectArm = (arm: Arm): boolean =>
      (!arm.condition || assumptions.assume(arm.condition, true)) &&
      (arm.exclusionGroup === undefined || assumptions.recordValue(`exclusion ${arm.exclusionGroup}`, arm.offset)) &&
      isEligible(arm);
    let selectedArm: Arm | undefined;
    assumptions.runTransaction(() => {
      for (const arm of arms) {
        if (arm.hasOutput && assumptions.runTransaction(() => trySelectArm(arm))) selectedArm = arm;
        if (selectedArm || !arm.condition || !assumptions.assume(arm.condition, false)) break;
      }
      return selectedArm !== undefined;
    });
    return selectedArm;
  }
}
