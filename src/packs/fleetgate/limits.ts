import { defineRule } from '../../core/rule.ts';

export const limits = defineRule({
  id: 'fleetgate/limits',
  summary: 'An object must be within the limits of what can be validated.',
  why: 'Validating an object that is nested too deeply, or that exceeds the budget, would delay other writes. The message names the limit.',
  subject: { name: 'object', kinds: [], inEveryObject: true, locate: () => undefined },
  reportsLimits: true,
});
