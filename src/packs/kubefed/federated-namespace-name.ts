import { invalid } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { createExampleFederatedObject, NAMESPACE_FEDERATION_STATE } from './examples.ts';
import { federatedObject } from './subjects.ts';

export const federatedNamespaceName = defineRule({
  id: 'kubefed/federated-namespace-name',
  summary: 'A FederatedNamespace must be named after the namespace that it is in.',
  why: 'The controller ignores one of any other name, so neither the namespace nor its objects are propagated.',
  subject: federatedObject,
  dependsOn: ['metadata.namespace'],
  check: (_object, at, context) => {
    if (context.kind !== 'FederatedNamespace') return [];
    const { meta, namespace } = context;
    if (namespace === '' || meta.name === namespace) return [];
    const remediation = `name it after its namespace, ${quote(namespace)}, or put it in the namespace that it is to federate`;
    return [invalid(at.child('metadata', 'name'), meta.name, remediation)];
  },
  examples: {
    failing: { object: createExampleFederatedObject('Namespace', {}, 'default') },
    passing: { object: createExampleFederatedObject('Namespace', {}, 'shop'), state: NAMESPACE_FEDERATION_STATE },
  },
});
