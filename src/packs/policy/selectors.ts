import { asWarning, invalid, restingOn, warning, type Finding } from '../../core/finding.ts';
import { stringAt } from '../../core/json.ts';
import type { Path } from '../../core/path.ts';
import { defineRule, type Context } from '../../core/rule.ts';
import { selectorFindings, type Selector } from '../../core/selector.ts';
import { quote } from '../../core/text.ts';
import { CERTIFICATE_POLICY, CONFIGURATION_POLICY, PLACEMENT_RULE } from '../../kinds/policy.ts';
import { createUnionSubject } from '../../schema/subject.ts';
import { createGovernanceExample, createExampleConfigurationPolicy } from './examples.ts';
import { needsNamespaceSelector } from './object-namespace.ts';
import { objectTemplates } from './object-templates.ts';
import { certificatePolicy, configurationPolicy, omitTemplateDependentFindings, placementRule } from './subjects.ts';

interface NamespaceSelector extends Selector {
  readonly include?: readonly string[];
  readonly exclude?: readonly string[];
}

interface PolicyWithSelectors {
  readonly spec?: {
    readonly namespaceSelector?: NamespaceSelector;
    readonly 'object-templates'?: readonly { readonly objectSelector?: Selector; objectDefinition?: object }[];
  };
}

/**
 * Downgrades `findings` to warnings unless `isUsed` is true. A missing key or operator stays a denial, since the CRD
 * rejects it.
 */
function downgradeIfUnused(findings: readonly Finding[], isUsed: boolean): Finding[] {
  const isRejectedByCrd = ({ at, value }: Finding): boolean =>
    !value && ['key', 'operator'].includes(String(at.segments.at(-1)));
  return findings.map((finding) => (isUsed || isRejectedByCrd(finding) ? finding : asWarning(finding)));
}

/** Validates `pattern`, which has the syntax of Go's `filepath.Match`. */
function validateNamespacePattern(pattern: string, at: Path): Finding[] {
  if (pattern.lastIndexOf('[') > pattern.lastIndexOf(']') && !pattern.includes('\\'))
    return [invalid(at, pattern, 'close the "[" with a "]"')];
  if (/^[-a-z\d*?]*$|[[\\]/.test(pattern)) return [];
  const remediation = 'give one name in each item, in which "*" and "?" are wildcards';
  return [warning(at, `${quote(pattern)} matches no namespace; ${remediation}`)];
}

function validateNamespaceSelector(selector: NamespaceSelector | undefined, at: Path, context: Context): Finding[] {
  const findings = (['include', 'exclude'] as const)
    .flatMap(
      (key) =>
        selector?.[key]?.flatMap((pattern, index) => validateNamespacePattern(pattern, at.child(key, index))) ?? [],
    )
    .concat(selectorFindings(selector, at));
  const isUsed =
    context.kind === CERTIFICATE_POLICY.kind ||
    context.locate(objectTemplates)?.value.some(needsNamespaceSelector) === true;
  return downgradeIfUnused(findings, isUsed);
}

const createExampleSelector = (operator: string): Selector => ({
  matchExpressions: [{ key: 'env', operator, values: ['a'] }],
});

export const selectors = defineRule({
  id: 'policy/selectors',
  summary: 'A namespaceSelector and an objectSelector must be ones that the controller can evaluate.',
  why: 'Otherwise the policy reports an error on every cluster, or checks nothing. A selector that no object is known to need gets a warning.',
  subject: createUnionSubject<PolicyWithSelectors>('selecting-policy', [configurationPolicy, certificatePolicy]),
  check: ({ spec }, root, context) => {
    const at = root.child('spec');
    // A CertificatePolicy's schema does not validate this list.
    const templates = context.kind === CONFIGURATION_POLICY.kind ? spec?.['object-templates'] : undefined;
    const objectFindings = (templates ?? []).flatMap(({ objectSelector, objectDefinition }, index) =>
      downgradeIfUnused(
        selectorFindings(objectSelector, at.child('object-templates', index, 'objectSelector')),
        stringAt(objectDefinition, 'metadata', 'name') === '',
      ),
    );
    const namespaceFindings = validateNamespaceSelector(
      spec?.namespaceSelector,
      at.child('namespaceSelector'),
      context,
    );
    return omitTemplateDependentFindings([...namespaceFindings, ...objectFindings], context.object);
  },
  examples: {
    failing: {
      object: createExampleConfigurationPolicy({ namespaceSelector: { matchExpressions: [{ key: 'env' }] } }),
    },
    passing: { object: createExampleConfigurationPolicy({ namespaceSelector: createExampleSelector('In') }) },
  },
});

export const clusterSelector = defineRule({
  id: 'policy/cluster-selector',
  summary: "A PlacementRule's clusterSelector must be one that the controller can evaluate, and does not ignore.",
  why: 'With an invalid selector the rule makes no decisions. Beside a list of clusters, the selector is not read.',
  subject: placementRule,
  check: ({ spec: { clusters, clusterSelector: selector } = {} }, root) => {
    const at = root.child('spec', 'clusterSelector');
    const findings = clusters?.length ? [] : selectorFindings(selector, at);
    const isEmpty = !selector?.matchExpressions?.length && Object.keys(selector?.matchLabels ?? {}).length === 0;
    if (!clusters?.length || isEmpty) return findings;
    const message = 'has no effect, since spec.clusters lists the clusters; keep one of the two';
    return [restingOn(warning(at, message), root.child('spec', 'clusters'))];
  },
  examples: {
    failing: {
      object: createGovernanceExample(PLACEMENT_RULE, 'stores', {
        spec: { clusterSelector: createExampleSelector('in') },
      }),
    },
    passing: {
      object: createGovernanceExample(PLACEMENT_RULE, 'stores', {
        spec: { clusterSelector: createExampleSelector('In') },
      }),
    },
  },
});
