import { findKind } from '../../core/kind.ts';
import { Path } from '../../core/path.ts';
import type { Subject } from '../../core/rule.ts';
import type { KindWithSchema } from '../../kinds/definition.ts';
import { decodeWithSchema } from '../../schema/read.ts';

/** Returns a subject for whole objects of `kinds`, each read through the schema of its version. */
export function createKindSubject<T>(name: string, kinds: readonly KindWithSchema<T>[]): Subject<T> {
  return {
    name,
    kinds,
    locate: ({ group, version, kind, object }) => {
      // A group that the user has configured as an alias is not in `kinds`.
      const definition = kinds.length === 1 ? kinds[0] : (findKind(kinds, group, kind) ?? kinds[0]);
      if (!definition) return undefined;
      const olderSchema =
        definition.olderSchemas && Object.hasOwn(definition.olderSchemas, version)
          ? definition.olderSchemas[version]
          : undefined;
      return decodeWithSchema(olderSchema ?? definition.schema, object, Path.root);
    },
  };
}
