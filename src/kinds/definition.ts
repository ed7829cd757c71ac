import type { Kind } from '../core/kind.ts';
import type { Schema } from '../schema/json-schema.ts';

/** A kind with a built-in schema. */
export interface KindWithSchema<T = unknown> extends Kind {
  /** The schema of the current version, and of any version that is not in `olderSchemas`. */
  readonly schema: Schema<T>;
  readonly olderSchemas?: Readonly<Record<string, Schema<T>>>;
}

type KindDefinition = Omit<Kind, 'plural'> & { readonly plural?: string };

/** Returns `definition` as a `Kind`. `plural` defaults to the lowercase kind followed by `s`. */
export function defineKind<D extends KindDefinition>(definition: D & Pick<Kind, 'versions'>): D & Kind {
  return { plural: `${definition.kind.toLowerCase()}s`, ...definition };
}
