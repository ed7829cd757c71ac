import { restingOn, warning } from '../../core/finding.ts';
import { Path } from '../../core/path.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleKlusterletConfig } from './examples.ts';
import { klusterletAddonConfig } from './subjects.ts';

const AGENTS = ['applicationManager', 'certPolicyController', 'policyController', 'searchCollector'] as const;
const CUSTOM_PROXY = 'CustomProxy';

const proxyConfig = { httpsProxy: 'http://proxy.example.com:3128' };

export const proxyPolicy = defineRule({
  id: 'addon/proxy-policy',
  summary: `A KlusterletAddonConfig should have a proxyConfig if an add-on's proxyPolicy is ${CUSTOM_PROXY}, and only then.`,
  why: 'Either one without the other leaves the add-ons with no proxy.',
  subject: klusterletAddonConfig,
  severity: 'warn',
  check: ({ spec }, at) => {
    const configAt = at.child('spec', 'proxyConfig');
    const getPolicyPath = (agent: string): Path => at.child('spec', agent, 'proxyPolicy');
    const customProxyAgents = AGENTS.filter((agent) => spec?.[agent]?.proxyPolicy === CUSTOM_PROXY);
    if (!spec?.proxyConfig?.httpProxy && !spec?.proxyConfig?.httpsProxy) {
      return customProxyAgents
        .filter((agent) => spec?.[agent]?.enabled)
        .map((agent) =>
          restingOn(
            warning(
              getPolicyPath(agent),
              'spec.proxyConfig names no proxy, so none is used; set its httpProxy or httpsProxy',
            ),
            configAt.child('httpProxy'),
            configAt.child('httpsProxy'),
          ),
        );
    }
    if (customProxyAgents.length > 0) return [];
    const message = `no add-on uses this; set proxyPolicy to ${CUSTOM_PROXY} on those that should`;
    return [restingOn(warning(configAt, message), ...AGENTS.map(getPolicyPath))];
  },
  examples: {
    failing: { object: createExampleKlusterletConfig({ proxyConfig }) },
    passing: {
      object: createExampleKlusterletConfig({
        proxyConfig,
        policyController: { enabled: true, proxyPolicy: CUSTOM_PROXY },
      }),
    },
  },
});
