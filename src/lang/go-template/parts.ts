import type { UnknownTokens } from '../../core/unknown-tokens.ts';
import { ExpressionEvaluator, type Expression } from './expressions.ts';
import type { Node, Pipeline, Span } from './tree.ts';

/** A template reduced to what it prints. */
export type TemplatePart = LiteralPart | UnknownPart | ChoicePart;

export interface LiteralPart {
  readonly type: 'literal';
  readonly text: string;
  readonly offset: number;
  /** Whether `text` appears unchanged in the source at `offset`. */
  readonly verbatim: boolean;
}

export interface UnknownPart {
  readonly type: 'unknown';
  readonly id: number;
  readonly offset: number;
  /** The indentation width from `indent` or `nindent`. */
  readonly indent?: number;
  /** Whether it represents whole lines, even if a trim marker joined it to the previous line. */
  readonly isLines: boolean;
  /** Whether those lines may have arbitrary indentation of their own, as a named template's do. */
  readonly hasOwnIndent: boolean;
}

/** An `if`, `with` or `range`. At most one of its arms is printed. */
export interface ChoicePart {
  readonly type: 'choice';
  readonly arms: readonly Arm[];
}

export interface Arm {
  readonly offset: number;
  /** Absent for `else`. */
  readonly condition?: Expression;
  readonly parts: readonly TemplatePart[];
  /** Whether it prints more than whitespace, and is not excluded by a constant, `fail`, `break` or `continue`. */
  readonly hasOutput: boolean;
  /** Equal for adjacent arms that start with the same key, and are therefore mutually exclusive. */
  exclusionGroup?: number;
}

const PASS_THROUGH_FUNCTIONS = new Set(['quote', 'squote', 'toString']);
const MAX_INDENT = 200;
const FIRST_KEY = /^\s*\n( *[\w./-]+):\s/;

export function reduceToParts(source: string, body: readonly Node[], tokens: UnknownTokens): TemplatePart[] {
  const evaluator = new ExpressionEvaluator(collectReassignedVariables(body, new Set()), tokens);
  return new PartReducer(source, evaluator).reduceNodes(body).parts;
}

class PartReducer {
  readonly #source: string;
  readonly #expressions: ExpressionEvaluator;

  constructor(source: string, expressions: ExpressionEvaluator) {
    this.#source = source;
    this.#expressions = expressions;
  }

  reduceNodes(nodes: readonly Node[]): { parts: TemplatePart[]; hasOutput: boolean } {
    const parts: TemplatePart[] = [];
    let isAborted = false;
    for (const node of nodes) {
      if (node.type === 'text') {
        parts.push({ type: 'literal', text: node.text, offset: node.start, verbatim: true });
      } else if (node.type === 'action') {
        const value = this.#expressions.evaluate(node.pipeline);
        if (value.call?.name === 'fail') isAborted = true;
        else if (node.pipeline.variables.length === 0) parts.push(...this.#reduceAction(value, node.pipeline, node));
      } else if (node.type === 'template') {
        const { id } = this.#expressions.createUnknown();
        const isLines = this.#isAtLineStart(node);
        parts.push({ type: 'unknown', id, offset: node.start, isLines, hasOwnIndent: isLines });
      } else if ('branches' in node) {
        parts.push(this.#expressions.runInScope(() => this.#reduceChoice(node)));
      } else {
        isAborted = true;
      }
    }
    markExclusiveArms(parts);
    return { parts, hasOutput: !isAborted && parts.some(hasOutput) };
  }

  #reduceChoice({ type, branches }: Extract<Node, { branches: unknown }>): ChoicePart {
    const expressions = this.#expressions;
    let hasAlwaysTrueArm = false;
    const arms = branches.map(({ start, condition: pipeline, body }): Arm => {
      const condition = pipeline && expressions.evaluate(pipeline, type === 'range');
      const dot = type === 'if' ? undefined : condition && (type === 'with' ? condition : expressions.createUnknown());
      const reduced = expressions.runInScope(() => this.reduceNodes(body), dot);
      const constant = condition?.constant;
      const isReachable = !hasAlwaysTrueArm && (constant === undefined || Boolean(constant));
      hasAlwaysTrueArm ||= Boolean(constant);
      return { offset: start, condition, parts: reduced.parts, hasOutput: reduced.hasOutput && isReachable };
    });
    return { type: 'choice', arms };
  }

  #reduceAction(value: Expression, { commands }: Pipeline, action: Span): TemplatePart[] {
    const offset = action.start;
    if (value.constant !== undefined) {
      const text = String(value.constant);
      const literalStart = (commands[0]?.[0].start ?? offset) + 1;
      const verbatim = this.#source.startsWith(text, literalStart);
      return [{ type: 'literal', text, offset: verbatim ? literalStart : offset, verbatim }];
    }
    const { name = '', args: [first] = [] } = value.call ?? {};
    if (name !== 'indent' && name !== 'nindent') {
      const { id } = first && PASS_THROUGH_FUNCTIONS.has(name) ? first : value;
      const isLines = value.isLines === true && !PASS_THROUGH_FUNCTIONS.has(name) && this.#isAtLineStart(action);
      return [{ type: 'unknown', id, offset, isLines, hasOwnIndent: isLines && name !== 'toYaml' }];
    }
    const width = first?.constant;
    const indent = typeof width === 'number' && width >= 0 && width <= MAX_INDENT ? width : undefined;
    const isLines = name === 'nindent' || this.#isAtLineStart(action);
    const unknown: UnknownPart = {
      type: 'unknown',
      id: value.id,
      offset,
      indent,
      isLines,
      hasOwnIndent: indent === undefined,
    };
    return name === 'nindent' ? [{ type: 'literal', text: '\n', offset, verbatim: false }, unknown] : [unknown];
  }

  #isAtLineStart({ start }: Span): boolean {
    let offset = start;
    while (this.#source[offset - 1] === ' ' || this.#source[offset - 1] === '\t') offset--;
    return offset === 0 || this.#source[offset - 1] === '\n';
  }
}

export function hasOutput(part: TemplatePart): boolean {
  if (part.type === 'choice') return part.arms.some((arm) => arm.hasOutput);
  return part.type === 'unknown' || part.text.trim() !== '';
}

/**
 * Sets `exclusionGroup` on the arms in `parts` that print the same key, such as `providerSpec:` under both `if .aws`
 * and `if .gcp`. In one variant, the second would override the first.
 */
function markExclusiveArms(parts: readonly TemplatePart[]): void {
  const firstArmByKey = new Map<string, Arm>();
  for (const part of parts.filter(hasOutput)) {
    if (part.type !== 'choice') firstArmByKey.clear();
    const arm = part.type === 'choice' && part.arms.length === 1 ? part.arms[0] : undefined;
    const first = arm?.parts.find(hasOutput);
    const key = first?.type === 'literal' ? FIRST_KEY.exec(first.text)?.[1] : undefined;
    if (!arm || key === undefined) continue;
    if (!firstArmByKey.has(key)) firstArmByKey.set(key, arm);
    arm.exclusionGroup = firstArmByKey.get(key)?.offset;
  }
}

function collectReassignedVariables(nodes: readonly Node[], names: Set<string>): Set<string> {
  const visitPipeline = (pipeline: Pipeline | undefined): void => {
    if (pipeline?.reassigns) for (const name of pipeline.variables) names.add(name);
    for (const operand of pipeline?.commands.flat() ?? [])
      if (operand.type === 'parentheses') visitPipeline(operand.pipeline);
  };
  for (const node of nodes) {
    if ('pipeline' in node) visitPipeline(node.pipeline);
    for (const { condition, body } of 'branches' in node ? node.branches : []) {
      visitPipeline(condition);
      collectReassignedVariables(body, names);
    }
  }
  return names;
}
