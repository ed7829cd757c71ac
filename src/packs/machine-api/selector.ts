import type { JsonObject } from '../../core/json.ts';
import { Path } from '../../core/path.ts';
import { defineRule, type Scenario } from '../../core/rule.ts';
import { selectorFindings } from '../../core/selector.ts';
import { createExampleHealthCheck } from './examples.ts';
import { MACHINE } from '../../kinds/machine-api.ts';
import { anyObject } from './subjects.ts';

const SELECTOR_PATH = Path.of('spec', 'selector');
const createScenario = (matchLabels: JsonObject): Scenario => ({
  object: createExampleHealthCheck({ selector: { matchLabels } }),
});

export const selector = defineRule({
  id: 'machine-api/selector',
  summary: 'The selector of a set or a health check must be well formed.',
  why: 'Its controller cannot list the Machines, so it creates none and remediates none.',
  subject: anyObject,
  check: ({ spec }, _at, { kind }) =>
    kind !== MACHINE.kind && spec?.selector ? selectorFindings(spec.selector, SELECTOR_PATH) : [],
  examples: { failing: createScenario({ pool: 'gpu workers' }), passing: createScenario({ pool: 'gpu-workers' }) },
});
