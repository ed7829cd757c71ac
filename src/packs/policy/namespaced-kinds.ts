import { findKind } from '../../core/kind.ts';
import { KINDS } from '../../kinds/index.ts';

/** Namespaced kinds that policies often contain, by group, in addition to those in the catalog. */
const NAMESPACED = new Map(
  Object.entries({
    '': 'Endpoints Event LimitRange PodTemplate ReplicationController ResourceQuota',
    apps: 'ReplicaSet',
    autoscaling: 'HorizontalPodAutoscaler',
    policy: 'PodDisruptionBudget',
    'networking.k8s.io': 'Ingress NetworkPolicy',
    'apps.openshift.io': 'DeploymentConfig',
    'build.openshift.io': 'BuildConfig',
    'image.openshift.io': 'ImageStream',
    'operator.openshift.io': 'IngressController',
    'route.openshift.io': 'Route',
    'template.openshift.io': 'Template',
    'compliance.openshift.io': 'ComplianceCheckResult ComplianceSuite ScanSetting ScanSettingBinding TailoredProfile',
    'operators.coreos.com': 'CatalogSource ClusterServiceVersion InstallPlan OperatorGroup Subscription',
    'monitoring.coreos.com': 'PodMonitor PrometheusRule ServiceMonitor',
    'argoproj.io': 'Application ApplicationSet AppProject ArgoCD',
    'cert-manager.io': 'Certificate Issuer',
    'external-secrets.io': 'ExternalSecret SecretStore',
  }).map(([group, kinds]) => [group, kinds.split(' ')]),
);

/** Returns whether the kind is namespaced, or undefined if its scope is unknown. */
export function isNamespaced({ group, kind }: { readonly group: string; readonly kind: string }): boolean | undefined {
  return NAMESPACED.get(group)?.includes(kind) ? true : findKind(KINDS, group, kind)?.namespaced;
}
