import type { Budget } from './budget.ts';
import type { ClusterView, Resource, Unknown, User } from './cluster.ts';
import type { Finding, Severity } from './finding.ts';
import type { JsonObject } from './json.ts';
import type { Kind } from './kind.ts';
import type { Meta } from './object.ts';
import type { Path } from './path.ts';
import type { Schemas } from './schemas.ts';
import type { SourceFacts } from './source-facts.ts';
import type { Templating } from './templating.ts';

export type Operation = 'CREATE' | 'UPDATE' | 'DELETE';

/** The request data that is available to a rule or a subject. */
export interface Context {
  /** In an audit this is UPDATE, with `oldObject` the same as `object`. */
  readonly operation: Operation;
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  /** The definition of the object's kind. */
  readonly definition: Kind;
  /** Not validated. On DELETE, the object being deleted. */
  readonly object: JsonObject;
  /** Unvalidated. Only on UPDATE. */
  readonly oldObject: JsonObject | undefined;
  readonly meta: Meta;
  readonly oldMeta: Meta | undefined;
  /** '' for a cluster-scoped object. If a file names no namespace, reading this skips the rule. */
  readonly namespace: string;
  readonly user: User | undefined;
  /** False in a reply to a client that the server has not authenticated. See `disclosure.ts`. */
  readonly mayDiscloseNames: boolean;
  /** Whether the object is embedded in another, for delivery to another cluster. */
  readonly embedded: boolean;
  /** Whether the object is an item of a Policy's `policy-templates`, or a variant of one. */
  readonly isPolicyTemplate: boolean;
  /** Whether the object's `object-templates` were parsed from raw text, which the API server never validates. */
  readonly isRawVariant: boolean;
  /** Whether the object may omit fields, as under `musthave`. The engine drops findings about a missing field. */
  readonly partial: boolean;
  /** Only for a subject with `inSourceText`. */
  readonly sourceFacts: SourceFacts | undefined;
  readonly templating: Templating;
  readonly cluster: ClusterView;
  /** Shared by all rules of the review. Charge it before parsing, compiling, or looping over stored objects. */
  readonly budget: Budget;
  /** Only in `check` and `audit`. */
  readonly schemas: Schemas | undefined;
  /** Returns a note if `schemas` may not be those that the object will be validated against, otherwise undefined. */
  readonly describeSchemaUncertainty: (() => string | undefined) | undefined;
  /** Returns `subject` as located in the same object. The result is cached. */
  locate<T>(subject: Subject<T>): Located<T> | undefined;
  /** Returns the value of `subject` in `oldObject`. */
  previous<T>(subject: Subject<T>): T | undefined;
}

export interface Located<T> {
  readonly value: T;
  readonly at: Path;
  /** The schema violations of the value. Fields of the wrong type are removed from `value`. */
  readonly violations?: readonly Finding[];
  /** Returns a warning for each key that the schema does not define. `message` replaces the default message. */
  readonly getUnknownKeyWarnings?: (message?: string) => readonly Finding[];
  /** The reason that part of the value cannot be validated. Its rules run, and are also reported as skipped. */
  readonly skipped?: Unknown | undefined;
}

/**
 * The part of an object that rules validate. One subject can occur in several kinds, as a machine spec does in three.
 */
export interface Subject<T> {
  readonly name: string;
  readonly kinds: readonly Kind[];
  /** Also in every object that another rule covers, and in every embedded object. */
  readonly inEveryObject?: boolean;
  /** In the source text of a manifest of any kind. Its rules run only in `check`, and read `Context.sourceFacts`. */
  readonly inSourceText?: boolean;
  readonly reads?: readonly Resource[];
  /** Returns undefined if the object does not contain the subject; its rules then do not run. */
  readonly locate: (context: Context) => Located<T> | undefined;
}

/** Sets one leaf. Missing parents are created. */
export interface Edit {
  readonly at: Path;
  readonly value: unknown;
  /** Required if the edit overwrites a value that the user set. */
  readonly warning?: string;
}

/** A request and its cluster state. With no `oldObject` it is a CREATE, with no `object` a DELETE. */
export interface Scenario {
  readonly object?: JsonObject;
  readonly oldObject?: JsonObject;
  /** All objects in the cluster. */
  readonly state?: readonly JsonObject[];
  /** The result of every permission check. */
  readonly permitted?: boolean;
}

export interface Rule<T = unknown> {
  /** `pack/name`. Users put it in their config, so it never changes. */
  readonly id: string;
  /** One sentence that states the requirement. */
  readonly summary: string;
  /** The consequence of a violation. */
  readonly why?: string;
  readonly subject: Subject<T>;
  /** `warn` for a rule that never denies. Default `deny`. */
  readonly severity?: Severity;
  /** Default CREATE and UPDATE. */
  readonly operations?: readonly Operation[];
  readonly reads?: readonly Resource[];
  readonly asksPermission?: boolean;
  /** The subject's fields, as dotted paths, that every finding depends on in addition to its own field. */
  readonly dependsOn?: readonly string[];
  /**
   * Set to deny the platform's controllers too. Use it only for values that they generate, not for values that they
   * copy from a stored template.
   */
  readonly deniesControllers?: boolean;
  /** The pack of the platform that the rule applies to, if not its own. Disabling that pack also removes this rule. */
  readonly requiredPack?: string;
  /**
   * Set for a rule that reports a loss that may be intended. The annotation `fleetgate.dev/acknowledge` then turns its
   * denial into a warning.
   */
  readonly reportsLoss?: boolean;
  /**
   * Set for input that the API server prunes or rejects before admission. The rule runs on files and embedded objects.
   */
  readonly filesOnly?: boolean;
  /** Set for a condition that admission cannot observe. The rule runs only in an audit, and gets no webhook. */
  readonly auditOnly?: boolean;
  /** Set for a rule that reports the violations of the user's schemas, which override other rules' built-in schemas. */
  readonly appliesUserSchemas?: boolean;
  /** Set for the rule under whose id, mode and exemptions the engine reports an object that exceeds a limit. */
  readonly reportsLimits?: boolean;
  /** On CREATE, warn in the mutating phase, because another webhook overwrites the input before validation. */
  readonly warnsInMutatingPhase?: boolean;
  /** The rule reports or edits something in `failing`, and nothing in `passing`. */
  readonly examples?: { readonly failing: Scenario; readonly passing: Scenario };
  check?(value: T, at: Path, context: Context): readonly Finding[];
  /** Must be idempotent: it returns no edits for its own result. */
  mutate?(value: T, at: Path, context: Context): readonly Edit[];
}

export function defineSubject<T>(subject: Subject<T>): Subject<T> {
  return subject;
}

export function defineRule<T>(rule: Rule<T>): Rule<T> {
  return rule;
}

export function getRuleOperations(rule: Rule): readonly Operation[] {
  return rule.operations ?? ['CREATE', 'UPDATE'];
}
