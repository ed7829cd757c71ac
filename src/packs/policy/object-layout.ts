import { UNKNOWN_FIELD, warning, type Finding } from '../../core/finding.ts';
import { isObject } from '../../core/json.ts';
import type { Path } from '../../core/path.ts';
import { didYouMean } from '../../core/text.ts';
import { CONFIGURATION_POLICY } from '../../kinds/policy.ts';
import { wrapInConfigurationPolicy, EXAMPLE_OBJECT } from './examples.ts';
import { createObjectTemplateRule } from './object-templates.ts';

const METADATA_KEYS = Object.keys(CONFIGURATION_POLICY.schema.properties?.metadata?.properties ?? {});

/** Keys that no object has at its top level, and where each belongs. */
const MISPLACED = new Map([
  ...['name', 'namespace', 'labels', 'annotations'].map((key) => [key, 'under metadata'] as const),
  ...['complianceType', 'metadataComplianceType', 'objectSelector', 'recordDiff', 'recreateOption'].map(
    (key) => [key, 'beside objectDefinition'] as const,
  ),
  ...['remediationAction', 'namespaceSelector', 'pruneObjectBehavior', 'evaluationInterval'].map(
    (key) => [key, "in the ConfigurationPolicy's spec"] as const,
  ),
]);

function createKeyWarning(at: Path, message: string): Finding {
  return { ...warning(at, message), code: UNKNOWN_FIELD };
}

export const objectLayout = createObjectTemplateRule({
  id: 'policy/object-layout',
  summary: "In a ConfigurationPolicy, an object's body should not be under its metadata, nor its metadata in its body.",
  why: 'Of metadata, the controller compares only labels and annotations. A spec that is indented under it is not checked, and the policy reports compliance.',
  severity: 'warn',
  check: ({ object, at }) => [
    ...Object.keys(isObject(object.metadata) ? object.metadata : {})
      .filter((key) => !METADATA_KEYS.includes(key) && key !== 'clusterName')
      .map((key) => {
        const fix = didYouMean(key, METADATA_KEYS) || '; move it beside metadata, or under labels or annotations';
        return createKeyWarning(at.child('metadata', key), `not a field of metadata, so it is never compared${fix}`);
      }),
    ...Object.keys(object)
      // OpenShift's Template has a top-level `labels`, which applies to its objects.
      .filter((key) => MISPLACED.has(key) && !(key === 'labels' && object.kind === 'Template'))
      .map((key) =>
        createKeyWarning(at.child(key), `the object has no such field; move it ${MISPLACED.get(key) ?? ''}`),
      ),
  ],
  examples: {
    failing: {
      object: wrapInConfigurationPolicy({
        ...EXAMPLE_OBJECT,
        metadata: { ...EXAMPLE_OBJECT.metadata, data: { a: 'b' } },
      }),
    },
    passing: { object: wrapInConfigurationPolicy({ ...EXAMPLE_OBJECT, data: { a: 'b' } }) },
  },
});
