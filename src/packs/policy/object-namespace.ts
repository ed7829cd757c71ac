import { required, restingOn, warning } from '../../core/finding.ts';
import { isObject, valueAt } from '../../core/json.ts';
import { getGroupVersionKind } from '../../core/object.ts';
import { Path } from '../../core/path.ts';
import { wrapInConfigurationPolicy, EXAMPLE_OBJECT } from './examples.ts';
import { isNamespaced } from './namespaced-kinds.ts';
import { createObjectTemplateRule, type ObjectTemplate } from './object-templates.ts';

const SELECTOR = Path.of('spec', 'namespaceSelector');

/**
 * Returns whether `spec.namespaceSelector` can select a namespace. `exclude` alone cannot. A selector of the wrong type
 * is reported by policy/fields.
 */
function canSelectNamespaces(spec: unknown): boolean {
  const selector = valueAt(spec, 'namespaceSelector') ?? {};
  if (!isObject(selector)) return true;
  const include = selector.include ?? [];
  const hasIncludeList = !Array.isArray(include) || include.length > 0;
  return hasIncludeList || (selector.matchLabels ?? selector.matchExpressions ?? null) !== null;
}

function hasNamespace({ object }: ObjectTemplate): boolean {
  return (valueAt(object, 'metadata', 'namespace') ?? '') !== '';
}

export function needsNamespaceSelector(template: ObjectTemplate): boolean {
  return !hasNamespace(template) && isNamespaced(getGroupVersionKind(template.object)) === true;
}

export const objectNamespace = createObjectTemplateRule({
  id: 'policy/object-namespace',
  summary: 'A namespaced object in a ConfigurationPolicy must have a namespace, or the policy a namespaceSelector.',
  why: 'With neither, the controller reports a violation and does nothing. It also reports one for a cluster-scoped object that names a namespace beside a namespaceSelector.',
  check: (template) => {
    const { object, at, spec } = template;
    const namespacePath = at.child('metadata', 'namespace');
    const causes = [at.child('apiVersion'), at.child('kind'), SELECTOR];
    if (!canSelectNamespaces(spec)) {
      const remediation =
        "name the object's namespace, or give spec.namespaceSelector an include list or labels to match";
      return needsNamespaceSelector(template) ? [restingOn(required(namespacePath, remediation), ...causes)] : [];
    }
    if (!hasNamespace(template) || isNamespaced(getGroupVersionKind(object)) !== false) return [];
    const message = `a ${getGroupVersionKind(object).kind} has no namespace, and beside a namespaceSelector the controller reports one as an error; remove it`;
    return [restingOn(warning(namespacePath, message), ...causes)];
  },
  examples: {
    failing: { object: wrapInConfigurationPolicy({ ...EXAMPLE_OBJECT, metadata: { name: 'web' } }) },
    passing: { object: wrapInConfigurationPolicy(EXAMPLE_OBJECT) },
  },
});
