import { invalid, type Finding } from '../../core/finding.ts';
import type { Path } from '../../core/path.ts';
import { defineRule } from '../../core/rule.ts';
import { getEndpointError, getUrlError, redactUrlCredentials } from '../../core/url.ts';
import { createExampleKubeFedCluster } from './examples.ts';
import { memberCluster } from './subjects.ts';

const PROXY_SCHEMES = ['http', 'https', 'socks5'];

export const clusterUrls = defineRule({
  id: 'kubefed/cluster-urls',
  summary: "A KubeFedCluster's endpoint and proxy must be addresses that the controller can dial.",
  why: 'Otherwise the cluster is joined and never becomes ready.',
  subject: memberCluster,
  check: ({ spec }, at) => [
    ...validateUrl(spec?.apiEndpoint, at.child('spec', 'apiEndpoint'), getEndpointError),
    ...validateUrl(spec?.proxyURL, at.child('spec', 'proxyURL'), (url) => getUrlError(url, PROXY_SCHEMES)),
  ],
  examples: {
    failing: { object: createExampleKubeFedCluster({ apiEndpoint: 'https://api.east.example.com:64430443' }) },
    passing: { object: createExampleKubeFedCluster({ apiEndpoint: 'https://api.east.example.com:6443' }) },
  },
});

function validateUrl(
  url: string | undefined,
  at: Path,
  getUrlViolation: (url: string) => string | undefined,
): Finding[] {
  const violation = url && getUrlViolation(url);
  return url && violation ? [invalid(at, redactUrlCredentials(url), violation)] : [];
}
