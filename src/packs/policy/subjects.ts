import { asWarning, isKeyFinding, type Finding } from '../../core/finding.ts';
import { stringAt, valueAt, type JsonObject } from '../../core/json.ts';
import { Path } from '../../core/path.ts';
import { defineSubject, type Context, type Subject } from '../../core/rule.ts';
import { createKindSubject } from '../shared/kind-subject.ts';
import { isPropagatedCopy } from '../../kinds/policy-copies.ts';
import { isTemplate } from '../../kinds/policy-template-values.ts';
import {
  CERTIFICATE_POLICY,
  CONFIGURATION_POLICY,
  OPERATOR_POLICY,
  PLACEMENT_BINDING,
  PLACEMENT_RULE,
  POLICY,
  POLICY_SET,
} from '../../kinds/policy.ts';
import { createUnionSubject } from '../../schema/subject.ts';

/** Returns whether `finding` is located at or within a Go template in `owner`, or depends on one. */
function dependsOnTemplate(finding: Finding, owner: JsonObject): boolean {
  const crossesTemplate = ({ segments }: Path, includesValue = true): boolean => {
    let value: unknown = owner;
    for (const segment of segments) {
      if (isTemplate(value, owner) || isTemplate(segment, owner)) return true;
      value = valueAt(value, segment);
    }
    return includesValue && isTemplate(value, owner);
  };
  return crossesTemplate(finding.at, !isKeyFinding(finding)) || !!finding.dependsOn?.some((at) => crossesTemplate(at));
}

/** Returns the `findings` that do not depend on how the Go templates in `owner` render. */
export function omitTemplateDependentFindings(findings: readonly Finding[], owner: JsonObject): Finding[] {
  return findings.filter((finding) => !dependsOnTemplate(finding, owner));
}

/**
 * The framework addon replaces InformOnly in a Policy's template, so it is valid in a PolicyGenerator's manifest. A
 * complete object with a namespace may instead be a ManifestWork's manifest, which the CRD rejects, so it gets a warning.
 */
function allowInformOnly(findings: readonly Finding[], context: Context): readonly Finding[] {
  const { embedded, templating, partial, meta, object } = context;
  if (!embedded || templating.delimiters || !/^informonly$/i.test(stringAt(object, 'spec', 'remediationAction')))
    return findings;
  return findings.flatMap((finding) => {
    if (finding.at.toString() !== 'spec.remediationAction') return finding;
    return partial || meta.namespace === '' ? [] : asWarning(finding);
  });
}

/** Wraps the `subject` of a policy template kind, so that a value that is a Go template is not a schema violation. */
function allowTemplateValues<T>(subject: Subject<T>): Subject<T> {
  return {
    ...subject,
    locate: (context) => {
      const located = subject.locate(context);
      if (!located?.violations) return located;
      return {
        ...located,
        violations: omitTemplateDependentFindings(allowInformOnly(located.violations, context), context.object),
        getUnknownKeyWarnings: () =>
          omitTemplateDependentFindings(located.getUnknownKeyWarnings?.() ?? [], context.object),
      };
    },
  };
}

const anyPolicy = createKindSubject('policy', [POLICY]);

/** A root Policy. The propagator's copies are excluded. */
export const policy: typeof anyPolicy = {
  ...anyPolicy,
  locate: (context) => (isPropagatedCopy(context.object) ? undefined : anyPolicy.locate(context)),
};

export interface PolicyTemplate {
  /** The template's `objectDefinition`, which has not been validated; `at` is its path. */
  readonly object: JsonObject;
  readonly at: Path;
  readonly name: string;
  readonly index: number;
}

export const policyTemplates = defineSubject<readonly PolicyTemplate[]>({
  name: 'policy-templates',
  kinds: [POLICY],
  locate: (context) => {
    const at = Path.of('spec', 'policy-templates');
    const value = context
      .locate(policy)
      ?.value.spec?.['policy-templates']?.flatMap(({ objectDefinition: object }, index) =>
        object
          ? { object, at: at.child(index, 'objectDefinition'), name: stringAt(object, 'metadata', 'name'), index }
          : [],
      );
    return value && { value, at };
  },
});

export const policySet = createKindSubject('policy-set', [POLICY_SET]);
export const placementBinding = createKindSubject('placement-binding', [PLACEMENT_BINDING]);
export const placementRule = createKindSubject('placement-rule', [PLACEMENT_RULE]);
export const configurationPolicy = allowTemplateValues(
  createKindSubject('configuration-policy', [CONFIGURATION_POLICY]),
);
export const operatorPolicy = allowTemplateValues(createKindSubject('operator-policy', [OPERATOR_POLICY]));
export const certificatePolicy = allowTemplateValues(createKindSubject('certificate-policy', [CERTIFICATE_POLICY]));

/** An object of any of the pack's kinds, read through its own schema. */
export const governanceObject = createUnionSubject<object>('governance-object', [
  policy,
  policySet,
  placementBinding,
  placementRule,
  configurationPolicy,
  operatorPolicy,
  certificatePolicy,
]);
