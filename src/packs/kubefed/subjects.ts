import type { Kind } from '../../core/kind.ts';
import { createKindSubject } from '../shared/kind-subject.ts';
import { FEDERATION_V2, KUBEFED, KUBEFED_K8S_IO, type KindFamily } from '../../kinds/kubefed.ts';
import { schema as scopeSchema } from '../../schema/generated/kubefed/config-scope.ts';
import { createUnionSubject, objectSubject, createRawObjectSubject } from '../../schema/subject.ts';

export const config = createKindSubject('kubefed-config', [KUBEFED.config]);
export const typeConfig = createKindSubject('federated-type-config', [KUBEFED.typeConfig, KUBEFED_K8S_IO.typeConfig]);
export const memberCluster = createKindSubject('kubefed-cluster', [KUBEFED.cluster, KUBEFED_K8S_IO.cluster]);
export const federatedObject = createKindSubject('federated-object', [
  KUBEFED.federatedObjects,
  KUBEFED_K8S_IO.federatedObjects,
]);
export const schedule = createKindSubject('replica-scheduling-preference', [KUBEFED.schedule, KUBEFED_K8S_IO.schedule]);

/** Matches an object of any of the subjects above. */
export const kubefedObject = createUnionSubject<unknown>('kubefed-object', [
  config,
  typeConfig,
  memberCluster,
  schedule,
  federatedObject,
]);

/** The kinds that reference member clusters by name. */
export const placedObject = createRawObjectSubject('kubefed-placed-object', [
  ...federatedObject.kinds,
  ...schedule.kinds,
]);

// These subjects cover every family of API groups, regardless of schema.
export const anyConfig = objectSubject('any-kubefed-config', listFamilyKinds('config'), scopeSchema);
export const anyTypeConfig = createRawObjectSubject('any-federated-type-config', listFamilyKinds('typeConfig'));
export const anyFederatedObject = createRawObjectSubject('any-federated-object', listFamilyKinds('federatedObjects'));

function listFamilyKinds(role: keyof KindFamily): Kind[] {
  return [KUBEFED, KUBEFED_K8S_IO, FEDERATION_V2].map((family) => family[role]);
}
