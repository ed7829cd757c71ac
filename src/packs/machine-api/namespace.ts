import { invalid } from '../../core/finding.ts';
import { stringAt } from '../../core/json.ts';
import { Path } from '../../core/path.ts';
import { defineRule } from '../../core/rule.ts';
import { MACHINE_NAMESPACE } from '../../kinds/machine-api.ts';
import { createExampleMachineSet } from './examples.ts';
import { anyObject } from './subjects.ts';

const NAMESPACE_PATH = Path.of('metadata', 'namespace');

export const namespace = defineRule({
  id: 'machine-api/namespace',
  summary: `Machine API objects should be in the namespace ${MACHINE_NAMESPACE}.`,
  why: 'The controllers watch no other, so the object is stored and nothing happens.',
  subject: anyObject,
  severity: 'warn',
  check: (_object, _at, { object }) => {
    // Reading `context.namespace` would skip the rule for every file whose namespace is set by a deployment tool.
    const rawNamespace = stringAt(object, 'metadata', 'namespace');
    if (rawNamespace === '' || rawNamespace === MACHINE_NAMESPACE) return [];
    return [invalid(NAMESPACE_PATH, rawNamespace, `no controller watches this namespace; use "${MACHINE_NAMESPACE}"`)];
  },
  examples: {
    failing: { object: { ...createExampleMachineSet({}), metadata: { name: 'worker-a', namespace: 'default' } } },
    passing: { object: createExampleMachineSet({}) },
  },
});
