import type { Location } from '../core/location.ts';
import type { Severity } from '../core/finding.ts';
import type { Skip } from '../engine/review.ts';

export interface ScannedObject {
  readonly apiVersion: string;
  readonly kind: string;
  /** '' when it has none. */
  readonly namespace: string;
  readonly name: string;
  /** Set for an object in a cluster. */
  readonly uid?: string;
  /** Set for an object in a file. */
  readonly file?: string;
}

export interface ScanFinding {
  readonly rule: string;
  /** `audit` occurs only with the option `listAudited`. */
  readonly severity: Severity | 'audit';
  /** Whether the finding would be a denial in `deny` mode. */
  readonly wouldRefuse?: boolean;
  readonly object: ScannedObject;
  readonly field: string;
  readonly message: string;
  readonly location?: Location;
}

/** A field whose value cannot be determined from the file. */
export interface UnvalidatedField {
  readonly object: ScannedObject;
  readonly field: string;
  readonly location: Location;
}

/** Rules that did not run, or inputs or fields that were not validated, grouped by reason. */
export interface Skipped {
  /** Absent when inputs or fields were skipped. */
  readonly rule?: string;
  /** The cause, and how to get them validated. */
  readonly reason: string;
  /** The number of objects or inputs. */
  readonly count: number;
  readonly files?: readonly string[];
  readonly fields?: readonly UnvalidatedField[];
  /** True if no flag or rendering would make this rule run. Such a skip never fails a run. */
  readonly unavoidable?: boolean;
}

/** An input that could not be read or validated. Any such error sets the exit status to 2. */
export interface ScanError {
  readonly message: string;
  readonly location?: Location;
}

/** An object that rules ran on, or an object of an uncovered kind with a violation in its source text. */
export interface CheckedObject {
  readonly object: ScannedObject;
  readonly findings: readonly ScanFinding[];
  /** The rules that crashed on the object, or could not read a required resource. */
  readonly undecided: readonly Pick<Skip, 'rule' | 'detail'>[];
}

/**
 * The result of `check` or `audit`, and the input of every output format. Its strings may contain control characters.
 */
export interface ScanResult {
  readonly checked: readonly CheckedObject[];
  /** The findings of all checked objects, in order. */
  readonly findings: readonly ScanFinding[];
  readonly skipped: readonly Skipped[];
  readonly errors: readonly ScanError[];
  readonly counts: {
    readonly checked: number;
    /** The checked objects with fields that were not validated. */
    readonly partlyChecked: number;
    /** Objects of kinds that no rule covers. */
    readonly notCovered: number;
    /** Inputs that are not objects: templates and patches. */
    readonly skipped: number;
    readonly denied: number;
    readonly warnings: number;
    /** Findings of rules in `audit` mode, which never fail a run. */
    readonly audited: number;
  };
}

/** Returns a name such as `MachineSet openshift-machine-api/workers`. */
export function formatScannedObjectName({ kind, namespace, name }: ScannedObject): string {
  return `${kind} ${namespace === '' ? '' : `${namespace}/`}${name}`.trim();
}
