import { warning } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { createExampleConfig } from './examples.ts';
import { getApiFamily } from './families.ts';
import { anyConfig } from './subjects.ts';

export const configName = defineRule({
  id: 'kubefed/config-name',
  summary: 'A KubeFedConfig should be named kubefed.',
  why: 'The controller reads the config of that name in its own namespace, and no other.',
  subject: anyConfig,
  severity: 'warn',
  check: (_config, at, { group, meta }) => {
    const expected = getApiFamily(group).configName;
    if (meta.name === expected) return [];
    const message = `${quote(meta.name)} has no effect, as the controller reads only the config named ${quote(expected)}`;
    return [warning(at.child('metadata', 'name'), message)];
  },
  examples: { failing: { object: createExampleConfig({}, 'cluster') }, passing: { object: createExampleConfig() } },
});
