// Validates the taints and labels that both the Machine API and Hive copy to a Node.
import { asWarning, duplicate, invalid, required, restingOn, unsupported, type Finding } from './finding.ts';
import { isObject } from './json.ts';
import { labelKeyFault, labelValueFault } from './names.ts';
import type { Labels } from './object.ts';
import type { Path } from './path.ts';
import { formatList, quote } from './text.ts';

type Taint = Partial<Record<'key' | 'value' | 'effect', string>>;

const EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'];

/** Returns a finding for each entry of `taints` that is invalid on a Node. */
export function validateNodeTaints(taints: readonly Taint[] | undefined, at: Path): Finding[] {
  const findings: Finding[] = [];
  const seenIdentities = new Set<string>();
  taints?.forEach(({ key = '', value = '', effect = '' }, index) => {
    const getFieldPath = (name: string): Path => at.child(index, name);
    const keyError = labelKeyFault(key);
    if (key === '') findings.push(required(getFieldPath('key'), 'give the taint a key'));
    else if (keyError) findings.push(invalid(getFieldPath('key'), key, `not a taint key; ${keyError}`));

    const valueError = labelValueFault(value);
    if (valueError) findings.push(invalid(getFieldPath('value'), value, `not a taint value; ${valueError}`));

    if (effect === '')
      findings.push(required(getFieldPath('effect'), `set effect to ${formatList(EFFECTS.map(quote), 'or')}`));
    else if (!EFFECTS.includes(effect)) findings.push(unsupported(getFieldPath('effect'), effect, EFFECTS));

    const identity = `${key}:${effect}`;
    if (key !== '' && seenIdentities.has(identity)) {
      const remediation = 'only the first taint with this key and effect reaches the Node; remove one';
      findings.push(asWarning(restingOn(duplicate(getFieldPath('key'), key, remediation), getFieldPath('effect'))));
    }
    seenIdentities.add(identity);
  });
  return findings;
}

export const ROLE_PREFIX = 'node-role.kubernetes.io/';
/** A Node gets these from its Ignition config. */
const IGNITION_ROLE_LABELS = ['worker', 'master', 'control-plane'].map((role) => ROLE_PREFIX + role);

/** Returns the role label keys in `machineLabels` that the Node will not receive. */
export function findMachineOnlyRoleLabels(machineLabels: unknown, nodeLabels: Labels | undefined): string[] {
  return Object.keys(isObject(machineLabels) ? machineLabels : {}).filter(
    (key) => key.startsWith(ROLE_PREFIX) && !IGNITION_ROLE_LABELS.includes(key) && nodeLabels?.[key] === undefined,
  );
}
