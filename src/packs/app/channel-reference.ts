import { invalid } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { CHANNEL_FIELDS, parseChannelReference } from '../../kinds/app.ts';
import { createExampleSubscription } from './examples.ts';
import { subscription } from './subjects.ts';

export const channelReference = defineRule({
  id: 'app/channel-reference',
  summary: 'A Subscription must name its channels as NAMESPACE/NAME.',
  why: 'The controller has no default namespace, so it never finds a channel that is named in any other way.',
  subject: subscription,
  check: ({ spec }, at) =>
    CHANNEL_FIELDS.flatMap((field) => {
      const value = spec?.[field];
      if (!value || parseChannelReference(value)) return [];
      return invalid(at.child('spec', field), value, 'write the Channel\'s namespace, a "/" and its name');
    }),
  examples: {
    failing: { object: createExampleSubscription({ channel: 'git' }) },
    passing: { object: createExampleSubscription() },
  },
});
