import type { Budget } from '../core/budget.ts';
import { Unknown, type User } from '../core/cluster.ts';
import { FindingLimiter, MAX_FINDINGS, selectMostSevere } from '../core/finding-limit.ts';
import { restingOn, createTooManyViolationsFinding, type Finding } from '../core/finding.ts';
import type { JsonObject } from '../core/json.ts';
import type { Kind } from '../core/kind.ts';
import { metaOf, type Meta } from '../core/object.ts';
import type { Path } from '../core/path.ts';
import type { Context, Located, Operation, Rule, Subject } from '../core/rule.ts';
import type { Schemas } from '../core/schemas.ts';
import { OutermostTemplating, type Templating } from '../core/templating.ts';
import { FieldSet } from '../core/field-set.ts';
import type { ReviewClusterView } from './cluster-view.ts';
import { mayBeCausedByOmission } from './partial.ts';
import type { QuerySet } from './query-set.ts';
import type { Review } from './review.ts';

const NO_NAMESPACE = new Unknown('no-namespace', 'the object names no namespace');
const NONE: readonly never[] = [];

/** The context of one reviewed object. Each subject is located at most once. */
export class ReviewContext implements Context {
  readonly operation: Operation;
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly object: JsonObject;
  readonly oldObject: JsonObject | undefined;
  readonly user: User | undefined;
  readonly embedded: boolean;
  readonly #located = new Map<Subject<unknown>, Located<unknown> | null>();
  #queriesBySubject: Map<Subject<unknown>, QuerySet> | undefined;
  /** The subjects whose `locate` exceeded the budget. */
  #incompleteSubjects: Set<Subject<unknown>> | undefined;
  readonly #limiter: FindingLimiter;
  /** The last subject's path, and the same bound to `#limiter`. Rules about one subject run consecutively. */
  #lastPath: { readonly unbound: Path; readonly bound: Path } | undefined;
  #meta: Meta | undefined;
  #schemas: Schemas | undefined;
  #templating: Templating | undefined;
  #storedContext: ReviewContext | undefined;
  #mistypedFields: FieldSet | undefined;
  readonly #review: Review;
  readonly definition: Kind;
  readonly cluster: ReviewClusterView;
  readonly budget: Budget;

  constructor(review: Review, definition: Kind, cluster: ReviewClusterView, budget: Budget) {
    this.budget = budget;
    this.#limiter = new FindingLimiter(budget);
    this.#review = review;
    this.definition = definition;
    this.cluster = cluster;
    this.operation = review.operation;
    this.group = review.group;
    this.version = review.version;
    this.kind = review.kind;
    this.object = review.object;
    this.oldObject = review.oldObject;
    this.user = review.user;
    this.embedded = review.embedded ?? false;
  }

  get meta(): Meta {
    return (this.#meta ??= metaOf(this.object));
  }

  get oldMeta(): Meta | undefined {
    return this.storedContext?.meta;
  }

  get mayDiscloseNames(): boolean {
    return this.#review.mayDiscloseNames ?? this.#review.source !== 'admission';
  }

  get sourceFacts(): Context['sourceFacts'] {
    return this.#review.sourceFacts;
  }

  get partial(): boolean {
    return this.#review.partial === true;
  }

  get isPolicyTemplate(): boolean {
    return this.#review.isPolicyTemplate === true;
  }

  get isRawVariant(): boolean {
    return this.#review.isRawVariant === true;
  }

  get describeSchemaUncertainty(): Context['describeSchemaUncertainty'] {
    return this.#review.describeSchemaUncertainty;
  }

  get templating(): Templating {
    return (this.#templating ??=
      this.#review.templating ??
      new OutermostTemplating(this.object, this.budget, this.#review.unknownFields?.syntax.tokens));
  }

  get schemas(): Schemas | undefined {
    return (this.#schemas ??= this.#review.schemas?.withBudget(this.budget));
  }

  get namespace(): string {
    if (this.#review.namespace === undefined) throw NO_NAMESPACE;
    return this.#review.namespace;
  }

  /** The context of `oldObject`, as an update that changes nothing. A rule about changes reports no findings for it. */
  get storedContext(): ReviewContext | undefined {
    const { oldObject } = this;
    if (oldObject === undefined) return undefined;
    if (oldObject === this.object) return this;
    return (this.#storedContext ??= new ReviewContext(
      { ...this.#review, object: oldObject, sourceFacts: this.sourceFacts?.old },
      this.definition,
      this.cluster,
      this.budget,
    ));
  }

  locate<T>(subject: Subject<T>): Located<T> | undefined {
    let located = this.#located.get(subject);
    if (located === undefined) this.#located.set(subject, (located = this.#locateUncached(subject) ?? null));
    else {
      const queries = this.#queriesBySubject?.get(subject);
      if (queries) this.cluster.addSubjectQueries(queries);
      if (this.#incompleteSubjects?.has(subject)) this.budget.markExceeded();
    }
    return (located ?? undefined) as Located<T> | undefined;
  }

  previous<T>(subject: Subject<T>): T | undefined {
    return this.storedContext?.locate(subject)?.value;
  }

  /** Returns the findings of `rule`, except those caused only by a mistyped or omitted field. */
  check(rule: Rule, { value, at }: Located<unknown>): readonly Finding[] {
    if (this.#lastPath?.unbound !== at) this.#lastPath = { unbound: at, bound: at.withLimiter(this.#limiter) };
    this.#limiter.reset();
    const findings = rule.check?.(value, this.#lastPath.bound, this) ?? NONE;
    if (findings.length > MAX_FINDINGS || this.#limiter.isExceeded) return this.#summarizeFindings(findings, rule, at);
    return findings.length === 0 ? findings : this.#filterFindings(findings, rule, at);
  }

  /** Returns one finding that summarizes `findings`. It is a denial only if one of them is. */
  #summarizeFindings(findings: readonly Finding[], rule: Rule, at: Path): Finding[] {
    const [example] = this.#filterFindings(selectMostSevere(findings, MAX_FINDINGS), rule, at);
    // In an embedded object, the example may yet be dropped because its value is a template.
    if (example?.severity !== 'deny' || this.embedded) this.budget.markExceeded();
    if (!example) return [];
    const { severity, dependsOn, message } = example;
    return [
      {
        ...createTooManyViolationsFinding(example.at, MAX_FINDINGS, `one of them is: ${message}`),
        severity,
        dependsOn,
      },
    ];
  }

  #filterFindings(findings: readonly Finding[], rule: Rule, at: Path): readonly Finding[] {
    const { schemas } = this;
    if (schemas && !rule.appliesUserSchemas)
      findings = findings.filter((finding) => !schemas.overridesFinding(finding, this.object));
    const fields = rule.dependsOn?.map((field) => at.child(...field.split('.')));
    if (fields) findings = findings.map((finding) => restingOn(finding, ...fields));
    if (this.#mistypedFields) findings = findings.filter((finding) => !this.#isCausedByTypeError(finding));
    return this.#review.partial ? findings.filter((finding) => !mayBeCausedByOmission(finding, this.object)) : findings;
  }

  #locateUncached(subject: Subject<unknown>): Located<unknown> | undefined {
    const { cluster } = this;
    const previousQueries = cluster.unconfirmedQueries;
    cluster.unconfirmedQueries = undefined;
    const { exceededCount } = this.budget;
    try {
      const located = subject.locate(this);
      for (const { reason, at } of located?.violations ?? NONE) {
        if (reason === 'FieldValueTypeInvalid' && at.segments.length > 0)
          (this.#mistypedFields ??= new FieldSet()).add(at.segments);
      }
      if (this.budget.exceededCount > exceededCount) (this.#incompleteSubjects ??= new Set()).add(subject);
      return located;
    } finally {
      const queries = cluster.unconfirmedQueries as QuerySet | undefined;
      cluster.unconfirmedQueries = previousQueries;
      if (queries) {
        (this.#queriesBySubject ??= new Map()).set(subject, queries);
        cluster.addSubjectQueries(queries);
      }
    }
  }

  /** A value of the wrong type is hidden from rules, which must not then report it as missing. */
  #isCausedByTypeError({ reason, at }: Finding): boolean {
    return reason !== 'FieldValueTypeInvalid' && this.#mistypedFields?.covers(at.segments) === true;
  }
}
