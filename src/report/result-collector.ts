import type { RuleFinding, Skip, ReviewResult } from '../engine/review.ts';
import {
  formatScannedObjectName,
  type CheckedObject,
  type ScanError,
  type ScanFinding,
  type ScannedObject,
  type ScanResult,
  type UnvalidatedField,
} from './result.ts';
import type { Location } from '../core/location.ts';

/** The remediation to append to a skip's detail, for causes whose detail has none. */
const REMEDIATIONS: Partial<Record<Skip['cause'], string>> = {
  'no-namespace': '; give --namespace',
  'no-authorizer': '; try the object with kubectl apply --dry-run=server',
};

type ObjectResult<F> = Pick<ReviewResult, 'skipped'> & { readonly findings: readonly F[] };

export interface ResultCollectorOptions {
  /** List the findings of rules in audit mode, which are otherwise only counted. */
  readonly listAudited?: boolean;
}

/** Collects the result of each input into a ScanResult. */
export class ResultCollector {
  readonly #checked: CheckedObject[] = [];
  readonly #skippedRules = new Map<string, { rule: string; reason: string; count: number; unavoidable?: true }>();
  readonly #skippedInputs = new Map<string, { count: number; files: Set<string> }>();
  readonly #skippedFields = new Map<string, UnvalidatedField[]>();
  readonly #errors = new Map<string, ScanError>();
  #uncheckedCount = 0;
  #notCoveredCount = 0;
  #auditedCount = 0;
  readonly #options: ResultCollectorOptions;

  constructor(options: ResultCollectorOptions = {}) {
    this.#options = options;
  }

  /** Records `result`, which includes the findings and skips of mutation. Call it once per `object`. */
  add<F extends RuleFinding>(
    object: ScannedObject,
    result: ObjectResult<F>,
    locate?: (finding: F) => Location | undefined,
  ): void {
    const findings: ScanFinding[] = [];
    for (const finding of result.findings) {
      const { rule, severity, at, message, wouldRefuse } = finding;
      if (severity === 'audit') this.#auditedCount++;
      if (severity === 'audit' && !this.#options.listAudited) continue;
      findings.push({
        rule,
        severity,
        wouldRefuse,
        object,
        field: at.toString(),
        message,
        location: locate?.(finding),
      });
    }
    // A rule that both mutates and checks may be skipped twice.
    for (const skip of new Map(result.skipped.map((ruleSkip) => [ruleSkip.rule, ruleSkip])).values())
      this.#skipRule(skip, object);
    this.#checked.push({ object, findings, undecided: result.skipped.filter(isFailure) });
  }

  /** Records an `object` that no rule ran on, with the findings about its source text. */
  addUnchecked<F extends RuleFinding>(
    object: ScannedObject,
    result: ObjectResult<F>,
    locate: (finding: F) => Location | undefined,
  ): void {
    this.add(object, result, locate);
    this.#uncheckedCount++;
  }

  /** Records an unvalidated `field` of a checked object. `reason` states how to get it validated. */
  skipField(reason: string, field: UnvalidatedField): void {
    const group = this.#skippedFields.get(reason) ?? [];
    this.#skippedFields.set(reason, group);
    group.push(field);
  }

  countNotCovered(): void {
    this.#notCoveredCount++;
  }

  /** Records an input that is not an object. `reason` states how to get it validated. */
  skipInput(reason: string, file: string): void {
    const group = this.#skippedInputs.get(reason) ?? { count: 0, files: new Set<string>() };
    this.#skippedInputs.set(reason, { count: group.count + 1, files: group.files.add(file) });
  }

  /** Records an error. Errors with the same `message`, file and line are deduplicated. */
  addError(message: string, location?: Location): void {
    this.#errors.set(JSON.stringify([message, location?.file, location?.line]), { message, location });
  }

  getResult(): ScanResult {
    const findings = this.#checked.flatMap((checked) => checked.findings);
    const inputs = [...this.#skippedInputs].map(([reason, { count, files }]) => ({ reason, count, files: [...files] }));
    const partial = [...this.#skippedFields].map(([reason, fields]) => ({
      reason,
      count: countDistinctObjects(fields),
      files: [...new Set(fields.map(({ location }) => location.file))],
      fields,
    }));
    const countFindings = (expectedSeverity: string): number =>
      findings.filter(({ severity }) => severity === expectedSeverity).length;
    return {
      checked: this.#checked,
      findings,
      skipped: [...inputs, ...partial, ...this.#skippedRules.values()],
      errors: [...this.#errors.values()],
      counts: {
        checked: this.#checked.length - this.#uncheckedCount,
        partlyChecked: countDistinctObjects(partial.flatMap(({ fields }) => fields)),
        notCovered: this.#notCoveredCount,
        skipped: inputs.reduce((sum, { count }) => sum + count, 0),
        denied: countFindings('deny'),
        warnings: countFindings('warn'),
        audited: this.#auditedCount,
      },
    };
  }

  #skipRule(skip: Skip, object: ScannedObject): void {
    const { rule, cause, detail } = skip;
    // A crash's message may differ per object, so crashes are grouped by rule alone.
    const crashed = cause === 'crash';
    const key = crashed ? rule : `${rule} ${detail}`;
    const group = this.#skippedRules.get(key) ?? { rule, reason: detail + (REMEDIATIONS[cause] ?? ''), count: 0 };
    group.count++;
    if (cause === 'no-authorizer' || cause === 'other-cluster' || cause === 'schema') group.unavoidable = true;
    this.#skippedRules.set(key, group);

    if (group.count > 1 || !isFailure(skip)) return;
    const fileSuffix = object.file === undefined ? '' : ` in ${object.file}`;
    this.addError(crashed ? `${rule} on ${formatScannedObjectName(object)}${fileSuffix}: ${detail}` : detail);
  }
}

function countDistinctObjects(fields: readonly UnvalidatedField[]): number {
  return new Set(fields.map(({ object }) => object)).size;
}

function isFailure({ cause }: Skip): boolean {
  return cause === 'crash' || cause === 'unreadable';
}
