// The properties of a manifest that exist only in its files. The `check` pack reads them; a cluster never sees them.
import type { Finding } from './finding.ts';
import type { Location } from './location.ts';
import type { Path } from './path.ts';

export const TYPE_RULE = 'check/api-version-and-kind';
/** Also the rule of a read error, in the report formats that require a rule for every result. */
export const SYNTAX_RULE = {
  id: 'check/syntax',
  summary: 'A manifest must be YAML or JSON that kubectl can read.',
} as const;

export interface SourceFacts {
  /** The errors in `apiVersion` and `kind` that were corrected to recognize the object's type. */
  readonly typeFindings?: readonly Finding[] | undefined;
  readonly syntaxError?: SyntaxErrorFact | undefined;
  readonly duplicateKeys?: readonly DuplicateKeyFact[] | undefined;
  readonly duplicateDefinition?: DuplicateDefinitionFact | undefined;
  readonly missingPaths?: MissingPathsFact | undefined;
  /** Set for a PolicyGenerator. */
  readonly generatorFiles?: GeneratorFiles | undefined;
  /** The facts of `oldObject`, for ratcheting. */
  readonly old?: SourceFacts | undefined;
}

export interface SyntaxErrorFact {
  readonly message: string;
  readonly location: Location;
  /** Whether the document may have a kind that rules cover. */
  readonly isCovered: boolean;
}

export interface DuplicateKeyFact {
  readonly at: Path;
  /** The line of the key's first occurrence. */
  readonly firstLine: number;
  readonly location: Location;
}

/** A kustomization includes this object, and another with the same identity from `firstFile`. */
export interface DuplicateDefinitionFact {
  readonly kustomizationFile: string;
  readonly firstFile: string;
  readonly location: Location;
}

/** The first of the `count` local paths that a kustomization lists and that do not exist. */
export interface MissingPathsFact {
  readonly at: Path;
  readonly path: string;
  readonly count: number;
  /** The entries of the directory that should contain `path`. */
  readonly siblingNames: readonly string[];
  readonly location: Location;
}

/** Read access to the files that a generator references. All paths are absolute. */
export interface GeneratorFiles {
  /** The base directory of the generator's paths. */
  readonly directory: string;
  /** Whether a kustomization runs the generator. If none does, `directory` is uncertain. */
  readonly isRun: boolean;
  hasPlaceholder(text: string): boolean;
  exists(path: string): boolean;
  resolveLinks(path: string): string;
  listNames(directory: string): readonly string[];
  /** Returns the YAML files in the directory at `path`; none if it has a kustomization; undefined for a file. */
  listManifestFiles(path: string): readonly string[] | undefined;
  /** Returns the parsed documents of `file`, or undefined if any of them cannot be read or parsed. */
  getDocuments(file: string): readonly unknown[] | undefined;
}
