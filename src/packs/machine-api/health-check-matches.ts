import { warning } from '../../core/finding.ts';
import type { Labels } from '../../core/object.ts';
import { defineRule, type Scenario } from '../../core/rule.ts';
import { selectorFindings } from '../../core/selector.ts';
import { createExampleHealthCheck, createExampleMachineSet } from './examples.ts';
import { createSelectorMatcher } from './selector-matcher.ts';
import { machines, machineSets } from './resources.ts';
import { healthCheck } from './subjects.ts';

/**
 * Labels that the providers add to a running Machine, so no template contains them. OpenShift's built-in health check
 * for Spot instances selects by the first, and matches nothing on most clusters.
 */
const RUNTIME_LABEL_KEYS = new Set(
  ['interruptible-instance', 'instance-type', 'region', 'zone'].map((name) => `machine.openshift.io/${name}`),
);

const createScenario = (pool: string): Scenario => ({
  object: createExampleHealthCheck({ selector: { matchLabels: { pool } } }),
  state: [createExampleMachineSet({})],
});

export const healthCheckMatches = defineRule({
  id: 'machine-api/health-check-matches',
  summary: "A health check's selector should match a Machine, or the template of a MachineSet.",
  why: 'Otherwise it remediates no Machine, and no error is reported.',
  subject: healthCheck,
  severity: 'warn',
  reads: [machineSets, machines],
  check: ({ spec: { selector } = {} }, root, { cluster }) => {
    const at = root.child('spec', 'selector');
    if (!selector || selectorFindings(selector, at).length > 0) return [];
    const { matchLabels = {}, matchExpressions = [] } = selector;
    const keys = [...Object.keys(matchLabels), ...matchExpressions.map(({ key = '' }) => key)];
    if (keys.some((key) => RUNTIME_LABEL_KEYS.has(key))) return [];
    // Without any known MachineSet or Machine, there are no labels to match the selector against.
    if (cluster.known(machineSets).length === 0 && cluster.known(machines).length === 0) return [];
    const matchesSelector = createSelectorMatcher(selector);
    const isSelected = ({ labels }: { labels: Labels }): boolean => matchesSelector(labels);
    // Files alone cannot prove that nothing matches, because a repository does not contain the Machines that the
    // installer created.
    if (cluster.find(machineSets, isSelected) ?? cluster.find(machines, isSelected)) return [];
    return [
      warning(
        at,
        "it matches no Machine and no MachineSet's template; select by the labels of Machines, not those of Nodes",
      ),
    ];
  },
  examples: { failing: createScenario('b'), passing: createScenario('a') },
});
