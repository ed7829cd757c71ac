// The one representation of what is not known about an object until it is rendered. Only the engine applies it.
import { FieldSet, type FieldPath } from './field-set.ts';
import type { Segment } from './json.ts';
import type { UnknownTokens } from './unknown-tokens.ts';

/** `placeholder` is filled in before the object is applied, as by Helm, and `template` by a policy controller. */
export type UnknownFieldCause = 'placeholder' | 'template' | 'patch';

export interface UnknownField {
  readonly path: FieldPath;
  readonly cause: UnknownFieldCause;
  /** Whether the key itself is unknown, so that the parent may have any other key. */
  readonly isKey?: boolean;
  /** The key or value that the object has in place of the unknown one. */
  readonly text?: string;
  /** The part of `text` before the first output of a template action. */
  readonly prefix?: string | undefined;
}

/** A character in the string at `path`. */
export interface StringPosition {
  readonly path: FieldPath;
  readonly offset: number;
}

/** How unknown text is written in an object's strings. It is needed only to parse YAML or a template out of one. */
export interface UnknownSyntax {
  readonly tokens?: UnknownTokens | undefined;
  readonly isPlaceholder?: ((text: string) => boolean) | undefined;
}

export interface UnknownFieldsOptions {
  /** Called at most once, and only if the fields are needed. */
  readonly findFields?: (() => readonly UnknownField[]) | undefined;
  readonly syntax?: UnknownSyntax | undefined;
  /** Returns whether `value`, in a field named `key`, is either a placeholder or an invalid value. */
  readonly mayBePlaceholder?: ((value: unknown, key: string) => boolean) | undefined;
  /** Returns whether the line at `position` is unknown, in a string that is otherwise known. */
  readonly isLineUnknown?: ((position: StringPosition) => boolean) | undefined;
  /** For a template's output: returns false if `paths` and `position` may be in mutually exclusive branches. */
  readonly arePrintedTogether?: ((paths: readonly FieldPath[], position?: StringPosition) => boolean) | undefined;
  /** Returns whether, in every build, the `patch` fields of that build satisfy `predicate`. */
  readonly isPatchedInAllBuilds?: ((predicate: (patched: PathSet) => boolean) => boolean) | undefined;
}

export type PathSet = Pick<FieldSet, 'covers' | 'overlaps'>;

/** The unknown fields of one object. `covers` and `overlaps` exclude `patch` fields, which depend on the build. */
export class UnknownFields implements PathSet {
  static readonly none = new UnknownFields({});
  readonly options: UnknownFieldsOptions;
  #fields: readonly UnknownField[] | undefined;
  #paths: FieldSet | undefined;
  #keyPaths: FieldSet | undefined;
  #keyParents: ReadonlySet<string> | undefined;
  #texts: ReadonlySet<string | undefined> | undefined;

  constructor(options: UnknownFieldsOptions) {
    this.options = options;
  }

  get fields(): readonly UnknownField[] {
    return (this.#fields ??= this.options.findFields?.() ?? []);
  }

  get syntax(): UnknownSyntax {
    return this.options.syntax ?? {};
  }

  covers(path: FieldPath): boolean {
    return this.#getPaths().covers(path);
  }

  overlaps(path: FieldPath): boolean {
    return this.#getPaths().overlaps(path);
  }

  /** Returns whether a key in `path` is unknown. */
  coversKey(path: FieldPath): boolean {
    return (this.#keyPaths ??= new FieldSet(this.#listKeyPaths())).covers(path);
  }

  /** Returns whether the object at `path` has an unknown key. */
  hasUnknownKey(path: FieldPath): boolean {
    this.#keyParents ??= new Set(this.#listKeyPaths().map((keyPath) => JSON.stringify(keyPath.slice(0, -1))));
    return this.#keyParents.has(JSON.stringify(path));
  }

  /** Returns whether `value`, which is derived from the object, has a copy of an unknown key or value at any depth. */
  isCopiedInto(value: unknown): boolean {
    const texts = (this.#texts ??= new Set(this.fields.map(({ text }) => text)));
    return texts.size > 0 && findUnknownFields(value, 'placeholder', (text) => texts.has(text)).length > 0;
  }

  /** Returns a set that has only `fields`, and none of the other options. */
  copyFields(): UnknownFields {
    const { fields } = this;
    return fields.length === 0 ? UnknownFields.none : new UnknownFields({ findFields: () => fields });
  }

  /** Returns `text`, which may quote the object's values, as it is displayed. */
  formatText(text: string): string {
    return this.syntax.tokens?.replaceAll(text) ?? text;
  }

  #listKeyPaths(): FieldPath[] {
    return this.fields.flatMap(({ path, isKey }) => (isKey ? [path] : []));
  }

  #getPaths(): FieldSet {
    return (this.#paths ??= new FieldSet(this.fields.flatMap(({ path, cause }) => (cause === 'patch' ? [] : [path]))));
  }
}

/** Returns each field of `root` whose key or string value satisfies `isUnknown`. */
export function findUnknownFields(
  root: unknown,
  cause: UnknownFieldCause,
  isUnknown: (text: string) => boolean,
): UnknownField[] {
  const fields: UnknownField[] = [];
  const path: Segment[] = [];
  const visitValue = (value: unknown, key?: Segment): void => {
    const isKey = typeof key === 'string' && isUnknown(key);
    if (isKey) fields.push({ path: [...path], cause, isKey, text: key });
    else if (typeof value === 'string' && isUnknown(value)) fields.push({ path: [...path], cause, text: value });
    else if (typeof value === 'object' && value !== null) {
      for (const [childKey, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
        path.push(childKey);
        visitValue(child, childKey);
        path.pop();
      }
    }
  };
  visitValue(root);
  return fields;
}

/** Resolves the `tokens` in `root`, which was parsed from a template's output, to fields. */
export function resolveTokens(
  root: unknown,
  cause: UnknownFieldCause,
  tokens: UnknownTokens | undefined,
): UnknownFields {
  if (!tokens) return UnknownFields.none;
  const findFields = (): UnknownField[] =>
    findUnknownFields(root, cause, (text) => tokens.occursIn(text)).map((field) => ({
      ...field,
      prefix: field.text?.slice(0, tokens.findFirstOffset(field.text)),
    }));
  return new UnknownFields({ findFields, syntax: { tokens } });
}
