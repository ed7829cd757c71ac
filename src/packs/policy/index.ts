import type { BuiltInPack, Pack } from '../../core/pack.ts';
import { createAcmRelease, type AcmSettings } from '../../kinds/acm-release.ts';
import { HUB_ACCOUNTS, toServiceAccountUsernames } from '../../kinds/ocm-accounts.ts';
import { certificateLimits } from './certificate-limits.ts';
import { dependenciesExist } from './dependencies-exist.ts';
import { dependencies } from './dependencies.ts';
import { fields } from './fields.ts';
import { createGeneratorRules } from './generator/index.ts';
import { mustonlyhaveRewritten } from './mustonlyhave-rewritten.ts';
import { nameLength } from './name-length.ts';
import { objectLayout } from './object-layout.ts';
import { objectNamespace } from './object-namespace.ts';
import { objectType } from './object-type.ts';
import { oneTemplateSource } from './one-template-source.ts';
import { operatorSubscription } from './operator-subscription.ts';
import { bindingPlacement, bindingSubjects, setIsBound, setPolicies } from './references.ts';
import { createReleaseFeaturesRule } from './release-features.ts';
import { remediationAction } from './remediation-action.ts';
import { copyLabel, notInClusterNamespace } from './root-policy.ts';
import { clusterSelector, selectors } from './selectors.ts';
import { sharedTemplateNames } from './shared-template-names.ts';
import { templateType } from './template-type.ts';
import { uniqueTemplateNames } from './unique-template-names.ts';
import { TEMPLATE_RULES } from './templates/index.ts';
import { createTemplateFieldsRule, unknownFields } from './unknown-fields.ts';

const NAME = 'policy';

/**
 * The propagator's OCM and ACM accounts, and the framework addon. The application manager is excluded, since it applies
 * user-authored objects.
 */
const CONTROLLERS = toServiceAccountUsernames(
  'open-cluster-management:governance-policy-propagator',
  'open-cluster-management:grc-sa',
  'open-cluster-management-agent-addon:governance-policy-framework*',
);

export const policyPack = {
  name: NAME,
  settings: {
    acmVersion: {
      description: "The ACM release to validate for. Default: status.currentVersion of the hub's MultiClusterHub.",
      type: 'string',
      pattern: String.raw`^(2\.(1[2-9]|[2-9]\d)|([3-9]|[1-9]\d)\.\d+)(\.\d+)?$`,
      'x-remediation': 'use an ACM release from "2.12" on, such as "2.15" or "2.15.1"',
    },
  },
  create: (settings?: AcmSettings): Pack => ({
    name: NAME,
    summary: 'ACM governance',
    controllers: CONTROLLERS,
    platformAccounts: [...HUB_ACCOUNTS, ...toServiceAccountUsernames('open-cluster-management-agent-addon:*')],
    rules: [
      // Schema
      fields,
      unknownFields,
      createTemplateFieldsRule(createAcmRelease(settings)),
      oneTemplateSource,
      selectors,
      clusterSelector,
      operatorSubscription,
      certificateLimits,
      // Content
      nameLength,
      copyLabel,
      notInClusterNamespace,
      remediationAction,
      templateType,
      uniqueTemplateNames,
      sharedTemplateNames,
      objectType,
      objectNamespace,
      objectLayout,
      mustonlyhaveRewritten,
      // References
      dependencies,
      dependenciesExist,
      bindingPlacement,
      bindingSubjects,
      setPolicies,
      setIsBound,
      ...createGeneratorRules(createAcmRelease(settings)),
      ...TEMPLATE_RULES,
      createReleaseFeaturesRule(createAcmRelease(settings)),
    ],
  }),
} satisfies BuiltInPack;
