import type { Kind } from '../core/kind.ts';
import { dnsSubdomainFault } from '../core/names.ts';
import { schema as controlPlaneSet } from '../schema/generated/machine-api/control-plane-machine-set.ts';
import { schema as healthCheck } from '../schema/generated/machine-api/machine-health-check.ts';
import { schema as machineSet } from '../schema/generated/machine-api/machine-set.ts';
import { schema as machine } from '../schema/generated/machine-api/machine.ts';
import { defineKind } from './definition.ts';

/** The only namespace that the Machine API's controllers and the autoscaler's operator watch. */
export const MACHINE_NAMESPACE = 'openshift-machine-api';

const MACHINE_API = {
  group: 'machine.openshift.io',
  versions: ['v1beta1'],
  namespaced: true,
  getNameError: dnsSubdomainFault,
  listKeys: { dataDisks: 'nameSuffix', blockDevices: 'deviceName' },
} as const;

export const MACHINE = defineKind({ ...MACHINE_API, kind: 'Machine', schema: machine });
export const MACHINE_SET = defineKind({
  ...MACHINE_API,
  kind: 'MachineSet',
  schema: machineSet,
  // The installer's MachineSets, whose names start with the cluster's id.
  builtIn: [/-[a-z\d]{5}-worker(?:-|$)/],
});
export const HEALTH_CHECK = defineKind({ ...MACHINE_API, kind: 'MachineHealthCheck', schema: healthCheck });
export const CONTROL_PLANE_SET = defineKind({
  ...MACHINE_API,
  versions: ['v1'],
  kind: 'ControlPlaneMachineSet',
  schema: controlPlaneSet,
});

const CONFIG = {
  group: 'config.openshift.io',
  versions: ['v1'],
  namespaced: false,
  getNameError: dnsSubdomainFault,
} as const;

export const INFRASTRUCTURE = defineKind({ ...CONFIG, kind: 'Infrastructure' });
export const CLUSTER_VERSION = defineKind({ ...CONFIG, kind: 'ClusterVersion' });
export const DNS = defineKind({ ...CONFIG, kind: 'DNS', plural: 'dnses' });

/** The kinds that contain a machine spec. */
export const MACHINE_KINDS: readonly Kind[] = [MACHINE, MACHINE_SET, CONTROL_PLANE_SET];
export const MACHINE_API_KINDS: readonly Kind[] = [
  ...MACHINE_KINDS,
  HEALTH_CHECK,
  INFRASTRUCTURE,
  CLUSTER_VERSION,
  DNS,
];
