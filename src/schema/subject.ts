import type { Finding } from '../core/finding.ts';
import type { JsonObject } from '../core/json.ts';
import { matchesKind, type Kind } from '../core/kind.ts';
import { Path } from '../core/path.ts';
import type { Context, Subject } from '../core/rule.ts';
import type { Schema } from './json-schema.ts';
import { decodeWithSchema } from './read.ts';

type Check = (value: unknown, at: Path, context: Context) => readonly Finding[];

const NO_FINDINGS: readonly Finding[] = [];

/** Returns a subject for the whole object, decoded and validated against `schema`. */
export function objectSubject<T>(name: string, kinds: readonly Kind[], schema: Schema<T>): Subject<T> {
  return { name, kinds, locate: ({ object }) => decodeWithSchema(schema, object, Path.root) };
}

/** Returns a subject for the whole raw object, with no schema validation. */
export function createRawObjectSubject(name: string, kinds: readonly Kind[]): Subject<JsonObject> {
  return { name, kinds, locate: ({ object }) => ({ value: object, at: Path.root }) };
}

/**
 * Returns a rule `check` that reports the schema violations of `subject`. `select` partitions them among several rules.
 */
export function schemaFaults(subject: Subject<unknown>, select?: (violation: Finding) => boolean): Check {
  return (_value, _at, context) => {
    const violations = context.locate(subject)?.violations ?? NO_FINDINGS;
    return select && violations.length > 0 ? violations.filter(select) : violations;
  };
}

/** Returns a rule `check` that warns about keys that the schemas of `subjects` do not declare. */
export function unknownKeys(...subjects: readonly Subject<unknown>[]): Check {
  return (_value, _at, context) =>
    subjects.flatMap((subject) => context.locate(subject)?.getUnknownKeyWarnings?.() ?? NO_FINDINGS);
}

/**
 * Returns a subject that delegates to the one of `subjects` that matches the object's kind. The last one also handles
 * group aliases.
 */
export function createUnionSubject<T>(name: string, subjects: readonly Subject<T>[]): Subject<T> {
  return {
    name,
    kinds: subjects.flatMap(({ kinds }) => kinds),
    locate: (context) => {
      const { group, kind } = context;
      const subject =
        subjects.find(({ kinds }) => kinds.some((subjectKind) => matchesKind(subjectKind, group, kind))) ??
        subjects.at(-1);
      return subject && context.locate(subject);
    },
  };
}
