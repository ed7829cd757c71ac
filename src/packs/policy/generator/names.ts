import { duplicates, invalid, restingOn, tooLong, type Finding } from '../../../core/finding.ts';
import { dnsSubdomainFault } from '../../../core/names.ts';
import { Path } from '../../../core/path.ts';
import { defineRule } from '../../../core/rule.ts';
import { listGeneratedSets } from '../../../render/policy-generator/placements.ts';
import { createExampleGenerator, generator, listItemsWithPaths } from './subject.ts';

const MAX_QUALIFIED_NAME_LENGTH = 63;
const NAMESPACE_AT = Path.of('policyDefaults', 'namespace');

export function validateGeneratedName(name: string | undefined, at: Path): Finding[] {
  const nameError = name && dnsSubdomainFault(name);
  return nameError ? [invalid(at, name, `not the name of an object; ${nameError}`)] : [];
}

function validateNameLength(name: string, namespace: string, at: Path): Finding[] {
  const excess = `${namespace}.${name}`.length - MAX_QUALIFIED_NAME_LENGTH;
  if (excess <= 0) return [];
  const remediation = `NAMESPACE.NAME may have ${MAX_QUALIFIED_NAME_LENGTH} characters; shorten the name or the namespace by ${excess}`;
  return [restingOn({ ...tooLong(at, remediation), value: name }, NAMESPACE_AT)];
}

export const generatorNames = defineRule({
  id: 'policy/generator-names',
  summary: "A PolicyGenerator's policies and sets must have valid names, each used once.",
  why: 'The plugin rejects a duplicate or malformed name, and a policy whose namespace and name are too long together.',
  subject: generator,
  filesOnly: true,
  check: (value, root) => {
    const { policies, policySets, policyDefaults, placementBindingDefaults } = value;
    return [
      ...listItemsWithPaths(policies, root.child('policies')).flatMap(({ item: { name = '' }, at }) => [
        ...validateGeneratedName(name, at.child('name')),
        ...validateNameLength(name, policyDefaults?.namespace ?? '', at.child('name')),
      ]),
      ...listGeneratedSets(value).flatMap(({ name, at }) =>
        validateGeneratedName(name, at.segments[0] === 'policySets' ? at.child('name') : at),
      ),
      ...validateGeneratedName(placementBindingDefaults?.name, root.child('placementBindingDefaults', 'name')),
      ...duplicates(policies, 'name', root.child('policies'), 'rename this policy, or merge the two'),
      ...duplicates(policySets, 'name', root.child('policySets'), 'rename this set, or merge the two'),
    ];
  },
  examples: {
    failing: { object: createExampleGenerator([{ name: 'web' }, { name: 'web' }]) },
    passing: { object: createExampleGenerator([{ name: 'web' }, { name: 'till' }]) },
  },
});
