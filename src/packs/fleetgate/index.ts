import type { BuiltInPack } from '../../core/pack.ts';
import { limits } from './limits.ts';
import { metadata } from './metadata.ts';
import { schema } from './schema.ts';

const NAME = 'fleetgate';

/** Velero's service accounts, as created by its installer, its Helm chart and OpenShift's backup operator. */
const VELERO_ACCOUNTS = ['velero:velero', 'velero:velero-server', 'openshift-adp:velero'];

export const fleetgatePack: BuiltInPack = {
  name: NAME,
  create: () => ({
    name: NAME,
    summary: 'Rules for objects of any kind',
    restoreAccounts: VELERO_ACCOUNTS.map((account) => `system:serviceaccount:${account}`),
    rules: [metadata, schema, limits],
  }),
};
