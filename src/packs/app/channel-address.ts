import { invalid, redactFindingValue } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { getUrlError } from '../../core/url.ts';
import { createExampleChannel } from './examples.ts';
import { isGitChannelType } from './resources.ts';
import { channel } from './subjects.ts';

/**
 * Matches a URL or SSH's `user@host:path`. Git treats any other value as a directory on the controller's file system.
 */
const GIT_ADDRESS = /^[^\s/:]+:\S+$/;

export const channelAddress = defineRule({
  id: 'app/channel-address',
  summary: 'The pathname of a Git or Helm Channel should be an address that can be fetched.',
  why: 'The CRD accepts any string, and the error appears only in the status of each Subscription.',
  subject: channel,
  severity: 'warn',
  dependsOn: ['spec.type'],
  check: ({ spec }, at) => {
    const { type = '', pathname } = spec ?? {};
    const error = pathname && getPathnameError(pathname, type);
    // The finding omits `pathname`, which may contain a password.
    return error ? [redactFindingValue(invalid(at.child('spec', 'pathname'), pathname, error), error)] : [];
  },
  examples: {
    failing: { object: createExampleChannel({ pathname: 'git.example.com/shop.git' }) },
    passing: { object: createExampleChannel({ pathname: 'git@git.example.com:shop.git' }) },
  },
});

function getPathnameError(pathname: string, type: string): string | undefined {
  if (type.toLowerCase() === 'helmrepo') return getUrlError(pathname, ['https', 'http']);
  return isGitChannelType(type) && !GIT_ADDRESS.test(pathname)
    ? 'give a URL that starts with https:// or ssh://, with no spaces'
    : undefined;
}
