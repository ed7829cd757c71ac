import type { Resource } from '../core/cluster.ts';
import { findKind, matchesKind, type Kind } from '../core/kind.ts';
import { listCoveredKinds, getRuleKinds, getRuleResources, type Pack } from '../core/pack.ts';
import type { Operation, Rule, Subject } from '../core/rule.ts';
import { shouldRunRule, type Phase, type ReviewSource } from '../core/targets.ts';
import { shouldApplyEdits, getRuleMode, type Enforcement, type Mode } from './enforcement.ts';
import { coversRule, type Exemption } from './exemptions.ts';

/** A rule with its configured mode and exemptions. */
export interface ActiveRule {
  readonly rule: Rule;
  /** The same as `rule.subject`. The loop over all rules reads it faster from here. */
  readonly subject: Subject<unknown>;
  readonly pack: Pack;
  readonly mode: Mode;
  readonly makesEdits: boolean;
  readonly exemptions: readonly Exemption[];
  readonly kinds: readonly Kind[];
  readonly reads: ReadonlySet<Resource>;
}

/** The rules for one kind. */
export class Coverage {
  /** The controller accounts of the kind's platform. No rule of any pack denies them. */
  readonly controllers: readonly string[];
  readonly #lists: Record<ReviewSource, Partial<Record<Operation, Record<Phase, ActiveRule[]>>>> = {
    admission: {},
    file: {},
    audit: {},
    embedded: {},
  };
  readonly kind: Kind;
  readonly #rules: readonly ActiveRule[];
  /** The rule under which the engine reports that an object is past a limit. */
  readonly limitsRule: ActiveRule | undefined;
  /** Whether only audit rules cover the kind, regardless of their modes. */
  readonly auditOnly: boolean;

  constructor(
    kind: Kind,
    rules: readonly ActiveRule[],
    limitsRule: ActiveRule | undefined,
    platform?: Pack,
    auditOnly = false,
  ) {
    this.kind = kind;
    this.#rules = rules;
    this.limitsRule = limitsRule;
    this.auditOnly = auditOnly;
    this.controllers = platform?.controllers ?? [];
  }

  getRules(source: ReviewSource, phase: Phase, operation: Operation): readonly ActiveRule[] {
    return (this.#lists[source][operation] ??= {
      mutate: this.#rules.filter(({ rule }) => shouldRunRule(rule, source, 'mutate', operation)),
      validate: this.#rules.filter(({ rule }) => shouldRunRule(rule, source, 'validate', operation)),
    })[phase];
  }
}

const ANY_KIND: Kind = { group: '', versions: [''], kind: '*', plural: '*' };

export class RuleIndex {
  /** For an embedded object of a kind that no rule names. */
  readonly otherKinds: Coverage;
  readonly #sourceTextRules: readonly ActiveRule[];
  /** The rules that may run on an embedded object of some kind. */
  readonly embeddedRules: readonly ActiveRule[];
  readonly #kinds: ReadonlyMap<string, readonly Kind[]>;
  readonly #coverage = new Map<Kind | undefined, Coverage>();

  constructor(packs: readonly Pack[], enforcement: Enforcement) {
    const allRules = packs.flatMap((pack) => pack.rules.map((rule) => createActiveRule(rule, pack, enforcement)));
    const enabledRules = allRules.filter(({ mode }) => mode !== 'off');
    const inEveryObject = enabledRules.filter(({ subject }) => subject.inEveryObject);
    this.embeddedRules = enabledRules.filter(({ rule }) => shouldRunRule(rule, 'embedded', 'validate', 'CREATE'));
    const limitsRule = allRules.find(({ rule }) => rule.reportsLimits);
    const kinds = listCoveredKinds(packs);
    for (const kind of kinds) {
      const coversKind = (activeRule: ActiveRule): boolean =>
        activeRule.kinds.some((ruleKind) => matchesKind(ruleKind, kind.group, kind.kind));
      const rules = [
        ...enabledRules.filter((activeRule) => !activeRule.subject.inEveryObject && coversKind(activeRule)),
        ...inEveryObject,
      ];
      const kindRules = allRules.filter(coversKind);
      const auditOnly = kindRules.every(({ rule }) => rule.auditOnly);
      const coveringPacks = kindRules.map(({ pack }) => pack);
      const platform = coveringPacks.find(({ platformAccounts }) => platformAccounts);
      this.#coverage.set(
        kind,
        new Coverage(
          kind,
          rules,
          // It has the stage and the controllers of the pack that covers the kind.
          limitsRule && createActiveRule(limitsRule.rule, platform ?? coveringPacks[0] ?? limitsRule.pack, enforcement),
          platform,
          auditOnly,
        ),
      );
    }
    this.#kinds = Map.groupBy(kinds, ({ group }) => group);
    this.otherKinds = new Coverage(ANY_KIND, inEveryObject, limitsRule);
    this.#sourceTextRules = enabledRules.filter(({ subject }) => subject.inSourceText);
  }

  /** Returns the rules for the source text of a manifest, which may be of any kind. */
  getSourceTextCoverage(group: string, kind: string): Coverage {
    const { listKeys = {} } = this.find(group, kind)?.kind ?? {};
    return new Coverage({ ...ANY_KIND, listKeys }, this.#sourceTextRules, this.otherKinds.limitsRule);
  }

  find(group: string, kind: string): Coverage | undefined {
    return this.#coverage.get(findKind(this.#kinds.get(group) ?? [], group, kind));
  }
}

function createActiveRule(rule: Rule, pack: Pack, enforcement: Enforcement): ActiveRule {
  return {
    rule,
    subject: rule.subject,
    pack,
    mode: getRuleMode(rule, pack, enforcement),
    makesEdits: shouldApplyEdits(rule, pack, enforcement),
    exemptions: (enforcement.exemptions ?? []).filter((exemption) => coversRule(exemption, rule.id)),
    kinds: getRuleKinds(pack, rule),
    reads: new Set(getRuleResources(rule)),
  };
}
