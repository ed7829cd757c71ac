// Determines which text each controller parses as a template, and in which order.
import type { Budget } from '../../../core/budget.ts';
import { asWarning, type Finding } from '../../../core/finding.ts';
import { getListAt, stringAt, valueAt, type JsonObject } from '../../../core/json.ts';
import { isOfKind } from '../../../core/kind.ts';
import { Path } from '../../../core/path.ts';
import { defineSubject } from '../../../core/rule.ts';
import { mayDefineSecret } from '../../../core/secrets.ts';
import type { Templating } from '../../../core/templating.ts';
import { UnknownTokens } from '../../../core/unknown-tokens.ts';
import { isPropagatedCopy } from '../../../kinds/policy-copies.ts';
import { HUB_DELIMITERS, RAW, areTemplatesDisabled } from '../../../kinds/policy-template-values.ts';
import { CONFIGURATION_POLICY, OPERATOR_POLICY, POLICY } from '../../../kinds/policy.ts';
import { expandTemplateVariants } from '../../../lang/go-template/variants.ts';
import { collectTemplateCalls, type TemplateCall } from './calls.ts';
import { parseStage, type RenderStage } from './parse.ts';
import { collectTemplateScalars, YamlText, type TemplateScalar, type ScalarLocation } from './yaml-text.ts';

export interface LocatedCall extends TemplateCall {
  readonly stage: RenderStage;
  /** The arguments that an earlier rendering stage prints, in whole or in part. */
  readonly unknownArguments: TemplateCall['args'];
  /** Whether it is in an item of `object-templates`. */
  readonly inObjectTemplate: boolean;
  readonly getLocation: () => ScalarLocation;
  /** Returns whether the call's text may be part of a secret, which no message may quote. */
  readonly isConfidential: () => boolean;
}

/** The cost per scalar of each variant, excluding parsing. */
const SCALAR_COST = { steps: 30, bytes: 400 };

/** Collects the violations and function calls of the templates in one object. */
class TemplateAnalysis {
  readonly violations: Finding[] = [];
  readonly calls: LocatedCall[] = [];
  readonly #templating: Templating;
  readonly #isPolicyFragment: boolean;
  readonly #budget: Budget;

  /**
   * @param isPolicyFragment Whether the object will be embedded in a Policy, where the hub parses it together with
   * others.
   */
  constructor(templating: Templating, isPolicyFragment: boolean, budget: Budget) {
    this.#budget = budget;
    this.#templating = templating;
    this.#isPolicyFragment = isPolicyFragment;
  }

  /**
   * Parses the hub and managed-cluster templates of `policy`.
   * @param hubScalars The scalars to search for hub templates.
   */
  analyzePolicy(
    policy: unknown,
    at: Path,
    hubScalars: readonly TemplateScalar[],
    areHubTemplatesEnabled: boolean,
  ): void {
    const budget = this.#budget;
    const isInSecret = (): boolean =>
      budget.memoize(mayDefineSecret, policy, () => mayDefineSecret(JSON.stringify(policy ?? null)));
    const selectTokens = (scalars: readonly TemplateScalar[]): UnknownTokens =>
      this.#templating.tokens ?? UnknownTokens.createFor(scalars.map(({ text }) => text).join('\n'));
    const createText = (scalars: readonly TemplateScalar[], tokens = selectTokens(scalars)): YamlText => {
      budget.charge(SCALAR_COST.steps * scalars.length, SCALAR_COST.bytes * scalars.length);
      return new YamlText(scalars, tokens, isInSecret);
    };
    if (
      hubScalars.some(hasHubTemplate) &&
      !(areHubTemplatesEnabled && budget.tryRun(() => this.#parseVariants([createText(hubScalars)], 'hub')))
    )
      return;
    if (areTemplatesDisabled(policy)) return;
    const inObjectTemplate = isOfKind(CONFIGURATION_POLICY, policy) && stringAt(policy, 'spec', RAW) === '';
    for (const scalars of listManagedScalarGroups(policy, at.child('spec'))) {
      if (scalars.length === 0) continue;
      budget.tryRun(() => {
        const tokens = selectTokens(scalars);
        const texts = expandHubVariants(scalars, { limit: this.#templating.limit, tokens }, budget)
          .map((variant) => createText(variant, tokens))
          .toArray();
        this.#parseVariants(texts, 'managed', inObjectTemplate);
      });
    }
  }

  /** Parses `texts`, the variants of one text, and returns whether all of them are valid. */
  #parseVariants(texts: readonly YamlText[], stage: RenderStage, inObjectTemplate = false): boolean {
    const seen = new Set<string>();
    const isNew = ({ at, offset }: Pick<Finding, 'at' | 'offset'>): boolean =>
      texts.length === 1 || seen.size < seen.add(`${offset ?? 0} ${at.toString()}`).size;
    let isValid = true;
    for (const text of texts) {
      const { template, violation } = parseStage(text, stage, this.#budget);
      isValid &&= template !== undefined && !violation;
      if (violation && isNew(violation)) {
        // Another object in the same Policy may define the variable, or end the block.
        this.violations.push(
          stage === 'hub' && this.#isPolicyFragment && violation.dependsOn ? asWarning(violation) : violation,
        );
      }
      for (const { name, offset, args, isPiped, isConditional } of template ? collectTemplateCalls(template) : []) {
        const getLocation = (): ScalarLocation => text.getLocationAt(offset);
        const isConfidential = (): boolean => text.isConfidentialAt(offset);
        if (!text.tokens.occursIn(name) && (texts.length === 1 || isNew(getLocation())))
          this.calls.push({
            name,
            offset,
            args,
            unknownArguments: args.filter((arg) =>
              text.tokens.occursIn(arg.type === 'string' ? arg.value : arg.type === 'function' ? arg.name : ''),
            ),
            isPiped,
            isConditional,
            stage,
            inObjectTemplate,
            getLocation,
            isConfidential,
          });
      }
    }
    return isValid;
  }
}

function hasHubTemplate({ text }: TemplateScalar): boolean {
  return text.includes(HUB_DELIMITERS[0]);
}

/**
 * Returns the groups of scalars that the managed cluster parses separately. In any other field or kind, `{{` is literal
 * text.
 */
function listManagedScalarGroups(policy: unknown, at: Path): TemplateScalar[][] {
  const spec = valueAt(policy, 'spec');
  if (isOfKind(OPERATOR_POLICY, policy))
    return ['versions', 'subscription', 'operatorGroup'].map((key) =>
      collectTemplateScalars(valueAt(spec, key), at.child(key)),
    );
  if (!isOfKind(CONFIGURATION_POLICY, policy)) return [];
  const raw = stringAt(spec, RAW);
  if (raw !== '') return [[{ at: at.child(RAW), text: raw, isUnquoted: true }]];
  return getListAt(spec, 'object-templates').map((item, index) =>
    collectTemplateScalars(valueAt(item, 'objectDefinition'), at.child('object-templates', index, 'objectDefinition')),
  );
}

/**
 * Yields the variants of `scalars` after the hub's templates, which together have every branch. Yields none if a hub
 * template spans several fields.
 */
function* expandHubVariants(
  scalars: readonly TemplateScalar[],
  { limit, tokens }: Templating,
  budget: Budget,
): Generator<TemplateScalar[]> {
  const results = scalars.map((scalar) =>
    hasHubTemplate(scalar)
      ? expandTemplateVariants(scalar.text, { delimiters: HUB_DELIMITERS, budget, tokens }, limit)
      : undefined,
  );
  if (results.some((result) => result?.error)) return;
  const variantCount = results.reduce((max, result) => Math.max(max, result?.variants?.length ?? 1), 1);
  for (let variantIndex = 0; variantIndex < variantCount; variantIndex++) {
    yield scalars.map((scalar, index) => {
      const variants = results[index]?.variants;
      return variants ? { ...scalar, afterHub: variants[variantIndex] ?? variants[0] } : scalar;
    });
  }
}

function analyzeTemplates(object: JsonObject, templating: Templating, budget: Budget): TemplateAnalysis {
  const analysis = new TemplateAnalysis(templating, !isOfKind(POLICY, object), budget);
  const areHubTemplatesEnabled = !areTemplatesDisabled(object);
  if (isOfKind(POLICY, object)) {
    getListAt(object, 'spec', 'policy-templates').forEach((item, index) => {
      const [policy, at] = [
        valueAt(item, 'objectDefinition'),
        Path.of('spec', 'policy-templates', index, 'objectDefinition'),
      ];
      analysis.analyzePolicy(policy, at, collectTemplateScalars(policy, at), areHubTemplatesEnabled);
    });
  } else
    analysis.analyzePolicy(
      object,
      Path.root,
      collectTemplateScalars(object.spec, Path.of('spec')),
      areHubTemplatesEnabled,
    );
  return analysis;
}

/** All templates are validated with the outermost policy, since it renders them before any embedded policy does. */
export const goTemplates = defineSubject<Pick<TemplateAnalysis, 'violations' | 'calls'>>({
  name: 'go-templates',
  kinds: [POLICY, CONFIGURATION_POLICY, OPERATOR_POLICY],
  locate: ({ object, templating, budget }) =>
    templating.delimiters || isPropagatedCopy(object)
      ? undefined
      : { value: analyzeTemplates(object, templating, budget), at: Path.root },
});
