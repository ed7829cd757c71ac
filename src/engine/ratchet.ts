// Ratcheting: only the violations that an update introduces can deny it.
import { parseDuration } from '../core/duration.ts';
import { getFindingKey } from '../core/finding-key.ts';
import { isKeyFinding, TOO_MANY_VIOLATIONS, type Finding } from '../core/finding.ts';
import { jsonEqual, stringAt, valueAt, type JsonObject, type Segment } from '../core/json.ts';
import type { Kind } from '../core/kind.ts';
import { parseQuantity } from '../core/quantity.ts';

/** One rule's findings in one version of an object. */
export interface ValidatedObject {
  readonly object: JsonObject;
  readonly findings: readonly Finding[];
}

/** Longer text is hashed, so that it is read once regardless of the number of violations under it. */
const MAX_UNHASHED_LENGTH = 64;
const MINUTE_MS = 60_000;

/**
 * Returns the findings of `newVersion` that `oldVersion` also has. Each old finding matches at most one new finding.
 */
export function findStoredViolations(
  newVersion: ValidatedObject,
  oldVersion: ValidatedObject,
  kind: Kind,
): Set<Finding> {
  const stored = new Set<Finding>();
  if (oldVersion.findings.length === 0) return stored;
  const [oldRoot, newRoot] = [new PathNode(oldVersion.object, kind), new PathNode(newVersion.object, kind)];
  const oldFindingsByKey = Map.groupBy(oldVersion.findings, (finding) => oldRoot.getViolationKey(finding));

  for (const [key, findings] of Map.groupBy(newVersion.findings, (finding) => newRoot.getViolationKey(finding))) {
    const oldMatches = oldFindingsByKey.get(key) ?? [];
    // Among equal violations, those at an unchanged path are matched first.
    const oldPaths = new Set(findings.length > oldMatches.length ? oldMatches.map(({ at }) => at.toString()) : []);
    const hasMoved = ({ at }: Finding): boolean => oldPaths.size > 0 && !oldPaths.has(at.toString());
    const orderedFindings = [...findings.filter((finding) => !hasMoved(finding)), ...findings.filter(hasMoved)];
    for (const finding of orderedFindings.slice(0, oldMatches.length)) {
      if (finding.code !== TOO_MANY_VIOLATIONS || hasSameBody(newVersion.object, oldVersion.object))
        stored.add(finding);
    }
  }
  return stored;
}

/** Compares all but metadata and status. If validation stopped at a limit, only an unchanged object is ratcheted. */
function hasSameBody(first: JsonObject, second: JsonObject): boolean {
  return jsonEqual({ ...first, metadata: null, status: null }, { ...second, metadata: null, status: null });
}

/**
 * A node in an object's tree. A list item is identified by its keys instead of its index, so that reordering a list
 * does not cause a new violation.
 */
class PathNode {
  #children: Map<Segment, PathNode> | undefined;
  #valueKey: unknown;
  readonly #value: unknown;
  readonly #kind: Kind;
  readonly #name: string;
  readonly #field: string;

  /** @param field The key of `value` in its parent. */
  constructor(value: unknown, kind: Kind, name = '', field = '') {
    this.#value = value;
    this.#kind = kind;
    this.#name = name;
    this.#field = field;
  }

  /** Returns a key that is equal for two findings exactly when they are the same violation. It excludes the message. */
  getViolationKey(finding: Finding): string {
    const { severity, at, value } = finding;
    const node = at.segments.reduce<PathNode>((parent, segment) => parent.#getChild(segment), this);
    // The key includes the field's value, since a finding may omit or redact it.
    const fieldValueKey = isKeyFinding(finding) ? null : (node.#valueKey ??= normalizeValue(node.#value, hashLongText));
    const valueKeys = [value].flat().map((item) => normalizeValue(item, sampleLongText));
    return getFindingKey(finding, ['reason', 'code'], severity, node.#name, fieldValueKey, valueKeys);
  }

  #getChild(segment: Segment): PathNode {
    let child = this.#children?.get(segment);
    if (!child) {
      const value = valueAt(this.#value, segment);
      const step = typeof segment === 'number' ? [hashLongText(this.#getItemIdentity(value))] : hashLongText(segment);
      child = new PathNode(value, this.#kind, this.#name + JSON.stringify(step), String(segment));
      (this.#children ??= new Map()).set(segment, child);
    }
    return child;
  }

  #getItemIdentity(item: unknown): string {
    const keyPath = stringAt(this.#kind.listKeys, this.#field);
    const itemName = stringAt(item, ...keyPath.split('.')) || stringAt(item, 'name') || stringAt(item, 'key');
    return (
      itemName ||
      `${stringAt(item, 'kind')}/${stringAt(item, 'metadata', 'namespace')}/${stringAt(item, 'metadata', 'name')}`
    );
  }
}

/** Normalizes `value` so that `60s` equals `1m` and `1Gi` equals `1024Mi`. An object or list is reduced to its type. */
function normalizeValue(value: unknown, shortenText: (text: string) => string): unknown {
  if (typeof value === 'object' && value !== null) return Array.isArray(value) ? [] : {};
  if (typeof value !== 'string') return value;
  if (value.length > MAX_UNHASHED_LENGTH) return shortenText(value);
  const duration = parseDuration(value);
  // `500m` reads as a duration and as a quantity. Durations are scaled so that both readings give the same number.
  const amount = duration === undefined ? parseQuantity(value) : duration / MINUTE_MS / 1000;
  // Rounded, since 1.1 * 60 is not exactly 66 in floating point.
  return amount === undefined ? value : Number(amount.toPrecision(15));
}

function hashLongText(text: string): string {
  // Loaded here, since few runs need it.
  const { createHash } = process.getBuiltinModule('node:crypto');
  return text.length > MAX_UNHASHED_LENGTH ? createHash('sha256').update(text).digest('base64') : text;
}

/**
 * Returns the prefix, length and suffix of `text`. Thousands of findings may share one value, so hashing it for each
 * would be too slow.
 */
function sampleLongText(text: string): string {
  return `${text.slice(0, 4 * MAX_UNHASHED_LENGTH)} ${text.length} ${text.slice(-MAX_UNHASHED_LENGTH)}`;
}
