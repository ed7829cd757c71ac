import { valueAt } from '../../core/json.ts';
import { defineRule } from '../../core/rule.ts';
import { GATE_DEFAULTS, SETTING_DEFAULTS, SETTINGS } from './defaults.ts';
import { createExampleConfig } from './examples.ts';
import { config } from './subjects.ts';

export const configDefaults = defineRule({
  id: 'kubefed/config-defaults',
  summary: 'A new KubeFedConfig gets the default of each setting that it omits, but never a scope.',
  why: 'The controller does not start unless every setting has a value.',
  subject: config,
  operations: ['CREATE'],
  mutate: ({ spec }, at) => {
    if (!spec) return [];
    const gates = spec.featureGates ?? [];
    const missingSettings = SETTINGS.filter(({ segments }) => valueAt(spec, ...segments) === undefined);
    const missingGates = GATE_DEFAULTS.filter(({ name }) => !gates.some((gate) => gate.name === name));
    return [
      ...missingSettings.map(({ segments, value }) => ({ at: at.child('spec', ...segments), value })),
      ...missingGates.map((value, index) => ({ at: at.child('spec', 'featureGates', gates.length + index), value })),
    ];
  },
  examples: {
    failing: { object: createExampleConfig() },
    passing: { object: createExampleConfig({ ...SETTING_DEFAULTS, featureGates: GATE_DEFAULTS }) },
  },
});
