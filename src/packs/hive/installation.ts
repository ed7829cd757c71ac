import { asWarning, forbidden, required, restingOn, type Finding } from '../../core/finding.ts';
import { Path } from '../../core/path.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleClusterDeployment } from './examples.ts';
import { clusterDeployment } from './subjects.ts';

export const installation = defineRule({
  id: 'hive/installation',
  summary: 'A ClusterDeployment that is not installed must specify exactly one installation method.',
  why: "Hive's webhook rejects one that does not. With no release image, it accepts the object and never starts the installation.",
  subject: clusterDeployment,
  dependsOn: ['spec.installed'],
  check: ({ spec }, at) => {
    if (!spec || spec.installed) return [];
    const { provisioning, clusterInstallRef } = spec;
    const [provisioningAt, installAt] = [at.child('spec', 'provisioning'), at.child('spec', 'clusterInstallRef')];
    if (!provisioning) {
      const remediation =
        'give provisioning or clusterInstallRef; to adopt a running cluster, set installed and clusterMetadata';
      return clusterInstallRef ? [] : [restingOn(required(provisioningAt, remediation), installAt)];
    }
    if (clusterInstallRef)
      return [restingOn(forbidden(provisioningAt, 'clusterInstallRef is set too; keep only one'), installAt)];

    const getFieldPath = (...path: string[]): Path => provisioningAt.child(...path);
    const { installConfigSecretRef, imageSetRef, releaseImage, manifestsConfigMapRef, manifestsSecretRef } =
      provisioning;
    const findings: Finding[] = [];
    if (!installConfigSecretRef?.name)
      findings.push(
        required(getFieldPath('installConfigSecretRef', 'name'), 'name the Secret that contains install-config.yaml'),
      );
    if (!imageSetRef?.name && !releaseImage) {
      const finding = required(getFieldPath('imageSetRef', 'name'), 'name a ClusterImageSet, or set releaseImage');
      findings.push(asWarning(restingOn(finding, getFieldPath('releaseImage'))));
    }
    if (manifestsConfigMapRef && manifestsSecretRef) {
      const finding = forbidden(getFieldPath('manifestsConfigMapRef'), 'manifestsSecretRef is set too; keep only one');
      findings.push(restingOn(finding, getFieldPath('manifestsSecretRef')));
    } else if (spec.platform?.ibmcloud && !manifestsConfigMapRef && !manifestsSecretRef) {
      const finding = required(getFieldPath('manifestsSecretRef'), 'IBM Cloud needs this or manifestsConfigMapRef');
      findings.push(restingOn(finding, getFieldPath('manifestsConfigMapRef')));
    }
    return findings;
  },
  examples: {
    failing: { object: createExampleClusterDeployment({ provisioning: { imageSetRef: { name: 'ocp-4.20' } } }) },
    passing: { object: createExampleClusterDeployment() },
  },
});
