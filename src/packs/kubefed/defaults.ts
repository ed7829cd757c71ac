// The defaults that KubeFed 0.10 applies when a KubeFedConfig is created.
export const SETTING_DEFAULTS = {
  controllerDuration: { availableDelay: '20s', unavailableDelay: '1m0s', cacheSyncTimeout: '5m0s' },
  leaderElect: { leaseDuration: '15s', renewDeadline: '10s', retryPeriod: '5s', resourceLock: 'configmaps' },
  clusterHealthCheck: { period: '10s', timeout: '3s', failureThreshold: 3, successThreshold: 1 },
  syncController: { maxConcurrentReconciles: 1, adoptResources: 'Enabled' },
  statusController: { maxConcurrentReconciles: 1 },
};

export const GATE_DEFAULTS = [
  { name: 'PushReconciler', configuration: 'Enabled' },
  { name: 'RawResourceStatusCollection', configuration: 'Disabled' },
  { name: 'SchedulerPreferences', configuration: 'Enabled' },
];

/** The path and default value of each setting in `SETTING_DEFAULTS`. */
export const SETTINGS = Object.entries(SETTING_DEFAULTS).flatMap(([section, values]) =>
  Object.entries(values).map(([key, value]) => ({ segments: [section, key], value })),
);
