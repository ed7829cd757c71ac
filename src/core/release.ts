// Findings that apply to only some releases of a product.
import { asWarning, type Finding } from './finding.ts';
import type { Context } from './rule.ts';

/** The releases in which an object fails. Each bound is MAJOR.MINOR; `since` is inclusive and `before` is exclusive. */
export type ReleaseRange = ({ readonly since: string } | { readonly before: string }) & {
  /** Whether an unknown target release counts as in the range. Default false. */
  readonly includesUnknown?: boolean;
};

export interface Product {
  readonly name: string;
  /** The oldest supported release, as MAJOR.MINOR. */
  readonly oldestRelease: string;
  /** The config key that sets the target release. */
  readonly configKey: string;
  /** Returns the installed version, or undefined if it is unknown. It must not skip the rule. */
  readonly detectVersion: (context: Context) => string | undefined;
}

function isOlderRelease(release: string, other: string): boolean {
  return release.localeCompare(other, 'en', { numeric: true }) < 0;
}

/** Returns, for example, "in ACM 2.15 and later" or "before ACM 5.1". */
export function formatReleaseRange({ name }: Product, range: ReleaseRange): string {
  return 'since' in range ? `in ${name} ${range.since} and later` : `before ${name} ${range.before}`;
}

/** The release that objects are validated for: the configured one, else the installed one, else unknown. */
export class TargetRelease {
  readonly #product: Product;
  readonly #configuredVersion: string | undefined;

  constructor(product: Product, configuredVersion: string | undefined) {
    this.#product = product;
    this.#configuredVersion = configuredVersion;
  }

  /** Returns whether the target release is older than `release`, or undefined if the target release is unknown. */
  isBefore(release: string, context: Context): boolean | undefined {
    const version = this.#configuredVersion ?? this.#product.detectVersion(context);
    const target = version?.match(/^\d+\.\d+/)?.[0];
    // A lower number is an unsupported release or a community build, which has its own numbering.
    if (target === undefined || isOlderRelease(target, this.#product.oldestRelease)) return undefined;
    return isOlderRelease(target, release);
  }

  /**
   * Adapts a finding that applies only to `range`, and names the range in its message. The finding keeps its severity
   * if the target release is in the range. It is a warning if the target release is unknown, or if an upgrade will
   * bring it into the range. It is dropped if the target release is past the range.
   */
  restrictFinding(finding: Finding, range: ReleaseRange, context: Context): Finding[] {
    const isBefore = this.isBefore('since' in range ? range.since : range.before, context);
    if ('before' in range && isBefore === false) return [];
    const hint = isBefore === undefined ? `; set ${this.#product.configKey}` : '';
    const message = `${finding.message} (fails ${formatReleaseRange(this.#product, range)}${hint})`;
    const isInRange = isBefore === undefined ? range.includesUnknown : isBefore === 'before' in range;
    return [isInRange ? { ...finding, message } : asWarning({ ...finding, message })];
  }
}
