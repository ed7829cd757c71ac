export const ADMISSION_GROUP = 'admissionregistration.k8s.io';

/** The plural resource names of the two webhook configuration kinds. */
export const WEBHOOK_CONFIGURATIONS = ['mutatingwebhookconfigurations', 'validatingwebhookconfigurations'];
