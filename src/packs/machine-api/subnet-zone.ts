import { invalid, restingOn, type Finding } from '../../core/finding.ts';
import type { Path } from '../../core/path.ts';
import { quote } from '../../core/text.ts';

/**
 * Returns a finding if the subnet `name` contains a zone other than `zone`. The installer's subnet names contain their
 * zone, which `pattern` matches.
 */
export function validateSubnetZone(name: string, zone: string, pattern: RegExp, at: Path, zoneAt: Path): Finding[] {
  const subnetZone = pattern.exec(name)?.[0];
  if (!subnetZone || subnetZone === zone) return [];
  const remediation = `by its name this subnet is in ${quote(subnetZone)}, and the zone is ${quote(zone)}; make the two agree`;
  return [restingOn(invalid(at, name, remediation), zoneAt)];
}
