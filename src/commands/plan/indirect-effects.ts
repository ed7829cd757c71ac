// Finds the effects of a change on unedited Policies, through their hub templates and their dependencies.
import type { Comparison, DeliveryChange } from '../../fleet/comparison.ts';
import { findConditionalDeletions } from '../../fleet/contents/difference.ts';
import type { DeliveryContents } from './delivery-contents.ts';
import {
  findDependencyEffects,
  markDeletions,
  type IndirectEffect,
  type PlacedTemplate,
} from './dependency-effects.ts';
import type { HubInputs } from './hub-inputs.ts';

export function findIndirectEffects(
  comparison: Comparison,
  changes: readonly DeliveryChange[],
  contents: DeliveryContents,
  inputs: HubInputs,
): IndirectEffect[] {
  const templates = changes.flatMap(({ newDelivery: delivery, groups }) =>
    groups.flatMap(({ before, after, clusters }) =>
      delivery?.kind === 'Policy' && before && after
        ? after.sets.map((set) => ({ delivery, set, clusters, isSummary: after.isSummary === true }))
        : [],
    ),
  );
  const byInputs = [...Map.groupBy(templates, ({ delivery }) => delivery)].flatMap(([delivery, placed]) =>
    findInputEffects(comparison, placed, contents.getTemplateText(delivery), inputs),
  );
  return [...byInputs, ...findDependencyEffects({ comparison, changes, contents, templates, updates: byInputs })];
}

function findInputEffects(
  { selections, budget }: Comparison,
  templates: readonly [PlacedTemplate, ...PlacedTemplate[]],
  text: string,
  inputs: HubInputs,
): IndirectEffect[] {
  const { namespace } = templates[0].delivery;
  const readsObject = (source: string): boolean => inputs.readsChangedObject(source, namespace);
  const causes = inputs.listChangedLabels(text).map((key) => ({
    affected: inputs.changedLabels.get(key),
    isAffected: (condition: string) => inputs.listChangedLabels(condition).includes(key),
  }));
  if (readsObject(text)) causes.push({ affected: undefined, isAffected: readsObject });
  return causes.flatMap(({ affected, isAffected }) =>
    templates.flatMap(({ delivery, set, isSummary, clusters: placed }) => {
      const clusters = affected ? selections.intersect(affected, placed) : placed;
      if (clusters.maxCount === 0) return [];
      const deletions = markDeletions(
        findConditionalDeletions(set, isAffected, budget),
        isSummary ? 'snapshot' : 'hub-template',
      );
      return isSummary && deletions.length === 0 ? [] : { delivery, clusters, deletions };
    }),
  );
}
