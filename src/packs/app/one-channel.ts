import { formatOtherObject } from '../../core/disclosure.ts';
import { warning } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleChannel } from './examples.ts';
import { channels, isGitChannelType } from './resources.ts';
import { channel } from './subjects.ts';

const helmChannel = createExampleChannel({ type: 'HelmRepo' });
const state = [{ ...helmChannel, metadata: { name: 'other', namespace: 'shop' } }];

export const oneChannel = defineRule({
  id: 'app/one-channel',
  summary: 'A namespace should have at most one Channel that is not for Git.',
  why: "OCM's channel webhook rejects a second one.",
  subject: channel,
  severity: 'warn',
  reads: [channels],
  dependsOn: ['spec.type', 'metadata.name'],
  check: ({ spec }, at, context) => {
    if (!spec?.type || isGitChannelType(spec.type) || context.meta.deleting) return [];
    // Uses `list`, because `find` would accept a match from a file that targets another hub.
    const namespaceChannels = context.cluster.list(channels, context.namespace);
    const otherChannel = namespaceChannels.find(
      ({ name, isGitChannel }) => !isGitChannel && name !== context.meta.name,
    );
    if (!otherChannel) return [];
    const message = `it also has ${formatOtherObject(context, 'Channel', otherChannel.name)}, and only Git channels can share a namespace; give each its own`;
    return [warning(at.child('metadata', 'namespace'), message)];
  },
  examples: { failing: { object: helmChannel, state }, passing: { object: createExampleChannel(), state } },
});
