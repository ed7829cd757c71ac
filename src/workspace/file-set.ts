import { tryParse } from '../lang/yaml/parse.ts';
import { parseWithPlaceholders } from '../lang/yaml/placeholders.ts';
import { splitDocuments, type Source } from '../lang/yaml/source.ts';
import { ParseError } from '../lang/yaml/values.ts';
import type { Workspace } from './workspace.ts';

/** One version of the input files: those that the path arguments name, and their context. */
export class FileSet {
  readonly workspace: Workspace;
  /** The path arguments, as given. */
  readonly paths: readonly string[];
  readonly sources: readonly Source[];
  /** Files that are not reported, but may resolve findings in `sources`. */
  readonly context: readonly Source[];
  #roots: readonly string[] | undefined;
  #byPath: Map<string, Source | undefined> | undefined;
  readonly #documents = new Map<Source, unknown[]>();

  constructor(
    workspace: Workspace,
    paths: readonly string[],
    sources: readonly Source[],
    context: readonly Source[] = [],
  ) {
    this.workspace = workspace;
    this.paths = paths;
    this.sources = sources;
    this.context = context;
  }

  /** `paths`, absolute and with symbolic links resolved. */
  get roots(): readonly string[] {
    return (this.#roots ??= this.paths.map((path) => this.workspace.resolveDirectoryPath(path)));
  }

  /** Returns the source for `file`, reading it from the workspace if it is in neither `sources` nor `context`. */
  getSource(file: string): Source | undefined {
    const { workspace } = this;
    this.#byPath ??= new Map([...this.sources, ...this.context].map((source) => [source.path, source]));
    // A kustomization may list a device or a pipe, where a read may never finish.
    return this.#byPath.getOrInsertComputed(workspace.resolveFilePath(file), (path) =>
      workspace.getType(path) === 'file' ? workspace.tryReadSource(path) : undefined,
    );
  }

  /** Returns the parsed documents of `file`, or undefined if any of them cannot be read or parsed. */
  getDocuments(file: string): readonly unknown[] | undefined {
    const source = this.getSource(file);
    if (!source) return undefined;
    const documents = this.#documents.getOrInsertComputed(source, () => tryParseDocuments(source));
    return documents.some((document) => document instanceof ParseError) ? undefined : documents;
  }
}

/**
 * Returns the values of the parsable documents in `source`. An unparsable document is reported separately if it is an
 * input.
 */
export function parseDocumentValues(source: Source | undefined): unknown[] {
  return source ? tryParseDocuments(source).filter((document) => !(document instanceof ParseError)) : [];
}

/** Returns the value or the parse error of each non-empty document in `source`. */
function tryParseDocuments(source: Source): unknown[] {
  return splitDocuments(source).flatMap(({ text }) => {
    const parsed = tryParse(() => parseWithPlaceholders(text));
    return parsed instanceof ParseError ? [parsed] : parsed.value === null ? [] : [parsed.value];
  });
}
