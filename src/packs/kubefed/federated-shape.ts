import { defineRule } from '../../core/rule.ts';
import { schemaFaults } from '../../schema/subject.ts';
import { createDeploymentExamples } from './examples.ts';
import { federatedObject } from './subjects.ts';

export const federatedShape = defineRule({
  id: 'kubefed/federated-shape',
  summary: "A federated object's template, placement and overrides must match KubeFed's schema.",
  why: 'The controller propagates nothing of an object whose placement or overrides it cannot decode.',
  subject: federatedObject,
  check: schemaFaults(federatedObject),
  examples: createDeploymentExamples(
    { placement: { clusters: ['east'] } },
    { placement: { clusters: [{ name: 'east' }] } },
  ),
});
