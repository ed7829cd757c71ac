import { defineRule } from '../../core/rule.ts';
import { schemaFaults } from '../../schema/subject.ts';
import { createExampleKubeFedCluster } from './examples.ts';
import { memberCluster } from './subjects.ts';

export const clusterShape = defineRule({
  id: 'kubefed/cluster-shape',
  summary: 'A KubeFedCluster must have an endpoint and a valid secret name, and disable only TLS checks that exist.',
  why: 'The CRD accepts any string, and the controller cannot build a client from these.',
  subject: memberCluster,
  check: schemaFaults(memberCluster),
  examples: {
    failing: { object: createExampleKubeFedCluster({ secretRef: { name: 'kube-federation-system/east-token' } }) },
    passing: { object: createExampleKubeFedCluster({ secretRef: { name: 'east-token' } }) },
  },
});
