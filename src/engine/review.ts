import { Unknown, type UnknownCause, type User } from '../core/cluster.ts';
import { getErrorMessage } from '../core/errors.ts';
import type { FieldPath } from '../core/field-set.ts';
import type { Finding, Severity } from '../core/finding.ts';
import type { JsonObject } from '../core/json.ts';
import type { Path } from '../core/path.ts';
import type { Operation, Rule } from '../core/rule.ts';
import type { Schemas } from '../core/schemas.ts';
import type { SourceFacts } from '../core/source-facts.ts';
import type { ReviewSource } from '../core/targets.ts';
import { escapeControlCharacters, truncateText } from '../core/text.ts';
import type { Templating } from '../core/templating.ts';
import type { UnknownFieldCause, UnknownFields } from '../core/unknown-fields.ts';
import type { Mode } from './enforcement.ts';
import type { Exemption } from './exemptions.ts';

/** A request to validate one object. */
export interface Review {
  /** For an `audit`, `oldObject` is the object itself, and ratcheting is off, so existing violations are errors. */
  readonly source: Exclude<ReviewSource, 'embedded'>;
  readonly operation: Operation;
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  /** '' for a cluster-scoped object; undefined when it is not known. */
  readonly namespace: string | undefined;
  /** On DELETE, the object being deleted. */
  readonly object: JsonObject;
  /** Only on UPDATE. */
  readonly oldObject?: JsonObject | undefined;
  readonly user?: User | undefined;
  /**
   * Whether the object is delivered to another cluster, where it may already exist. It is validated as a CREATE, with
   * no cluster state and no mutation. `oldObject` is used only for ratcheting.
   */
  readonly embedded?: boolean | undefined;
  /** Whether the object is merged into another, so that an omitted field is not a violation. */
  readonly partial?: boolean | undefined;
  /** These three are set by the engine for the objects inside another. See `Context`. */
  readonly templating?: Templating | undefined;
  readonly isPolicyTemplate?: boolean | undefined;
  readonly isRawVariant?: boolean | undefined;
  /** Set for a manifest. See `Engine.validateManifest`. */
  readonly unknownFields?: UnknownFields | undefined;
  /** If set, an object of any kind is validated. */
  readonly schemas?: Schemas | undefined;
  /** If set, the review is of the manifest's source text, and only the rules about that run. */
  readonly sourceFacts?: SourceFacts | undefined;
  readonly describeSchemaUncertainty?: (() => string | undefined) | undefined;
  /** Whether a finding may name objects that the request does not. Default: true, unless `source` is `admission`. */
  readonly mayDiscloseNames?: boolean | undefined;
  /** Set for a large request, whose size is then charged before the rules run, and whose CPU time is checked between them. */
  readonly isLarge?: boolean;
  /** The timeout for all live reads together. */
  readonly timeoutMs?: number;
}

/** A finding as it is reported, with an escaped message. An `audit` finding is only logged, counted and annotated. */
export interface RuleFinding extends Omit<Finding, 'severity'> {
  readonly rule: string;
  readonly severity: Severity | 'audit';
  /** Whether the finding would be a denial if the rule's mode were `deny`. The name is a key of the JSON output. */
  readonly wouldRefuse?: boolean | undefined;
}

/** A rule that produced no result, or an incomplete one. */
export interface Skip {
  readonly rule: string;
  readonly cause: UnknownCause | 'crash';
  readonly detail: string;
  /** The first embedded object on which it was skipped. Absent for the reviewed object itself. */
  readonly at?: Path | undefined;
  /** Whether the rule is in `audit` mode, in which case the user is not notified. */
  readonly audited?: boolean;
  readonly error?: unknown;
}

/** An exemption that applied to a write. */
export interface ExemptionUse {
  readonly exemption: Exemption;
  /** The index in the config's `exemptions`. */
  readonly index: number;
  /** The findings that would have denied the write without the exemption. */
  readonly suppressedDenials: RuleFinding[];
}

/** A field that was not validated because it is unknown, or depends on an unknown field. */
export interface UnvalidatedField {
  readonly path: FieldPath;
  readonly cause: UnknownFieldCause;
  /** Set only for text that contains objects and could not be parsed. */
  readonly text?: string;
}

export interface ReviewResult {
  readonly findings: readonly RuleFinding[];
  readonly skipped: readonly Skip[];
  readonly exempted?: readonly ExemptionUse[];
  /** Only for a file. */
  readonly unvalidated?: readonly UnvalidatedField[] | undefined;
}

/** The result of the mutating phase. Its findings are never denials. */
export interface Mutation extends ReviewResult {
  /** The reviewed object itself if nothing changed; otherwise a copy that shares the unchanged subtrees. */
  readonly object: JsonObject;
}

/** Returns `finding` attributed to the rule, with `severity`, and with `note` appended to its escaped message. */
export function toRuleFinding(
  { id }: Rule,
  severity: RuleFinding['severity'],
  finding: Finding,
  note = '',
): RuleFinding {
  const { reason, code, at, offset, value, dependsOn, location, message } = finding;
  return {
    rule: id,
    severity,
    reason,
    code,
    at,
    offset,
    value,
    dependsOn,
    ...(location && { location }),
    message: escapeControlCharacters(message) + note,
  };
}

/** Returns `finding` with a severity that does not deny in any mode, and with `note` appended to its message. */
export function toNonDenyingFinding(finding: RuleFinding, note = ''): RuleFinding {
  const severity = finding.severity === 'audit' ? 'audit' : 'warn';
  return { ...finding, severity, wouldRefuse: undefined, message: finding.message + note };
}

export function createSkip({ rule: { id }, mode }: { readonly rule: Rule; readonly mode: Mode }, error: unknown): Skip {
  const audited = mode === 'audit';
  const detail = escapeControlCharacters(truncateText(getErrorMessage(error), 400));
  if (error instanceof Unknown) return { rule: id, cause: error.cause, detail, audited };
  return { rule: id, cause: 'crash', detail: `the rule failed: ${detail}`, audited, error };
}
