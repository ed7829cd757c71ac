import { dirname, resolve } from 'node:path';
import { hasPathPrefix } from '../core/field-set.ts';
import type { JsonObject } from '../core/json.ts';
import { hasApiVersionAndKind } from '../core/object.ts';
import { Path } from '../core/path.ts';
import type { GeneratorFiles, SourceFacts } from '../core/source-facts.ts';
import { POLICY_GENERATOR } from '../kinds/policy-generator.ts';
import { parseWithPlaceholders } from '../lang/yaml/placeholders.ts';
import { Source, splitDocuments } from '../lang/yaml/source.ts';
import { parseDocumentValues } from '../workspace/file-set.ts';
import { isKustomization } from '../workspace/walk.ts';
import { Excerpts } from './excerpts.ts';
import type { RecognizedType } from './kind-recognizer.ts';
import type { Builds } from './kustomize/builds.ts';
import { DefinitionTracker } from './kustomize/duplicate-definitions.ts';
import type { Layout } from './layout.ts';
import { getFragmentLocation, Locator } from './locator.ts';
import type { SourceObject } from './source-objects.ts';
import type { Placeholders } from './unknown/placeholders.ts';

export const KUSTOMIZE_GROUP = 'kustomize.config.k8s.io';

/** The facts about a document that is not a manifest. `object` has only its type. */
export interface DocumentFacts {
  readonly is: 'facts';
  readonly object: JsonObject;
  readonly sourceFacts: SourceFacts;
}

/** Collects the source facts of a set of files. Each object must be inspected once, in the order of the files. */
export class SourceInspector {
  readonly #definitions = new DefinitionTracker();
  readonly #layout: Layout;
  readonly #placeholders: Placeholders;

  constructor(layout: Layout, placeholders: Placeholders) {
    this.#layout = layout;
    this.#placeholders = placeholders;
  }

  /** Returns undefined if `sourceObject` has no facts, which is the common case. */
  inspectObject(
    sourceObject: SourceObject,
    type: RecognizedType | undefined,
    builds: Builds | undefined,
  ): SourceFacts | undefined {
    const { object, locator, outer } = sourceObject;
    if (!type && !hasApiVersionAndKind(object)) return undefined;
    const { source, isCertain } = locator.document;
    const isPlain = !outer && !isCertain && source.path !== '';
    const typeFindings = type?.findings.length ? type.findings : undefined;
    const duplicateKeys = findDuplicateKeys(sourceObject);
    const duplicateDefinition = isPlain && builds ? this.#findDuplicateDefinition(sourceObject, builds) : undefined;
    const generatorFiles = isPlain && type?.covered === POLICY_GENERATOR ? this.#openGeneratorFiles(source) : undefined;
    return (
      (typeFindings ?? duplicateKeys ?? duplicateDefinition ?? generatorFiles) && {
        typeFindings,
        duplicateKeys,
        duplicateDefinition,
        generatorFiles,
      }
    );
  }

  /** Returns undefined unless `source` is a kustomization that lists a missing path. */
  inspectKustomization(source: Source): DocumentFacts | undefined {
    const kustomization = isKustomization(source.path) && this.#layout.getKustomization(dirname(source.path));
    if (!kustomization) return undefined;
    const entries = kustomization
      .listAbsentEntries()
      .filter(({ text, isRemote }) => !isRemote && !this.#placeholders.hasPlaceholder(text));
    const [first] = entries;
    const fragment =
      first && splitDocuments(source).find(({ text }) => parseDocumentValues(new Source('', text)).length > 0);
    if (!first || !fragment) return undefined;
    const { key, index, text: path } = first;
    const locator = new Locator(fragment, parseWithPlaceholders(fragment.text), new Excerpts(source, fragment.text));
    const missingPaths = {
      at: Path.of(key, index),
      path,
      count: entries.length,
      siblingNames: this.#layout.files.workspace.listNames(dirname(resolve(kustomization.directory, path))),
      location: locator.locate([], [key, index], false),
    };
    return {
      is: 'facts',
      object: { apiVersion: `${KUSTOMIZE_GROUP}/v1beta1`, kind: 'Kustomization' },
      sourceFacts: { missingPaths },
    };
  }

  #findDuplicateDefinition({ locator, path }: SourceObject, builds: Builds): SourceFacts['duplicateDefinition'] {
    const duplicate = this.#definitions.add(locator.document.source.file, builds);
    return (
      duplicate && {
        kustomizationFile: duplicate.kustomization.source.file,
        firstFile: duplicate.firstFile,
        location: locator.locate(path, ['metadata', 'name'], false),
      }
    );
  }

  #openGeneratorFiles(source: Source): GeneratorFiles {
    const { files } = this.#layout;
    const { workspace } = files;
    const runnerDirectory = this.#layout.getRunnerDirectory(source);
    return {
      directory: runnerDirectory ?? dirname(source.path),
      isRun: runnerDirectory !== undefined,
      hasPlaceholder: this.#placeholders.hasPlaceholder,
      exists: (path) => workspace.exists(path),
      resolveLinks: (path) => workspace.resolveDirectoryPath(path),
      listNames: (directory) => workspace.listNames(directory),
      listManifestFiles: (path) => {
        const paths = workspace.getType(path) === 'directory' ? workspace.listYamlFiles(path) : undefined;
        return paths?.some(isKustomization) ? [] : paths;
      },
      getDocuments: (file) => files.getDocuments(file),
    };
  }
}

/** The duplicate keys of a document belong to its first object. */
function findDuplicateKeys({ locator, path: objectPath }: SourceObject): SourceFacts['duplicateKeys'] {
  const keys = locator.takeDuplicateKeys();
  if (keys.length === 0) return undefined;
  return keys.map(({ path, first, duplicate }) => ({
    at: Path.of(...(hasPathPrefix(path, objectPath) ? path.slice(objectPath.length) : path)),
    firstLine: getFragmentLocation(locator.document, first.start).line,
    location: locator.locateSpan(duplicate),
  }));
}
