import { restingOn, warning } from '../../core/finding.ts';
import { valueAt } from '../../core/json.ts';
import { ROLE_PREFIX, findMachineOnlyRoleLabels } from '../../core/node.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleMachineSet } from './examples.ts';
import { machineSpec } from './subjects.ts';
import { getTemplatePaths, getMachineTemplate } from './template.ts';

const labels = { [`${ROLE_PREFIX}infra`]: '' };

export const nodeRole = defineRule({
  id: 'machine-api/node-role',
  summary: "A node role should be among the labels for the Node, and not only among the Machine's own.",
  why: "Only the labels under a machine spec's own metadata are copied to the Node, so it never gets the role.",
  subject: machineSpec,
  severity: 'warn',
  check: ({ metadata }, at, context) => {
    const templateLabels = valueAt(getMachineTemplate(context), 'metadata', 'labels');
    return findMachineOnlyRoleLabels(templateLabels, metadata?.labels).map((key) => {
      const nodeLabelsAt = at.child('metadata', 'labels');
      const remediation = `this labels the Machine and not its Node; add it to ${nodeLabelsAt.toString()}`;
      return restingOn(warning(getTemplatePaths(context).labelsAt.child(key), remediation), nodeLabelsAt.child(key));
    });
  },
  examples: {
    failing: { object: createExampleMachineSet({}, { labels: { pool: 'a', ...labels }, matchLabels: { pool: 'a' } }) },
    passing: { object: createExampleMachineSet({ metadata: { labels } }) },
  },
});
