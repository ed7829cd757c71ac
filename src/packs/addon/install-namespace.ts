import { warning } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { ADD_ON_GROUP } from '../../kinds/addon.ts';
import { createExampleAddOn, createExampleAddOnDefinition } from './examples.ts';
import { addOnDefinitions, hasTemplate } from './resources.ts';
import { managedClusterAddOn } from './subjects.ts';

/** The default that the API server sets for `installNamespace`. */
const DEFAULT_INSTALL_NAMESPACE = 'open-cluster-management-agent-addon';

const state = [
  createExampleAddOnDefinition({ supportedConfigs: [{ group: ADD_ON_GROUP, resource: 'addontemplates' }] }),
];

export const installNamespace = defineRule({
  id: 'addon/install-namespace',
  summary: 'An add-on that is made from an AddOnTemplate should not set installNamespace.',
  why: "It goes into the template's namespace, or an AddOnDeploymentConfig's. Add-ons with a controller of their own may still read the field.",
  subject: managedClusterAddOn,
  severity: 'warn',
  reads: [addOnDefinitions],
  dependsOn: ['metadata.name'],
  check: ({ spec }, at, { cluster, meta }) => {
    if (!spec?.installNamespace || spec.installNamespace === DEFAULT_INSTALL_NAMESPACE) return [];
    if (!hasTemplate(spec.configs ?? []) && !cluster.get(addOnDefinitions, meta.name)?.usesTemplate) return [];
    const message =
      'an add-on that is made from an AddOnTemplate ignores this; set agentInstallNamespace in an AddOnDeploymentConfig, and list that in spec.configs';
    return [warning(at.child('spec', 'installNamespace'), message)];
  },
  examples: {
    failing: { object: createExampleAddOn({ installNamespace: 'search' }), state },
    passing: { object: createExampleAddOn({ installNamespace: DEFAULT_INSTALL_NAMESPACE }), state },
  },
});
