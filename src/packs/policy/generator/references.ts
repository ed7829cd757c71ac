import type { Resource } from '../../../core/cluster.ts';
import type { Finding } from '../../../core/finding.ts';
import { getApiVersion } from '../../../core/kind.ts';
import { Path } from '../../../core/path.ts';
import { findUnresolvedNames, type ReferencedName } from '../../../core/reference.ts';
import { defineRule } from '../../../core/rule.ts';
import { placementRules, placements } from '../../../kinds/shared-resources.ts';
import { listPlacedSubjects, listGeneratedSets } from '../../../render/policy-generator/placements.ts';
import type { PolicyGenerator } from '../../../schema/generated/policy/policy-generator.ts';
import { findMissingTemplates, PENDING_CONSEQUENCE } from '../dependencies-exist.ts';
import type { Dependency } from '../dependencies.ts';
import { policies, policySets } from '../resources.ts';
import { listGeneratorDependencies, createExampleGenerator, generator, listItemsWithPaths } from './subject.ts';

function listDependencyReferences(resource: Resource, dependencies: readonly Dependency[]): ReferencedName[] {
  return dependencies.flatMap(({ apiVersion, kind, name, namespace, at }) =>
    name && kind === resource.kind && apiVersion === getApiVersion(resource)
      ? { name, at: at.child('name'), ...(namespace && { namespace }) }
      : [],
  );
}

function listSetMembers(value: PolicyGenerator): ReferencedName[] {
  return listItemsWithPaths(value.policySets, Path.of('policySets'))
    .flatMap(({ item, at }) => listItemsWithPaths(item.policies, at.child('policies')))
    .map(({ item, at }) => ({ name: item, at }));
}

export const generatorReferences = defineRule({
  id: 'policy/generator-references',
  summary: "A PolicyGenerator's dependencies, the policies of its sets and the placements that it names should exist.",
  why: 'The plugin accepts any name. With a mistyped one, a Policy stays Pending or is placed on no cluster.',
  subject: generator,
  severity: 'warn',
  filesOnly: true,
  reads: [policies, policySets, placements, placementRules],
  dependsOn: ['policyDefaults.namespace'],
  check: (value, _at, context) => {
    // A generator has no namespace. `check` assigns it the namespace that kustomize sets on its output, if any.
    const namespace = context.namespace || value.policyDefaults?.namespace;
    if (!namespace) return [];
    const findUnresolved = (
      resource: Resource,
      mentions: ReferencedName[],
      outcome: string,
      generated: { name?: string }[] = [],
    ): Finding[] => {
      const names = new Set(generated.map(({ name }) => name));
      const others = mentions.filter(
        (reference) => (reference.namespace ?? namespace) !== namespace || !names.has(reference.name),
      );
      const remediation = `there is no such ${resource.kind} in that namespace, ${outcome}`;
      return findUnresolvedNames(others, resource, context, { remediation, namespace });
    };
    // Several subjects may inherit their placement from one default.
    const options = new Map(listPlacedSubjects(value).map(({ option }) => [option?.at.toString(), option]));
    const listPlacementReferences = ({ kind }: Resource): ReferencedName[] =>
      [...options.values()].flatMap((option) =>
        option?.valueType === 'name' && option.kind.kind === kind ? { name: String(option.value), at: option.at } : [],
      );
    const dependencies = listGeneratorDependencies(value);
    // A policy whose name is unknown may be the referenced one.
    const policyNamePaths = listItemsWithPaths(value.policies, Path.of('policies')).map(({ at }) => at.child('name'));
    const addNameDependencies = (mentions: ReferencedName[]): ReferencedName[] =>
      mentions.map((reference) => ({ ...reference, dependsOn: policyNamePaths }));
    return [
      ...findUnresolved(
        policies,
        addNameDependencies(listDependencyReferences(policies, dependencies)),
        PENDING_CONSEQUENCE,
        value.policies,
      ),
      ...findUnresolved(
        policySets,
        listDependencyReferences(policySets, dependencies),
        PENDING_CONSEQUENCE,
        listGeneratedSets(value),
      ),
      ...findMissingTemplates(dependencies, context),
      ...findUnresolved(
        policies,
        addNameDependencies(listSetMembers(value)),
        'so the set places nothing by this name',
        value.policies,
      ),
      ...[placements, placementRules].flatMap((resource) =>
        findUnresolved(resource, listPlacementReferences(resource), 'so nothing is placed'),
      ),
    ];
  },
  examples: {
    failing: { object: createExampleGenerator([{}, { name: 'till', dependencies: [{ name: 'wep' }] }]), state: [] },
    passing: { object: createExampleGenerator([{}, { name: 'till', dependencies: [{ name: 'web' }] }]), state: [] },
  },
});
