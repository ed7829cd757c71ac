import { parseDuration } from '../../core/duration.ts';
import { restingOn, warning, type Finding } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { formatCount } from '../../core/text.ts';
import { createExampleClusterPool } from './examples.ts';
import { clusterPool } from './subjects.ts';

export const poolSize = defineRule({
  id: 'hive/pool-size',
  summary: "A ClusterPool's limits should let it reach its size, its runningCount and its claims' default lifetime.",
  why: 'Hive accepts settings that contradict each other, and applies the lower one.',
  subject: clusterPool,
  severity: 'warn',
  check: ({ spec = {} }, at) => {
    const { size = 0, maxSize = Infinity, maxConcurrent = Infinity, runningCount = 0, claimLifetime = {} } = spec;
    const findings: Finding[] = [];
    const addWarning = (path: string, dependencyPath: string, message: string): void => {
      findings.push(
        restingOn(
          warning(at.child('spec', ...path.split('.')), message),
          at.child('spec', ...dependencyPath.split('.')),
        ),
      );
    };
    if (maxSize < size)
      addWarning(
        'maxSize',
        'size',
        `the pool never reaches its size of ${size}; raise this, which also counts claimed clusters`,
      );
    if (maxConcurrent < 1 && size > 0)
      addWarning(
        'maxConcurrent',
        'size',
        'no cluster is installed or deleted; use at least 1, or remove it for no limit',
      );
    // Setting `size` to 0 is the usual way to empty a pool temporarily.
    if (runningCount > size && size > 0)
      addWarning(
        'runningCount',
        'size',
        `the pool keeps only ${formatCount(size, 'cluster')}; raise size, or lower this`,
      );
    if ((parseDuration(claimLifetime.default ?? '') ?? 0) > (parseDuration(claimLifetime.maximum ?? '') ?? Infinity))
      addWarning(
        'claimLifetime.default',
        'claimLifetime.maximum',
        'claimed clusters are deleted sooner, at claimLifetime.maximum',
      );
    return findings;
  },
  examples: {
    failing: { object: createExampleClusterPool({ maxSize: 1 }) },
    passing: { object: createExampleClusterPool({ maxSize: 5 }) },
  },
});
