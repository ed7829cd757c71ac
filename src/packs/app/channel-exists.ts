import { findUnresolvedReferences } from '../../core/reference.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleChannel, createExampleSubscription } from './examples.ts';
import { channels } from './resources.ts';
import { subscription } from './subjects.ts';

/** The annotation on a managed cluster's copy of a Subscription, whose Channel is on the hub. */
const HOSTING_SUBSCRIPTION_ANNOTATION = 'apps.open-cluster-management.io/hosting-subscription';

export const channelExists = defineRule({
  id: 'app/channel-exists',
  summary: 'The Channels that a Subscription names should exist.',
  why: 'Nothing is deployed until they do.',
  subject: subscription,
  severity: 'warn',
  reads: [channels],
  check: (_subscription, _at, context) =>
    context.meta.deleting || context.meta.annotations[HOSTING_SUBSCRIPTION_ANNOTATION]
      ? []
      : // The requesting user may lack permission to list the Channels of another namespace.
        findUnresolvedReferences(channels, context, {
          remediation: 'that namespace has no such Channel, so nothing is deployed',
          shouldSuggest: !context.user,
        }),
  examples: {
    failing: { object: createExampleSubscription({ channel: 'default/git' }), state: [createExampleChannel()] },
    passing: { object: createExampleSubscription(), state: [createExampleChannel()] },
  },
});
