import { parseDuration } from '../../core/duration.ts';
import { invalid, restingOn, type Finding } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { baremetal } from './baremetal/platform.ts';
import { createExampleHealthCheck } from './examples.ts';
import { infrastructure, getKnownPlatform } from './resources.ts';
import { healthCheck } from './subjects.ts';

/**
 * Minimum timeouts in minutes. None exceeds the values in OpenShift's documentation: 300s for a condition, 10m for
 * startup.
 */
const VIRTUAL_MIN_TIMEOUTS = { reboot: 3, start: 5 };
const BARE_METAL_MIN_TIMEOUTS = { reboot: 5, start: 10 };

function parseMinutes(duration = ''): number {
  return (parseDuration(duration) ?? NaN) / 60_000;
}

export const healthCheckTimeouts = defineRule({
  id: 'machine-api/health-check-timeouts',
  summary: "A health check's timeouts should leave a Node time to reboot, and a new Machine time to start.",
  why: 'Each upgrade reboots every Node, which would get its Machine deleted. A Machine that has no time to start is replaced indefinitely.',
  subject: healthCheck,
  severity: 'warn',
  reads: [infrastructure],
  check: ({ spec: { nodeStartupTimeout, unhealthyConditions = [] } = {} }, root, { cluster }) => {
    const { reboot, start } =
      getKnownPlatform(cluster) === baremetal.name ? BARE_METAL_MIN_TIMEOUTS : VIRTUAL_MIN_TIMEOUTS;
    const findings: Finding[] = [];
    const startupMinutes = parseMinutes(nodeStartupTimeout);
    // A `nodeStartupTimeout` of 0 disables the startup check.
    if (startupMinutes > 0 && startupMinutes < start) {
      const remediation = `a new Machine can take longer to get its Node, and would be deleted; use at least "${start}m"`;
      findings.push(invalid(root.child('spec', 'nodeStartupTimeout'), nodeStartupTimeout, remediation));
    }
    unhealthyConditions.forEach(({ type, status, timeout }, index) => {
      const minutes = type === 'Ready' && (status === 'False' || status === 'Unknown') ? parseMinutes(timeout) : NaN;
      if (!(minutes >= 0 && minutes < reboot)) return;
      const at = root.child('spec', 'unhealthyConditions', index);
      const remediation = `a reboot, as in an upgrade, can take longer, and would get the Machine deleted; use at least "${reboot}m"`;
      findings.push(
        restingOn(invalid(at.child('timeout'), timeout, remediation), at.child('type'), at.child('status')),
      );
    });
    return findings;
  },
  examples: {
    failing: { object: createExampleHealthCheck({ nodeStartupTimeout: '10s' }) },
    passing: { object: createExampleHealthCheck({ nodeStartupTimeout: '10m' }) },
  },
});
