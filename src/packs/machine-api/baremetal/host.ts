import type { Context } from '../../../core/rule.ts';
import { MACHINE } from '../../../kinds/machine-api.ts';

/**
 * Returns whether the object is a Machine that is already bound to a host. The provider may then never read its
 * providerSpec.
 */
export function hasHost({ kind, meta }: Context): boolean {
  return kind === MACHINE.kind && Object.hasOwn(meta.annotations, 'metal3.io/BareMetalHost');
}
