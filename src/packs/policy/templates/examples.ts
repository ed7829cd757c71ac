import type { JsonObject } from '../../../core/json.ts';
import type { Rule } from '../../../core/rule.ts';
import { EXAMPLE_OBJECT, createExampleConfigurationPolicy, createExamplePolicy, wrapInPolicy } from '../examples.ts';

/** Returns a Policy for a ConfigMap whose `data.value` is `value`. */
export function createPolicyWithValue(value: string): JsonObject {
  return wrapInPolicy({ ...EXAMPLE_OBJECT, data: { value } });
}

export function createPolicyWithRawText(text: string): JsonObject {
  return createExamplePolicy([createExampleConfigurationPolicy({ 'object-templates-raw': text })]);
}

export function createValueExamples(failing: string, passing: string): Rule['examples'] {
  return { failing: { object: createPolicyWithValue(failing) }, passing: { object: createPolicyWithValue(passing) } };
}
