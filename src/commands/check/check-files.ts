// The `check` pipeline: reads files, parses their documents, extracts the objects, validates each and reports the
// results.
import { NO_STATE, StaticState } from '../../cluster/static-state.ts';
import { getGroupVersionKind, hasApiVersionAndKind } from '../../core/object.ts';
import { listRequiredResources } from '../../core/pack.ts';
import type { ClusterState } from '../../core/state.ts';
import type { Engine } from '../../engine/engine.ts';
import type { FileSet } from '../../workspace/file-set.ts';
import type { LoadedSources } from '../../workspace/files.ts';
import type { Source } from '../../lang/yaml/source.ts';
import type { ScanResult } from '../../report/result.ts';
import { ResultCollector } from '../../report/result-collector.ts';
import { isCovered, type Manifest } from '../../render/manifest.ts';
import type { UnparsableDocument } from '../../render/documents.ts';
import { RepositoryIndex } from './repository-index.ts';
import { FileReport } from './file-report.ts';
import { findWrapper } from '../../render/policy-generator/wrapper.ts';
import { Renderer, type RenderOptions } from '../../render/renderer.ts';
import { Inventory } from '../../render/inventory.ts';
import { OldVersions } from './old-versions.ts';
import { SKIP_REASONS } from '../../render/skip-reasons.ts';
import { KUSTOMIZE_GROUP, type DocumentFacts } from '../../render/source-inspector.ts';
import type { ReviewResult } from '../../engine/review.ts';
import type { ManifestReview } from '../../engine/manifest-review.ts';
import { createManifestReview, createSourceTextReview, createWrapperReview } from './reviews.ts';
import { OverlayStates } from './state.ts';

export interface CheckOptions extends RenderOptions {
  readonly engine: Engine;
  /** The cluster state before the files are applied. If undefined, references are validated against the repository. */
  readonly state: ClusterState | undefined;
  readonly oldFiles: FileSet | undefined;
}

/** Validates each document as soon as it is parsed, and retains only the data that is reported. */
export class FileCheck {
  readonly #collector = new ResultCollector();
  readonly #renderer: Renderer;
  readonly #states: OverlayStates;
  /** Undefined if there is cluster state. */
  readonly #repositoryIndex: RepositoryIndex | undefined;
  readonly #oldVersions: OldVersions | undefined;
  readonly #options: CheckOptions;

  constructor(files: FileSet, options: CheckOptions) {
    this.#options = options;
    const { engine, state, oldFiles, placeholders } = options;
    this.#renderer = new Renderer(files, options);
    const inventory = new Inventory(this.#renderer.reader, listRequiredResources(engine.packs));
    this.#repositoryIndex = state ? undefined : new RepositoryIndex(this.#renderer, inventory, placeholders);
    // Build facts are warnings, which need ratcheting only if the config sets a rule to `deny`.
    const omitsBuildFacts = !Object.values(engine.enforcement.modes ?? {}).includes('deny');
    const oldRenderer = oldFiles && new Renderer(oldFiles, { ...options, omitsBuildFacts });
    this.#oldVersions = oldRenderer && new OldVersions(oldRenderer);
    this.#states = new OverlayStates(
      state ?? new StaticState([], NO_STATE),
      this.#renderer,
      inventory,
      placeholders,
      oldRenderer,
    );
  }

  /** @param unreadable The input paths that could not be read. */
  async run(unreadable?: Pick<LoadedSources, 'failures' | 'brokenLinks'>): Promise<ScanResult> {
    for (const failure of unreadable?.failures ?? []) this.#collector.addError(failure);
    for (const link of unreadable?.brokenLinks ?? []) this.#collector.skipInput(SKIP_REASONS.link, link);
    for (const source of this.#renderer.files.sources) await this.#checkSource(source);
    return this.#collector.getResult();
  }

  async #checkSource(source: Source): Promise<void> {
    const report = new FileReport(source.file, this.#collector, this.#options.kinds);
    for (const input of this.#renderer.renderSource(source)) {
      if (input.is === 'skip') report.skip(SKIP_REASONS[input.cause]);
      else if (input.is === 'broken') await this.#checkUnparsable(input, source, report);
      else if (input.is === 'facts')
        report.addDocumentResult(input.object, await this.#validate(this.#createFactsReview(input, source), source));
      else await this.#checkManifest(input, source, report);
    }
    report.flush();
  }

  async #checkManifest(manifest: Manifest, source: Source, report: FileReport): Promise<void> {
    const wrapper = findWrapper(manifest);
    if (wrapper) {
      const review = createWrapperReview(this.#renderer, manifest, wrapper, this.#oldVersions?.findWrapped(manifest));
      const result = await this.#validate(review, source);
      if (!wrapper.wrapsCompleteObject || result.findings.length > 0) report.addResult(manifest, result);
    }
    const sourceText = manifest.sourceFacts && this.#createFactsReview(manifest, source);
    if (isCovered(manifest)) {
      const review = createManifestReview(this.#renderer, manifest, this.#oldVersions?.find(manifest), sourceText);
      report.addResult(manifest, await this.#validate(review, source));
      return;
    }
    if (hasApiVersionAndKind(manifest.object) && getGroupVersionKind(manifest.object).group !== KUSTOMIZE_GROUP)
      report.countNotCovered(manifest);
    const result = sourceText && (await this.#validate(sourceText, source));
    if (result && result.findings.length + result.skipped.length > 0) report.addResult(manifest, result);
  }

  #createFactsReview(input: Manifest | DocumentFacts, source: Source): ManifestReview {
    return createSourceTextReview(input, this.#oldVersions?.findWithFacts(input, source));
  }

  #validate(review: ManifestReview, source: Source): Promise<ReviewResult> {
    const repository = this.#repositoryIndex?.createView(source);
    return this.#options.engine.validateManifest(review, { files: this.#states, repository });
  }

  /** A covered document that cannot be parsed is an error in every mode, unless `--old` has it too. */
  async #checkUnparsable(unparsable: UnparsableDocument, source: Source, report: FileReport): Promise<void> {
    const { message, location, otherType } = unparsable;
    const isUnchanged = !otherType && this.#oldVersions?.hasUnparsable(unparsable, source) === true;
    if (!otherType && !isUnchanged) {
      this.#collector.addError(message, location);
      return;
    }
    const input = {
      object: { ...otherType },
      sourceFacts: { syntaxError: { message, location, isCovered: !otherType } },
    };
    const old = isUnchanged ? { ...input, isUnchanged } : undefined;
    report.addDocumentResult(input.object, await this.#validate(createSourceTextReview(input, old), source));
  }
}
