import type { Budget } from '../../core/budget.ts';
import type { Requirements } from '../requirements.ts';
import type { DesiredObject } from './model.ts';
import { coversLabels, coversNamespaces, coversPattern, isLiteralName, mayContainNamespace } from './scope.ts';

/** The part of a `DesiredObject` that an index does not contain. */
export interface MissingPart {
  /** A pattern of the object's `namespaces.include`. */
  readonly namespace: string;
  /** False if the index may contain it after all, or if there may be no such object. */
  readonly isCertain: boolean;
}

/** The cost of one part, and of the deletion that is made of it. */
const PART_STEPS = 40;
const PART_BYTES = 400;

interface ObjectsWithKey {
  readonly byNamespace: Map<string, DesiredObject[]>;
  readonly withSelector: DesiredObject[];
}

/** A union of desired objects, for set difference in time that is linear in the number of named objects. */
export class ObjectIndex {
  readonly #byKey = new Map<string, ObjectsWithKey>();
  /** The kinds of the objects whose names are not known. '' stands for every kind. */
  readonly #unnamedKinds = new Set<string>();
  readonly #valueCounts = new Map<Requirements, number>();
  readonly #budget: Budget;

  constructor(objects: readonly DesiredObject[], budget: Budget) {
    this.#budget = budget;
    for (const object of objects) {
      const { byNamespace, withSelector } = this.#byKey.getOrInsertComputed(object.key, () => ({
        byNamespace: new Map<string, DesiredObject[]>(),
        withSelector: [],
      }));
      const { include } = object.namespaces;
      const [namespace = ''] = include;
      if (include.length > 1 || !isLiteralName(namespace)) withSelector.push(object);
      else byNamespace.getOrInsertComputed(namespace, () => []).push(object);
      if (!hasLiteralIdentity(object)) this.#unnamedKinds.add(object.kind);
    }
  }

  /** Returns `object` minus the index. Once the budget is exceeded, one uncertain part stands for the rest. */
  findMissingParts(object: DesiredObject): MissingPart[] {
    const parts: MissingPart[] = [];
    for (const namespace of object.namespaces.include) {
      const presence = this.#findPresence(object, namespace);
      if (presence === 'present') continue;
      if (presence === 'over-budget' || !this.#budget.tryCharge(PART_STEPS, PART_BYTES))
        return [...parts, { namespace, isCertain: false }];
      parts.push({ namespace, isCertain: presence === 'missing' });
    }
    return parts;
  }

  #findPresence(object: DesiredObject, namespace: string): 'present' | 'missing' | 'unknown' | 'over-budget' {
    const { namespaces, key, kind, condition } = object;
    if (!this.#budget.tryCharge(10 + 5 * namespaces.exclude.length)) return 'over-budget';
    if (namespaces.exclude.some((excluded) => coversPattern(excluded, namespace))) return 'present';
    let mayRemain = this.#unnamedKinds.has('') || this.#unnamedKinds.has(kind);
    for (const candidate of this.#listCandidates(key, namespace)) {
      if (!this.#budget.tryCharge(this.#estimateSteps(candidate, object))) return 'over-budget';
      if (coversObject(candidate, object, namespace)) return 'present';
      mayRemain ||= mayContainNamespace(candidate.namespaces, namespace) || namespace === '';
    }
    const isLiteral = hasLiteralIdentity(object) && condition === undefined && isLiteralName(namespace);
    return isLiteral && !mayRemain && !namespaces.mayBeIgnored && namespaces.labels.length === 0
      ? 'missing'
      : 'unknown';
  }

  #estimateSteps(outer: DesiredObject, inner: DesiredObject): number {
    const countValues = (requirements: Requirements | undefined): number =>
      requirements?.length
        ? this.#valueCounts.getOrInsertComputed(requirements, () =>
            requirements.reduce((count, { values }) => count + 1 + values.length, 0),
          )
        : 0;
    const countTerms = ({ namespaces, labels }: DesiredObject): number =>
      1 + namespaces.exclude.length + countValues(namespaces.labels) + countValues(labels);
    return (
      10 * (outer.namespaces.include.length + countTerms(outer) * countTerms(inner)) +
      (outer.condition?.length ?? 0) / 200
    );
  }

  /** An object with no namespace is cluster-scoped or is never applied, so any namespace denotes the same object. */
  *#listCandidates(key: string, namespace: string): Generator<DesiredObject> {
    const objects = this.#byKey.get(key);
    if (!objects) return;
    for (const list of namespace === '' ? objects.byNamespace.values() : [objects.byNamespace.get(namespace) ?? []])
      yield* list;
    yield* objects.withSelector;
  }
}

function hasLiteralIdentity({ key, name }: DesiredObject): boolean {
  return name !== '' && !key.includes('{{');
}

function coversObject(outer: DesiredObject, inner: DesiredObject, namespace: string): boolean {
  return (
    (outer.condition === undefined || outer.condition === inner.condition) &&
    coversLabels(outer.labels ?? [], inner.labels ?? []) &&
    (namespace === '' || coversNamespaces(outer.namespaces, inner.namespaces, namespace))
  );
}
