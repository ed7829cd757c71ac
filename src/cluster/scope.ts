import { Unknown, type Resource } from '../core/cluster.ts';
import { Store } from '../core/state.ts';

/** Returns an empty, incomplete store if the resource is never read in `namespace`, otherwise undefined. */
export function getOutOfScopeStore<T extends object>(
  { onlyIn, plural }: Resource<T>,
  namespace: string | undefined,
): Store<T> | undefined {
  if (onlyIn === undefined || namespace === onlyIn) return undefined;
  return new Store([], new Unknown('out-of-scope', `${plural} are read only in namespace ${onlyIn}`));
}
