// Confirms the findings about a manifest against the other ways in which it may be applied.
import { UNKNOWN_NAMESPACE_NAME } from '../core/cluster.ts';
import { getFindingKey } from '../core/finding-key.ts';
import { jsonEqual, valueAt } from '../core/json.ts';
import { NOT_IN_REPOSITORY } from '../core/reference.ts';
import type { ClusterState } from '../core/state.ts';
import type { Admitter, BuiltVersion, ManifestReview, ManifestState } from './manifest-review.ts';
import { toNonDenyingFinding, type ReviewResult, type RuleFinding, type Skip } from './review.ts';

const REPOSITORY_NOTE = '; validated against the repository only';

/** The rules that read cluster state. */
export interface StatefulRules {
  readonly ids: ReadonlySet<string>;
  readonly admit: Admitter;
}

function getLocationKey(finding: RuleFinding): string {
  return getFindingKey(finding, ['rule', 'path', 'offset']);
}

function listBuilds(review: ManifestReview): readonly BuiltVersion[] {
  return review.listBuilds?.() ?? [review];
}

export class ManifestConfirmation {
  readonly #admit: Admitter;
  readonly #statefulRules: StatefulRules;

  constructor(admit: Admitter, statefulRules: StatefulRules) {
    this.#admit = admit;
    this.#statefulRules = statefulRules;
  }

  /** Returns the findings that hold for the source form of the manifest, and in one of its builds in context. */
  async run(review: ManifestReview, state: ManifestState): Promise<ReviewResult> {
    const sourceResult = await this.#simulateApply(review, state.files.sourceState);
    if (sourceResult.findings.length + sourceResult.skipped.length === 0) return sourceResult;
    const result = await this.#confirmInContext(sourceResult, review, state);
    const { repository, files } = state;
    return repository && result.skipped.some(this.#isMissingStateSkip)
      ? this.#resolveReferences(result, review, { ...files.contextState, repository })
      : result;
  }

  /** Returns the result that the webhook would give for `kubectl apply`. */
  async #simulateApply(review: ManifestReview, state: ClusterState): Promise<ReviewResult> {
    const result = await this.#admit(review, state);
    const { object, oldObject, operation, unknownFields } = review;
    if (operation !== 'UPDATE') return result;
    // A field that is absent from both files may have been defaulted on create, and `kubectl apply` preserves it, so it
    // is unchanged. In a template, the two versions may come from different branches, so no change is certain either.
    const mayBeUnchanged = ({ at }: RuleFinding): boolean =>
      unknownFields.options.arePrintedTogether !== undefined ||
      [object, oldObject].every((version) => valueAt(version, ...at.segments) === undefined);
    if (!result.findings.some(mayBeUnchanged)) return result;
    const createResult = await this.#admit({ ...review, operation: 'CREATE', oldObject: undefined }, state);
    const createKeys = new Set(createResult.findings.map(getLocationKey));
    const isConfirmed = (finding: RuleFinding): boolean =>
      !mayBeUnchanged(finding) || createKeys.has(getLocationKey(finding));
    return { ...result, findings: result.findings.filter(isConfirmed) };
  }

  /** Removes the findings that the context files and the builds resolve. A rule that reports only there stays skipped. */
  async #confirmInContext(
    result: ReviewResult,
    review: ManifestReview,
    { files, repository }: ManifestState,
  ): Promise<ReviewResult> {
    const { findings, skipped } = result;
    const isLeftToRepository = (skip: Skip): boolean =>
      this.#isMissingStateSkip(skip) || skip.cause === 'no-authorizer' || skip.cause === 'other-cluster';
    const needsContext =
      files.hasContextDifferences && !(repository && findings.length === 0 && skipped.every(isLeftToRepository));
    const isChangedByBuild = ({ namespace, object }: BuiltVersion): boolean =>
      namespace !== review.namespace || (findings.length > 0 && !jsonEqual(object.metadata, review.object.metadata));
    const builds = listBuilds(review);
    if (!needsContext && !builds.some(isChangedByBuild)) return result;

    const buildResults: ReviewResult[] = [];
    for (const build of builds)
      buildResults.push(await this.#simulateApply({ ...review, ...build }, files.contextState));
    const buildFindings = buildResults.flatMap((buildResult) => buildResult.findings);
    const buildSkips = buildResults.flatMap((buildResult) => buildResult.skipped);
    const buildKeys = new Set(buildFindings.map(getLocationKey));
    const isConfirmed = (finding: RuleFinding): boolean => buildKeys.has(getLocationKey(finding));
    const unresolvedRules = new Set([...buildFindings, ...buildSkips].map(({ rule }) => rule));
    const unconfirmedRules = new Set(findings.filter((finding) => !isConfirmed(finding)).map(({ rule }) => rule));
    return {
      ...result,
      findings: findings.filter(isConfirmed),
      skipped: [
        ...skipped.filter(({ rule, cause }) => cause === 'crash' || unresolvedRules.has(rule)),
        ...buildSkips.filter(({ rule }) => unconfirmedRules.has(rule)),
      ],
    };
  }

  /** Adds a warning for each reference that the repository does not satisfy. Its target may be created elsewhere. */
  async #resolveReferences(result: ReviewResult, review: ManifestReview, state: ClusterState): Promise<ReviewResult> {
    const missing = new Map<string, RuleFinding>();
    const unresolvedRules = new Set<string>();
    for (const { object, namespace = UNKNOWN_NAMESPACE_NAME } of listBuilds(review)) {
      const { findings, skipped } = await this.#statefulRules.admit(
        { ...review, operation: 'CREATE', object, oldObject: undefined, namespace },
        state,
      );
      for (const { rule } of skipped) unresolvedRules.add(rule);
      for (const finding of findings) {
        // Another finding may come from a file that the user did not name, or from the substitute namespace.
        if (finding.code === NOT_IN_REPOSITORY) missing.set(getLocationKey(finding), finding);
        else unresolvedRules.add(finding.rule);
      }
    }
    const skippedRules = new Set(result.skipped.filter(this.#isMissingStateSkip).map(({ rule }) => rule));
    const warnings = [...missing.values()]
      .filter(({ rule }) => skippedRules.has(rule))
      .map((finding) => toNonDenyingFinding(finding, REPOSITORY_NOTE));
    return {
      ...result,
      findings: [...result.findings, ...warnings],
      skipped: result.skipped.filter((skip) => !this.#isMissingStateSkip(skip) || unresolvedRules.has(skip.rule)),
    };
  }

  readonly #isMissingStateSkip = ({ rule, cause }: Skip): boolean =>
    (cause === 'no-state' || cause === 'no-namespace') && this.#statefulRules.ids.has(rule);
}
