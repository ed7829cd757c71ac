import { invalid, createWrongTypeFinding, type Finding } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { isBase64 } from '../../core/text.ts';
import { createExampleKubeFedCluster } from './examples.ts';
import { memberCluster } from './subjects.ts';

export const clusterTls = defineRule({
  id: 'kubefed/cluster-tls',
  summary: "A KubeFedCluster's CA bundle must be base64, and * must be the only TLS check that it disables.",
  why: 'The controller cannot decode a cluster with any other bundle. Combined with a narrower exception, * still disables every check.',
  subject: memberCluster,
  check: ({ spec }, at) => {
    const { caBundle = '', disabledTLSValidations: disabled = [] } = spec ?? {};
    const findings: Finding[] = [];
    // Go's decoder ignores line breaks.
    if (!isBase64(caBundle.replace(/[\r\n]/g, ''))) {
      // The value is omitted from the message, because it may be a private key pasted by mistake.
      const remediation = 'give the PEM certificates in base64, as in the certificate-authority-data of a kubeconfig';
      findings.push(createWrongTypeFinding(at.child('spec', 'caBundle'), 'text that is not base64', remediation));
    }
    if (disabled.length > 1 && disabled.includes('*')) {
      const remediation = 'it disables every check, so list it alone or remove it';
      findings.push(invalid(at.child('spec', 'disabledTLSValidations', disabled.indexOf('*')), '*', remediation));
    }
    return findings;
  },
  examples: {
    failing: { object: createExampleKubeFedCluster({ disabledTLSValidations: ['*', 'SubjectName'] }) },
    passing: { object: createExampleKubeFedCluster({ disabledTLSValidations: ['SubjectName'] }) },
  },
});
