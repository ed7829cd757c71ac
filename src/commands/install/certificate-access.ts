import { ADMISSION_GROUP, WEBHOOK_CONFIGURATIONS } from '../../cluster/webhook-configurations.ts';
import type { JsonObject } from '../../core/json.ts';
import { toCelString, buildEqualExceptKeys } from './cel.ts';
import {
  createRoleWithBinding,
  createComponentMetadata,
  INSTALLATION_NAME,
  createServiceAccountSubject,
} from './objects.ts';

const SECRET_NAME = `${INSTALLATION_NAME}-tls`;
const VERBS = ['get', 'list', 'watch', 'update', 'patch'];

/**
 * Returns the Secret, admission policy and RBAC objects that managed certificates need. The Secret is included so that
 * fleetgate needs no `create` permission, which RBAC cannot limit by name. It has no `data`, so that reapplying it
 * keeps what the replicas wrote.
 */
export function createCertificateAccessManifests(namespace: string): JsonObject[] {
  const createCertificateMetadata = (name: string, objectNamespace?: string): JsonObject =>
    createComponentMetadata(name, 'certificates', objectNamespace);
  const name = `${INSTALLATION_NAME}-certificates`;
  const subjects = [createServiceAccountSubject(INSTALLATION_NAME, namespace)];
  const secretRule = { apiGroups: [''], resources: ['secrets'], resourceNames: [SECRET_NAME], verbs: VERBS };
  const webhookRule = {
    apiGroups: [ADMISSION_GROUP],
    resources: WEBHOOK_CONFIGURATIONS,
    resourceNames: [INSTALLATION_NAME],
    verbs: VERBS,
  };
  return [
    { apiVersion: 'v1', kind: 'Secret', metadata: createCertificateMetadata(SECRET_NAME, namespace), type: 'Opaque' },
    ...createCaBundlePolicy(
      createCertificateMetadata(`${INSTALLATION_NAME}-ca-bundle`),
      `system:serviceaccount:${namespace}:${INSTALLATION_NAME}`,
    ),
    ...createRoleWithBinding(createCertificateMetadata(name, namespace), [secretRule], subjects),
    ...createRoleWithBinding(createCertificateMetadata(name), [webhookRule], subjects),
  ];
}

/**
 * Returns a policy that lets `username` change only the `caBundle`. Unrestricted write access to a webhook
 * configuration would allow intercepting every Secret in the cluster.
 */
function createCaBundlePolicy(metadata: JsonObject, username: string): JsonObject[] {
  const apiVersion = `${ADMISSION_GROUP}/v1`;
  const message = 'fleetgate may change only the caBundle of its webhook configurations';
  const expressions = [
    buildEqualExceptKeys('dyn(object.metadata)', 'dyn(oldObject.metadata)', [
      'generation',
      'managedFields',
      'resourceVersion',
    ]),
    'variables.now.map(w, w.name) == variables.before.map(w, w.name)',
    [
      'variables.now.all(w, variables.before.exists(old, old.name == w.name &&',
      `${buildEqualExceptKeys('w', 'old', ['clientConfig'])} &&`,
      `${buildEqualExceptKeys('w.clientConfig', 'old.clientConfig', ['caBundle'])}))`,
    ].join('\n'),
  ];
  const spec = {
    failurePolicy: 'Fail',
    matchConstraints: {
      resourceRules: [
        { apiGroups: [ADMISSION_GROUP], apiVersions: ['*'], resources: WEBHOOK_CONFIGURATIONS, operations: ['UPDATE'] },
      ],
    },
    matchConditions: [{ name: 'by-fleetgate', expression: `request.userInfo.username == ${toCelString(username)}` }],
    variables: [
      { name: 'now', expression: 'has(object.webhooks) ? dyn(object.webhooks) : dyn([])' },
      { name: 'before', expression: 'has(oldObject.webhooks) ? dyn(oldObject.webhooks) : dyn([])' },
    ],
    validations: expressions.map((expression) => ({ expression, message, reason: 'Forbidden' })),
  };
  return [
    { apiVersion, kind: 'ValidatingAdmissionPolicy', metadata, spec },
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata,
      spec: { policyName: metadata.name, validationActions: ['Deny'] },
    },
  ];
}
