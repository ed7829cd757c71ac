// The catalog: every kind that fleetgate knows, each defined once.
import type { Kind } from '../core/kind.ts';
import { ADD_ON_KINDS } from './addon.ts';
import { APP_KINDS } from './app.ts';
import { AUTOSCALER_KINDS } from './autoscaler.ts';
import { HIVE_KINDS } from './hive.ts';
import { KUBEFED_KINDS } from './kubefed.ts';
import { KUBERNETES_KINDS } from './kubernetes.ts';
import { MACHINE_API_KINDS } from './machine-api.ts';
import { OCM_KINDS } from './ocm.ts';
import { POLICY_GENERATOR } from './policy-generator.ts';
import { POLICY_KINDS } from './policy.ts';

export const KINDS: readonly Kind[] = [
  ...KUBERNETES_KINDS,
  ...MACHINE_API_KINDS,
  ...KUBEFED_KINDS,
  ...OCM_KINDS,
  ...POLICY_KINDS,
  POLICY_GENERATOR,
  ...ADD_ON_KINDS,
  ...APP_KINDS,
  ...AUTOSCALER_KINDS,
  ...HIVE_KINDS,
];
