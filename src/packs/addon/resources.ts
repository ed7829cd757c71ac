import { defineResource } from '../../core/cluster.ts';
import { getListAt, stringAt } from '../../core/json.ts';
import { ADD_ON_GROUP, CLUSTER_MANAGEMENT_ADD_ON } from '../../kinds/addon.ts';

export const addOnDefinitions = defineResource({
  ...CLUSTER_MANAGEMENT_ADD_ON,
  keep: ({ spec }) => ({
    usesTemplate: hasTemplate([...getListAt(spec, 'supportedConfigs'), ...getListAt(spec, 'defaultConfigs')]),
  }),
});

export function hasTemplate(configs: readonly unknown[]): boolean {
  return configs.some(
    (config) => stringAt(config, 'group') === ADD_ON_GROUP && stringAt(config, 'resource') === 'addontemplates',
  );
}
