import { valueAt } from '../../core/json.ts';
import { findUnresolvedReferences } from '../../core/reference.ts';
import { defineRule } from '../../core/rule.ts';
import { createUnionSubject } from '../../schema/subject.ts';
import { createExampleClusterPool, createExampleImageSet } from './examples.ts';
import { imageSets } from './resources.ts';
import { clusterDeployment, clusterPool } from './subjects.ts';

export const imageSetExists = defineRule({
  id: 'hive/image-set-exists',
  summary: 'The ClusterImageSet that a ClusterDeployment or a ClusterPool names should exist.',
  why: 'Hive installs no cluster until it does.',
  subject: createUnionSubject<object>('hive-cluster', [clusterDeployment, clusterPool]),
  severity: 'warn',
  reads: [imageSets],
  dependsOn: ['spec.installed'],
  // An old ClusterImageSet may be deleted while the clusters installed from it are still running.
  check: (object, _at, context) =>
    context.meta.deleting || valueAt(object, 'spec', 'installed')
      ? []
      : findUnresolvedReferences(imageSets, context, {
          remediation: 'no cluster is installed until this ClusterImageSet exists',
        }),
  examples: {
    failing: { object: createExampleClusterPool(), state: [createExampleImageSet('ocp-4.19')] },
    passing: { object: createExampleClusterPool(), state: [createExampleImageSet('ocp-4.20')] },
  },
});
