import { findKind, type Kind } from '../core/kind.ts';
import type { Pack } from '../core/pack.ts';
import type { Subject } from '../core/rule.ts';
import { KINDS } from '../kinds/index.ts';

/**
 * Returns the custom `packs` with one definition per kind. A kind in the catalog uses the catalog's definition; any
 * other kind gets every version that some rule declares.
 */
export function applyCatalogKinds(packs: readonly Pack[]): Pack[] {
  const declaredKinds = packs.flatMap(({ rules }) => rules.flatMap(({ subject }) => subject.kinds));
  const subjects = new Map<Subject<unknown>, Subject<unknown>>();
  const resolveSubject = (subject: Subject<unknown>): Subject<unknown> => {
    const kinds = subject.kinds.map((kind) => resolveKindDefinition(kind, declaredKinds));
    const resolved = subjects.get(subject) ?? { ...subject, kinds, locate: (context) => context.locate(subject) };
    subjects.set(subject, resolved);
    return resolved;
  };
  return packs.map((pack) => ({
    ...pack,
    rules: pack.rules.map((rule) => ({ ...rule, subject: resolveSubject(rule.subject) })),
  }));
}

function resolveKindDefinition(customKind: Kind, declaredKinds: readonly Kind[]): Kind {
  const { group, kind, plural, namespaced } = customKind;
  const known = findKind(KINDS, group, kind);
  if (known?.kind === kind) return known;
  // One member of a `*` kind, such as FederatedDeployment.
  if (known) return { ...known, kind, plural, namespaced, members: undefined };
  const sameKinds = declaredKinds.filter((candidate) => candidate.group === group && candidate.kind === kind);
  const first = sameKinds[0] ?? customKind;
  const [current] = first.versions;
  const others = new Set(sameKinds.flatMap(({ versions }) => versions).filter((version) => version !== current));
  return { ...first, plural, versions: [current, ...others] };
}
