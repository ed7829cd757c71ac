import { invalid, required, restingOn, type Finding } from '../../core/finding.ts';
import type { Segment } from '../../core/json.ts';
import { Path } from '../../core/path.ts';
import { defineRule, type Scenario } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { ADD_ON_GROUP, MANAGED_CLUSTER_ADD_ON } from '../../kinds/addon.ts';
import { createExampleAddOn } from './examples.ts';
import { addOn, clusterManagementAddOn, managedClusterAddOn } from './subjects.ts';

type ConfigReference = Partial<Record<'group' | 'resource' | 'namespace' | 'name', string>>;

const DEPLOYMENT_CONFIGS = 'addondeploymentconfigs';
const ADD_ON_RESOURCES = [DEPLOYMENT_CONFIGS, 'addontemplates'];
/** The name that OCM sets in v1beta1 for a config type that has no default. */
const NO_DEFAULT = '__reserved_no_default__';

const createScenario = (resource: string): Scenario => ({
  object: createExampleAddOn({ configs: [{ group: ADD_ON_GROUP, resource, namespace: 'east', name: 'proxy' }] }),
});

export const configs = defineRule({
  id: 'addon/configs',
  summary: "An add-on's config should be named by its group, its plural resource and, where it has one, its namespace.",
  why: 'A config that is named in any other way is not found, and the add-on runs without it or not at all.',
  subject: addOn,
  severity: 'warn',
  check: (_addOn, at, context) => {
    const validateConfigList = (list: readonly ConfigReference[] | undefined, ...path: Segment[]): Finding[] =>
      (list ?? []).flatMap((config, index) => validateConfigReference(config, at.child('spec', ...path, index)));
    if (context.kind === MANAGED_CLUSTER_ADD_ON.kind)
      return validateConfigList(context.locate(managedClusterAddOn)?.value.spec?.configs, 'configs');
    const {
      supportedConfigs = [],
      defaultConfigs,
      installStrategy,
    } = context.locate(clusterManagementAddOn)?.value.spec ?? {};
    return [
      ...supportedConfigs.flatMap((config, index) => {
        const configAt = at.child('spec', 'supportedConfigs', index);
        return validateConfigReference(
          { ...config, ...config.defaultConfig },
          configAt,
          configAt.child('defaultConfig'),
        );
      }),
      ...validateConfigList(defaultConfigs, 'defaultConfigs'),
      ...(installStrategy?.placements ?? []).flatMap((placement, index) =>
        validateConfigList(placement.configs, 'installStrategy', 'placements', index, 'configs'),
      ),
    ];
  },
  examples: { failing: createScenario('AddOnDeploymentConfig'), passing: createScenario(DEPLOYMENT_CONFIGS) },
});

function validateConfigReference(
  { group = '', resource = '', namespace, name }: ConfigReference,
  at: Path,
  nameAt = at,
): Finding[] {
  const resourceAt = at.child('resource');
  const lowerCaseResource = resource.toLowerCase();
  const addOnResource = ADD_ON_RESOURCES.find(
    (candidate) => candidate === lowerCaseResource || candidate === `${lowerCaseResource}s`,
  );
  if (addOnResource ? addOnResource !== resource : lowerCaseResource !== resource)
    return [
      invalid(
        resourceAt,
        resource,
        addOnResource ? `write ${quote(addOnResource)}` : "write the resource's plural, in lower case",
      ),
    ];
  if (addOnResource && group !== ADD_ON_GROUP)
    return [
      restingOn(
        invalid(at.child('group'), group, `${addOnResource} are in the group ${quote(ADD_ON_GROUP)}`),
        resourceAt,
      ),
    ];
  if (addOnResource === DEPLOYMENT_CONFIGS && name && name !== NO_DEFAULT && !namespace)
    return [
      required(nameAt.child('namespace'), 'give the namespace of the AddOnDeploymentConfig; there is no default'),
    ];
  return [];
}
