import { defineResource } from '../../core/cluster.ts';
import { stringAt } from '../../core/json.ts';
import { CHANNEL } from '../../kinds/app.ts';

export const channels = defineResource({
  ...CHANNEL,
  keep: ({ spec }) => ({ isGitChannel: isGitChannelType(stringAt(spec, 'type')) }),
});

export function isGitChannelType(channelType: string): boolean {
  return ['git', 'github'].includes(channelType.toLowerCase());
}
