import { warning } from '../../../core/finding.ts';
import { quote } from '../../../core/text.ts';
import { createExampleInfrastructure, createProviderExamples } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { getClusterConfig, infrastructure } from '../resources.ts';
import { azure } from './platform.ts';

const state = [createExampleInfrastructure({ type: 'Azure', azure: { cloudName: 'AzureUSGovernmentCloud' } })];

export const azureSpot = createProviderRule(azure, {
  id: 'machine-api/azure-spot',
  summary: "Spot VMs should be used only in Azure's public cloud.",
  why: 'The other clouds may not offer them.',
  severity: 'warn',
  check: ({ spotVMOptions }, at, { cluster }) => {
    const cloud = spotVMOptions && getClusterConfig(cluster, infrastructure)?.azureCloud;
    if (!cloud || cloud === 'AzurePublicCloud') return [];
    return [
      warning(
        at.child('spotVMOptions'),
        `${quote(cloud)} may not offer Spot VMs; check that your region does, or remove this field`,
      ),
    ];
  },
  examples: createProviderExamples(azure, { spotVMOptions: {} }, {}, state),
});
