import { discloseNames } from '../../core/disclosure.ts';
import { warning, type Finding } from '../../core/finding.ts';
import { getListAt, valueAt, type JsonObject } from '../../core/json.ts';
import type { Labels } from '../../core/object.ts';
import type { Path } from '../../core/path.ts';
import { defineRule } from '../../core/rule.ts';
import { isValidRequirement } from '../../core/selector.ts';
import { didYouMean, findClosestMatch, quote } from '../../core/text.ts';
import { parseRequirements, type Requirements } from '../../fleet/requirements.ts';
import { PLACEMENT } from '../../kinds/ocm.ts';
import { PLACEMENT_RULE } from '../../kinds/policy.ts';
import { labeledClusters } from '../../kinds/shared-resources.ts';
import { EXAMPLE_HUB, createExamplePlacement } from './examples.ts';
import { createHubObjectSubject } from './subjects.ts';

/** For the edit distance to one label key or value. */
const COMPARISON_STEPS = 20;
const indexes = new WeakMap<object, Map<string, Set<string>>>();

function indexLabelValues(clusters: readonly { readonly labels: Labels }[]): ReadonlyMap<string, ReadonlySet<string>> {
  return indexes.getOrInsertComputed(clusters, () => {
    const index = new Map<string, Set<string>>();
    for (const { labels } of clusters)
      for (const [key, value] of Object.entries(labels))
        index.getOrInsertComputed(key, () => new Set<string>()).add(value);
    return index;
  });
}

type LocatedRequirement = Requirements[number] & { readonly keyAt: Path; readonly valuesAt: Path };

function locateRequirements(selector: unknown, at: Path): LocatedRequirement[] {
  const [matchLabels, matchExpressions] = [valueAt(selector, 'matchLabels'), valueAt(selector, 'matchExpressions')];
  return [
    ...parseRequirements({ matchLabels }).map((requirement) => {
      const entry = at.child('matchLabels', requirement.key);
      return { ...requirement, keyAt: entry, valuesAt: entry };
    }),
    ...parseRequirements({ matchExpressions }).map((requirement, index) => {
      const item = at.child('matchExpressions', index);
      return { ...requirement, keyAt: item.child('key'), valuesAt: item.child('values') };
    }),
  ];
}

function listSelectorRequirements({ kind, spec }: JsonObject, at: Path): LocatedRequirement[] {
  if (kind === PLACEMENT_RULE.kind)
    return getListAt(spec, 'clusters').length > 0
      ? []
      : locateRequirements(valueAt(spec, 'clusterSelector'), at.child('clusterSelector'));
  const path = ['requiredClusterSelector', 'labelSelector'];
  return getListAt(spec, 'predicates').flatMap((predicate, index) =>
    locateRequirements(valueAt(predicate, ...path), at.child('predicates', index, ...path)),
  );
}

export const selectorLabels = defineRule({
  id: 'fleet/selector-labels',
  summary: "A Placement's or a PlacementRule's selector should require only labels that some cluster has.",
  why: 'With a mistyped key or value it selects nothing, and what it delivers is applied nowhere, with no error.',
  subject: createHubObjectSubject('selecting-object', [PLACEMENT, PLACEMENT_RULE]),
  severity: 'warn',
  requiredPack: 'ocm',
  reads: [labeledClusters],
  check: (object, at, context) => {
    const { cluster } = context;
    const requirements = listSelectorRequirements(object, at.child('spec')).filter(isValidRequirement);
    // With no clusters to compare with, nothing can be said about a label.
    if (requirements.length === 0 || cluster.known(labeledClusters).length === 0) return [];
    const index = indexLabelValues(cluster.known(labeledClusters));
    const findSuggestion = (word: string | undefined, known: ReadonlySet<string> | typeof index): string[] => {
      const match =
        word !== undefined && context.budget.tryCharge(known.size * COMPARISON_STEPS)
          ? findClosestMatch(word, known.keys())
          : undefined;
      return match === undefined ? [] : [match];
    };
    const formatSuggestion = (word: string | undefined, known: Iterable<string>): string =>
      didYouMean(word, discloseNames(context, known));
    const findings = requirements.flatMap(({ key, operator, values, keyAt, valuesAt }): Finding[] => {
      const knownValues = index.get(key);
      if (knownValues) {
        if (operator !== 'In' || values.some((value) => knownValues.has(value))) return [];
        const valueDescription = values.length === 1 ? `the value ${quote(values[0])}` : 'any of these values';
        return [
          warning(
            valuesAt,
            `no cluster's label ${quote(key)} has ${valueDescription}, so this matches none${formatSuggestion(values[0], findSuggestion(values[0], knownValues))}`,
          ),
        ];
      }
      const excludes = operator === 'NotIn' || operator === 'DoesNotExist';
      // A label that clusters use to opt out is often on none of them, so only a near miss is reported.
      const nearMiss = findSuggestion(key, index);
      if (excludes && nearMiss.length === 0) return [];
      const hint = formatSuggestion(key, nearMiss);
      return [
        warning(
          keyAt,
          `no cluster has the label ${quote(key)}, so this ${excludes ? 'excludes' : 'matches'} none${hint}`,
        ),
      ];
    });
    // The findings are valid only if every cluster is known; `list` skips the rule otherwise.
    return findings.length > 0 && cluster.list(labeledClusters).length > 0 ? findings : [];
  },
  examples: {
    failing: { object: createExamplePlacement({ regoin: 'eu' }), state: EXAMPLE_HUB },
    passing: { object: createExamplePlacement({ region: 'eu' }), state: EXAMPLE_HUB },
  },
});
