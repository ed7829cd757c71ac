import { warning } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { findConfig } from './control-plane.ts';
import { createExampleTypeConfig } from './examples.ts';
import { FAMILY_RESOURCES } from './families.ts';
import { typeConfig } from './subjects.ts';

const MESSAGE =
  'no status is collected for services without a statusType; set it to FederatedServiceStatus, or enable the feature gate RawResourceStatusCollection';

const statusType = {
  group: 'core.kubefed.io',
  version: 'v1alpha1',
  kind: 'FederatedServiceStatus',
  pluralName: 'federatedservicestatuses',
  scope: 'Namespaced',
};

export const serviceStatusType = defineRule({
  id: 'kubefed/service-status-type',
  summary: 'Status collection for services should have a status type, unless raw status is collected.',
  why: 'Without one the status controller is not started, which only the log reports.',
  subject: typeConfig,
  severity: 'warn',
  reads: FAMILY_RESOURCES.configs,
  check: ({ spec }, at, context) => {
    const { name, namespace } = context.meta;
    if (name !== 'services' || spec?.statusCollection !== 'Enabled' || spec.statusType) return [];
    return findConfig(context, namespace)?.collectsRawStatus ? [] : [warning(at.child('spec', 'statusType'), MESSAGE)];
  },
  examples: {
    failing: { object: createExampleTypeConfig('Service', { statusCollection: 'Enabled' }) },
    passing: { object: createExampleTypeConfig('Service', { statusCollection: 'Enabled', statusType }) },
  },
});
