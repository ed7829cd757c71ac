// Accessors for an object's Machine template. A Machine is its own template.
import { stringAt, valueAt } from '../../core/json.ts';
import { metaOf, type Labels } from '../../core/object.ts';
import { Path } from '../../core/path.ts';
import type { Context } from '../../core/rule.ts';
import { CONTROL_PLANE_SET, HEALTH_CHECK, MACHINE, MACHINE_SET } from '../../kinds/machine-api.ts';

export const CLUSTER_ID_LABEL = 'machine.openshift.io/cluster-api-cluster';
export const ROLE_LABEL = 'machine.openshift.io/cluster-api-machine-role';
export const TYPE_LABEL = 'machine.openshift.io/cluster-api-machine-type';
export const SET_NAME_LABEL = 'machine.openshift.io/cluster-api-machineset';
export const CONTROL_PLANE_TEMPLATE = 'machines_v1beta1_machine_openshift_io';

interface TemplatePaths {
  readonly segments: readonly string[];
  readonly at: Path;
  readonly labelsAt: Path;
  readonly specAt: Path;
  readonly providerAt: Path;
}

function createTemplatePaths(...segments: string[]): TemplatePaths {
  const at = Path.of(...segments);
  const specAt = at.child('spec');
  return {
    segments,
    at,
    labelsAt: at.child('metadata', 'labels'),
    specAt,
    providerAt: specAt.child('providerSpec', 'value'),
  };
}

const MACHINE_PATHS = createTemplatePaths();
const MACHINE_SET_PATHS = createTemplatePaths('spec', 'template');
const CONTROL_PLANE_SET_PATHS = createTemplatePaths('spec', 'template', CONTROL_PLANE_TEMPLATE);

/** Returns the paths of the template and its parts in an object of this `kind`. */
export function getTemplatePaths({ kind }: Context): TemplatePaths {
  if (kind === MACHINE_SET.kind) return MACHINE_SET_PATHS;
  return kind === CONTROL_PLANE_SET.kind ? CONTROL_PLANE_SET_PATHS : MACHINE_PATHS;
}

/** Returns the raw, unvalidated template, or `undefined` for a MachineHealthCheck. */
export function getMachineTemplate(context: Context): unknown {
  return context.kind === HEALTH_CHECK.kind
    ? undefined
    : valueAt(context.object, ...getTemplatePaths(context).segments);
}

export function getMachineLabels(context: Context): Labels {
  return metaOf(getMachineTemplate(context)).labels;
}

/** Returns the value of the template label `key`, or '' if it is absent. */
export function getMachineLabel(context: Context, key: string): string {
  return stringAt(getMachineTemplate(context), 'metadata', 'labels', key);
}

export function isControlPlane(context: Context): boolean {
  if (context.kind === CONTROL_PLANE_SET.kind) return true;
  const labels = valueAt(getMachineTemplate(context), 'metadata', 'labels');
  return valueAt(labels, ROLE_LABEL) === 'master' || valueAt(labels, TYPE_LABEL) === 'master';
}

/** Returns the name that a Machine will have, with `x` for each random character. */
export function getMachineName(context: Context): string {
  const { kind, meta, object } = context;
  if (kind === CONTROL_PLANE_SET.kind) {
    const prefix =
      stringAt(object, 'spec', 'machineNamePrefix') || `${getMachineLabels(context)[CLUSTER_ID_LABEL] ?? ''}-master`;
    return `${prefix}-xxxxx-0`;
  }
  const name = meta.name || generateName(stringAt(object, 'metadata', 'generateName'));
  return kind === MACHINE.kind ? name : generateName(`${name}-`);
}

/** Emulates the API server's `generateName`: truncates `prefix` so that the name has at most 63 characters. */
function generateName(prefix: string): string {
  return `${prefix.slice(0, 58)}xxxxx`;
}
