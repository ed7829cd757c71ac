import { Gauge, type Registry } from 'prom-client';

export interface ResourceFreshness {
  readonly resource: string;
  readonly readable: boolean;
  /** Whether the permission to read the resource is opt-in. */
  readonly optional: boolean;
  /** When the cache was last confirmed current, in epoch milliseconds; 0 if never. */
  readonly confirmedAt: number;
}

/** The callbacks that supply the gauge values at each scrape. */
export interface GaugeSources {
  isReady(): boolean;
  /** Returns every possible config file problem, and whether it is present. */
  getConfigProblems(): readonly (readonly [problem: string, present: boolean])[];
  /**
   * Returns the number of errors in the registration, or in a rule's resource, that prevent writes from reaching a
   * rule.
   */
  countRoutingProblems(): number;
  getFreshness(): readonly ResourceFreshness[];
  getCertificateExpiry(): Date;
}

export function addGauges(registry: Registry, sources: GaugeSources): void {
  const addGauge = (name: string, help: string, labelNames: string[], collectValues: (gauge: Gauge) => void): void => {
    const gauge: Gauge = new Gauge({
      name,
      help,
      labelNames,
      registers: [registry],
      collect: () => {
        // Drops the series of a resource that is no longer watched.
        gauge.reset();
        collectValues(gauge);
      },
    });
  };
  const startedAt = Date.now();
  addGauge('fleetgate_ready', 'Whether /readyz returns 200.', [], (gauge) => gauge.set(Number(sources.isReady())));
  addGauge('fleetgate_config_problem', 'Whether the config file has this problem.', ['problem'], (gauge) => {
    for (const [problem, isPresent] of sources.getConfigProblems()) gauge.set({ problem }, Number(isPresent));
  });
  addGauge('fleetgate_routing_problems', 'Problems that prevent writes from reaching a rule.', [], (gauge) => {
    gauge.set(sources.countRoutingProblems());
  });
  addGauge('fleetgate_state_readable', 'Whether a resource is being watched.', ['resource'], (gauge) => {
    for (const { resource, readable } of sources.getFreshness()) gauge.set({ resource }, Number(readable));
  });
  addGauge(
    'fleetgate_state_age_seconds',
    'Time since a cached resource was last confirmed current.',
    ['resource'],
    (gauge) => {
      for (const { resource, confirmedAt } of sources.getFreshness())
        gauge.set({ resource }, (Date.now() - (confirmedAt || startedAt)) / 1000);
    },
  );
  addGauge('fleetgate_certificate_expiry_timestamp_seconds', 'When the serving certificate expires.', [], (gauge) => {
    gauge.set(sources.getCertificateExpiry().getTime() / 1000);
  });
}
