import { distance } from 'fastest-levenshtein';
import { invalid, required, unsupported, warning, type Finding } from '../core/finding.ts';
import { isObject, stringAt, type JsonObject } from '../core/json.ts';
import { getApiVersion, findKind, matchesKind, type Kind } from '../core/kind.ts';
import { getGroupVersionKind } from '../core/object.ts';
import { Path } from '../core/path.ts';
import { quote } from '../core/text.ts';
import { KINDS } from '../kinds/index.ts';

/** The intended type of an object, and the findings about its `apiVersion` and `kind`. */
export interface RecognizedType {
  readonly covered: Kind;
  /** The correctly spelled kind, or '' if it cannot be determined. */
  readonly kind: string;
  readonly findings: readonly Finding[];
  /** Whether a schema describes the kind although no rule covers it. */
  readonly isOnlyDescribed?: boolean;
}

const VERSION_PATTERN = /^v(\d+)(?:(alpha|beta)(\d+))?$/;
/** The maximum edit distance between a typo and the correct name. */
const MAX_TYPO_DISTANCE = 2;
/** The groups whose kinds are all in the catalog. In any other group, an unknown kind may be valid. */
const KNOWN_GROUPS = new Set(KINDS.filter((kind) => 'schema' in kind || kind.references).map(({ group }) => group));

/** Distinguishes covered kinds, including misspelled ones, from other projects' kinds of the same name. */
export class KindRecognizer {
  readonly #cache = new Map<string, RecognizedType | undefined>();
  readonly #covered: readonly Kind[];
  /** The kinds whose groups and versions are all in the catalog, so that any other group or version is an error. */
  readonly #catalogKinds: readonly Kind[];

  constructor(covered: readonly Kind[]) {
    this.#covered = covered;
    this.#catalogKinds = KINDS.filter(({ group, kind }) => KNOWN_GROUPS.has(group) && findKind(covered, group, kind));
  }

  /** Returns the covered kinds named `kind` in any group, except those whose name other projects also use. */
  findByName(kind: string): Kind[] {
    return this.#covered.filter(
      (coveredKind) => !coveredKind.hasAmbiguousName && matchesKind(coveredKind, coveredKind.group, kind),
    );
  }

  /** A fast prefilter: returns false only if `text` contains no covered object. */
  mayContainCoveredKind(text: string): boolean {
    return this.#covered.some(
      ({ group, kind, hasAmbiguousName }) =>
        (!hasAmbiguousName && text.includes(kind.replace('*', ''))) || (group !== '' && text.includes(group)),
    );
  }

  recognize(object: JsonObject): RecognizedType | undefined {
    const [apiVersion, kind] = [stringAt(object, 'apiVersion'), stringAt(object, 'kind')];
    if (apiVersion === '' || kind === '') return this.#recognizeUntyped(object);
    const key = `${apiVersion} ${kind}`;
    if (!this.#cache.has(key)) this.#cache.set(key, this.#matchType(apiVersion, kind));
    return this.#cache.get(key);
  }

  #matchType(apiVersion: string, rawKind: string): RecognizedType | undefined {
    const { group } = getGroupVersionKind({ apiVersion });
    // An existing kind is not a typo of a covered one, although FederatedTypeConfig has the prefix of every federated
    // kind.
    if (findKind(KINDS, group, rawKind) && !findKind(this.#covered, group, rawKind)) return undefined;
    const covered =
      findKind(this.#covered, group, rawKind) ??
      this.#covered.find(
        (coveredKind) => coveredKind.group === group.toLowerCase() && correctKindSpelling(coveredKind, rawKind, 0),
      ) ??
      this.#findClosestKind(apiVersion.normalize('NFKC').trim(), rawKind.normalize('NFKC').trim());
    if (!covered) return undefined;
    const kind = correctKindSpelling(covered, rawKind, 0) ?? covered.kind;
    const findings = [
      this.#validateApiVersion(covered, apiVersion, kind),
      kind === rawKind ? undefined : unsupported(Path.of('kind'), rawKind, [], `write ${quote(kind)}`),
    ];
    return { covered, kind, findings: findings.filter((finding) => finding !== undefined) };
  }

  /**
   * Returns the closest catalog kind: a misspelled `kind` in the correct group, or the correct kind in a group that no
   * other project owns.
   */
  #findClosestKind(apiVersion: string, kind: string): Kind | undefined {
    const [group = ''] = apiVersion.toLowerCase().split('/');
    if (group.length > 253 || kind.length > 63) return undefined;
    const isUnownedGroup = /^[a-z\d]*$/.test(group);
    const isSimilarGroup = (catalogGroup: string): boolean =>
      distance(catalogGroup, group) <= MAX_TYPO_DISTANCE + 1 || getGroupDomain(catalogGroup) === getGroupDomain(group);
    return this.#catalogKinds
      .filter((catalogKind) =>
        correctKindSpelling(catalogKind, kind, catalogKind.group === group ? MAX_TYPO_DISTANCE : 0),
      )
      .filter((catalogKind) => (isUnownedGroup && !catalogKind.hasAmbiguousName) || isSimilarGroup(catalogKind.group))
      .sort((a, b) => (isUnownedGroup ? 0 : distance(a.group, group) - distance(b.group, group)))[0];
  }

  #validateApiVersion(covered: Kind, apiVersion: string, kind: string): Finding | undefined {
    const current = getApiVersion(covered);
    if (apiVersion === current) return undefined;
    const at = Path.of('apiVersion');
    const { group, version } = getGroupVersionKind({ apiVersion });
    if (group === covered.group && VERSION_PATTERN.test(version)) {
      if (getVersionRank(version) < getVersionRank(covered.versions[0])) {
        return warning(at, `${quote(apiVersion)} is an older version of ${kind}; the current one is ${quote(current)}`);
      }
      if (
        covered.versions.includes(version) ||
        !this.#catalogKinds.some((catalogKind) => matchesKind(catalogKind, group, kind))
      )
        return undefined;
    }
    return invalid(at, apiVersion, `no cluster serves ${kind} there; use ${quote(current)}`);
  }

  /** Recognizes an object whose `apiVersion` or `kind` key is missing or has the wrong case. */
  #recognizeUntyped(object: JsonObject): RecognizedType | undefined {
    if (!isObject(object.metadata) && !isObject(object.spec)) return undefined;
    const findActualKey = (key: string): string =>
      Object.keys(object).find((objectKey) => objectKey.toLowerCase() === key.toLowerCase()) ?? key;
    const [apiVersion, kind] = [stringAt(object, findActualKey('apiVersion')), stringAt(object, findActualKey('kind'))];
    const covered =
      kind === ''
        ? this.#catalogKinds.find(({ group }) => group === getGroupVersionKind({ apiVersion }).group)
        : this.#matchType(apiVersion, kind)?.covered;
    if (!covered) return undefined;
    const remediations = { apiVersion: `set apiVersion to ${quote(getApiVersion(covered))}`, kind: 'set kind' };
    const findings = (['apiVersion', 'kind'] as const)
      .filter((key) => stringAt(object, key) === '')
      .map((key) =>
        required(Path.of(findActualKey(key)), findActualKey(key) === key ? remediations[key] : `spell this key ${key}`),
      );
    return { covered, kind: kind && (correctKindSpelling(covered, kind, 0) ?? covered.kind), findings };
  }
}

/** Returns the correct spelling of `rawKind` if it matches the kind case-insensitively within `maxDistance` edits. */
function correctKindSpelling({ kind }: Kind, rawKind: string, maxDistance: number): string | undefined {
  const lower = rawKind.toLowerCase();
  if (!kind.endsWith('*')) return distance(kind.toLowerCase(), lower) <= maxDistance ? kind : undefined;
  const prefix = kind.slice(0, -1);
  if (!lower.startsWith(prefix.toLowerCase())) return undefined;
  return prefix + rawKind.charAt(prefix.length).toUpperCase() + rawKind.slice(prefix.length + 1);
}

/** Returns the parent domain of `group`: `openshift.io` for `machine.openshift.io`. */
function getGroupDomain(group: string): string {
  return group.slice(group.indexOf('.') + 1);
}

/** Returns a sort key for `version`: v1alpha1 < v1beta1 < v1beta2 < v1 < v2alpha1. */
function getVersionRank(version: string): number {
  const [, major, stage, minor = 0] = VERSION_PATTERN.exec(version) ?? [];
  return Number(major) * 1e4 + (stage === 'alpha' ? 0 : stage === 'beta' ? 1e3 : 2e3) + Number(minor);
}
