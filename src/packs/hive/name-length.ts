import { tooLong } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { createUnionSubject } from '../../schema/subject.ts';
import { createExampleClusterPool } from './examples.ts';
import { clusterDeployment, clusterPool } from './subjects.ts';

const MAX_NAME_LENGTH = 63;

export const nameLength = defineRule({
  id: 'hive/name-length',
  summary: `The name of a ClusterDeployment or a ClusterPool must have at most ${MAX_NAME_LENGTH} characters.`,
  why: "Hive's webhook rejects a longer one.",
  subject: createUnionSubject<object>('hive-cluster', [clusterDeployment, clusterPool]),
  check: (_object, at, { meta }) =>
    meta.name.length > MAX_NAME_LENGTH
      ? [tooLong(at.child('metadata', 'name'), `use at most ${MAX_NAME_LENGTH} characters`)]
      : [],
  examples: {
    failing: { object: { ...createExampleClusterPool(), metadata: { name: 'ci'.repeat(32), namespace: 'east' } } },
    passing: { object: createExampleClusterPool() },
  },
});
