import { asWarning, duplicate, forbidden, required, restingOn, warning, type Finding } from '../../../core/finding.ts';
import { isObject, stringAt } from '../../../core/json.ts';
import { Path } from '../../../core/path.ts';
import { defineRule } from '../../../core/rule.ts';
import { selectorFindings } from '../../../core/selector.ts';
import { quote } from '../../../core/text.ts';
import { deriveBindingName } from '../../../render/policy-generator/output.ts';
import {
  listPlacementParentPaths,
  listPlacementOptions,
  listPlacedSubjects,
  type PlacedSubject,
  type PlacementOption,
} from '../../../render/policy-generator/placements.ts';
import { PLACEMENT_RULE } from '../../../kinds/policy.ts';
import { schema as selectorSchema } from '../../../schema/generated/common/label-selector.ts';
import { decodeWithSchema } from '../../../schema/read.ts';
import { validateGeneratedName } from './names.ts';
import { createExampleGenerator, generator } from './subject.ts';

export const BINDING_NAME_AT = Path.of('placementBindingDefaults', 'name');

/** Validates a selector option. The plugin accepts a label selector, or a plain map of labels. */
function validateSelectorOption({ value, at }: PlacementOption): Finding[] {
  if (!isObject(value) || Object.values(value).every((labelValue) => typeof labelValue === 'string')) return [];
  const isMap = !Object.keys(value).some((key) => /^match/i.test(key));
  const {
    value: selector,
    violations = [],
    getUnknownKeyWarnings,
  } = decodeWithSchema(selectorSchema, isMap ? { matchLabels: value } : value, at);
  if (isMap) return violations.map((violation) => ({ ...violation, at: at.child(...violation.at.segments.slice(-1)) }));
  const unknown = (getUnknownKeyWarnings?.() ?? []).map((finding) => ({
    ...finding,
    severity: 'deny' as const,
    message: finding.message.replace('which has no effect', 'at which the plugin stops'),
  }));
  return [...violations, ...unknown, ...(unknown.length > 0 ? [] : selectorFindings(selector, at).map(asWarning))];
}

/** The plugin validates a selector that no subject uses only from ACM 2.16. */
function findSelectorErrors(option: PlacementOption, isUsed: boolean): Finding[] {
  const findings = validateSelectorOption(option);
  return isUsed ? findings : findings.map(asWarning);
}

function validatePlacementOption(option: PlacementOption, first: PlacementOption, isUsed: boolean): Finding[] {
  const { key, valueType, kind, value, at } = option;
  const findings =
    valueType === 'selector'
      ? findSelectorErrors(option, isUsed)
      : valueType === 'name'
        ? validateGeneratedName(stringAt(value), at)
        : [];
  if (option !== first) {
    findings.push(
      restingOn(forbidden(at, `${first.key} already specifies the placement; keep one of the two`), first.at),
    );
  } else if (kind === PLACEMENT_RULE) {
    const instead = valueType === 'selector' ? 'labelSelector' : key.replace('Rule', '');
    const message = `the plugin of ACM 2.16 and later supports no PlacementRule, and rejects this field; move to a Placement with ${instead}, and bind a cluster set to the namespace`;
    findings.push(warning(at, message));
  }
  return findings;
}

function findDuplicatePlacements(placed: readonly PlacedSubject[], value: unknown): Finding[] {
  const generatedByName = Map.groupBy(
    placed.filter(({ isNew }) => isNew),
    ({ placement }) => placement,
  );
  return [...generatedByName].flatMap(([name, [first, ...others]]) =>
    others.flatMap((other) => {
      const getNamePath = ({ at }: PlacedSubject): Path => at.child('placement', 'name');
      // A duplicate policy is reported by policy/generator-names.
      if (other.kind === first.kind && other.name === first.name) return [];
      const remediation = `${first.kind.kind} ${quote(first.name)} generates a placement of this name too; to share it, write placementName here, or else give another placement.name`;
      const hasExplicitName = stringAt(value, ...getNamePath(other).segments) !== '';
      return restingOn(
        duplicate(hasExplicitName ? getNamePath(other) : other.at, name, remediation),
        getNamePath(first),
        getNamePath(other),
      );
    }),
  );
}

/**
 * Returns a finding for the first binding with several subjects: the plugin derives a name only from a single subject.
 */
function findUnnamedBinding(placed: readonly PlacedSubject[]): Finding[] {
  const byPlacement = Map.groupBy(placed, ({ placement }) => placement).values();
  const subjects = [...byPlacement].find((group) => {
    const distinct = new Map(group.map((subject) => [`${subject.kind.kind} ${subject.name}`, subject]));
    return deriveBindingName([...distinct.values()]) === undefined;
  });
  if (!subjects) return [];
  const [{ kind, name }, second] = subjects;
  const remediation = `name the PlacementBinding of ${kind.kind} ${quote(name)}${second ? ', which shares its placement' : ''}`;
  return [restingOn(required(BINDING_NAME_AT, remediation), ...subjects.slice(0, 2).map(({ at }) => at.child('name')))];
}

export const generatorPlacements = defineRule({
  id: 'policy/generator-placements',
  summary:
    "A PolicyGenerator's placements must each be specified in one way, and they and their bindings must have unique names.",
  why: 'The kustomize build fails on a placement with two options, on two placements with the same name, and on a binding without a name.',
  subject: generator,
  filesOnly: true,
  check: (value) => {
    const placed = listPlacedSubjects(value);
    const usedOptions = new Set(placed.map(({ option }) => option?.at.toString()));
    return [
      ...listPlacementParentPaths(value).flatMap((at) => [
        ...validateGeneratedName(stringAt(value, ...at.segments, 'placement', 'name'), at.child('placement', 'name')),
        ...listPlacementOptions(value, at).flatMap((option, _index, [first = option]) =>
          validatePlacementOption(option, first, usedOptions.has(option.at.toString())),
        ),
      ]),
      ...findDuplicatePlacements(placed, value),
      ...(value.placementBindingDefaults?.name ? [] : findUnnamedBinding(placed)),
    ];
  },
  examples: {
    failing: {
      object: createExampleGenerator([{ placement: { placementName: 'stores', labelSelector: { role: 'shop' } } }]),
    },
    passing: { object: createExampleGenerator([{ placement: { labelSelector: { role: 'shop' } } }]) },
  },
});
