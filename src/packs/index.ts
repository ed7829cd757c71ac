// The packs that ship with fleetgate: one line for each.
export { addonPack } from './addon/index.ts';
export { appPack } from './app/index.ts';
export { autoscalerPack } from './autoscaler/index.ts';
export { checkPack } from './check/index.ts';
export { fleetPack } from './fleet/index.ts';
export { fleetgatePack } from './fleetgate/index.ts';
export { hivePack } from './hive/index.ts';
export { kubefedPack } from './kubefed/index.ts';
export { machineApiPack } from './machine-api/index.ts';
export { ocmPack } from './ocm/index.ts';
export { policyPack } from './policy/index.ts';
