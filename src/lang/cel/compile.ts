// Compiles the library's syntax tree to a closure. The library's evaluator has no cost limit, uses JavaScript's regular
// expressions, and cannot distinguish false from unknown, so only its parser is used.
import type { ASTNode } from '@marcbachmann/cel-js';
import { distance } from 'fastest-levenshtein';
import { didYouMean, formatList, quote } from '../../core/text.ts';
import { NOT_IMPLEMENTED, type Overloads, type Scope } from './functions.ts';
import {
  createAccessEvaluator,
  LOOPS,
  createLogicalEvaluator,
  createRelationEvaluator,
  createStrictEvaluator,
  type Evaluator,
} from './operators.ts';
import { CompileError, parseExpression } from './parse.ts';
import { FAILED, Optional, getValueType, UNKNOWN, type Type } from './values.ts';

interface CompiledNode {
  readonly type: Type;
  readonly run: Evaluator;
}

const UNKNOWN_NODE: CompiledNode = { type: 'dyn', run: () => UNKNOWN };
const TYPE_NAMES =
  /^(?:bool|bytes|double|dyn|int|list|map|null_type|optional_type|string|type|uint|google|kubernetes|net)$/;
/** The first part of a function's name, as in `optional.of(x)`. */
const NAMESPACES = /^(?:optional|strings|ip|format)$/;
/** The namespaces of cel-go's extensions that an environment may enable in a later release. */
const EXTENSION_NAMESPACES = /^(?:cel|sets|math|lists|base64|regex)$/;

/** The declarations of the program that embeds CEL. */
export interface Environment {
  /** The name of that program, for error messages. */
  readonly name: string;
  /** In the order of `Scope.variables`. `description` is for error messages, as in "the cluster". */
  readonly variables: readonly { readonly name: string; readonly type: Type; readonly description: string }[];
  readonly overloads: Overloads;
}

interface CompileContext {
  readonly environment: Environment;
  /** The variables in scope, the innermost last. */
  readonly names: readonly string[];
}

export interface Program {
  readonly run: Evaluator;
  readonly error?: CompileError;
}

export function compileExpression(text: string, environment: Environment): Program {
  try {
    const tree = parseExpression(text);
    return tree
      ? compileNode(tree, { environment, names: environment.variables.map(({ name }) => name) })
      : UNKNOWN_NODE;
  } catch (error) {
    if (error instanceof CompileError) return { ...UNKNOWN_NODE, error };
    if (error instanceof RangeError) return UNKNOWN_NODE;
    throw error;
  }
}

function compileNode(node: ASTNode, context: CompileContext): CompiledNode {
  const compileChild = (child: ASTNode): CompiledNode => compileNode(child, context);
  switch (node.op) {
    case 'value':
      return typeof node.args === 'object' && node.args !== null ? UNKNOWN_NODE : compileConstant(node.args);
    case 'id':
      return compileVariable(node.args, context);
    case '.':
    case '.?':
    case '[]':
    case '[?]': {
      const [container, key] = [
        compileChild(node.args[0]),
        typeof node.args[1] === 'string' ? compileConstant(node.args[1]) : compileChild(node.args[1]),
      ];
      requireType(container, ['map', 'list', 'optional'], 'what has fields or items');
      return { type: 'dyn', run: createAccessEvaluator(container.run, key.run, node.op.includes('?')) };
    }
    case 'list': {
      const items = node.args.map(compileChild);
      const literals = node.args.map(({ args }) => args);
      const isConstant = node.args.every(({ op, args }) => op === 'value' && typeof args !== 'object');
      return isConstant
        ? compileConstant(literals)
        : { type: 'list', run: createStrictEvaluator(getEvaluators(items), (values) => values) };
    }
    case 'map': {
      const [keys = [], values = []] = [0, 1].map((side) =>
        node.args.map((entry) => compileChild(entry[side as 0 | 1])),
      );
      const buildMap = (all: unknown[]): unknown =>
        Object.fromEntries(keys.map((_, index) => [all[index] as string, all[keys.length + index]]));
      return keys.every(({ type }) => type === 'string')
        ? { type: 'map', run: createStrictEvaluator(getEvaluators([...keys, ...values]), buildMap) }
        : UNKNOWN_NODE;
    }
    case '&&':
    case '||': {
      const [left, right] = [
        requireCondition(compileChild(node.args[0])),
        requireCondition(compileChild(node.args[1])),
      ];
      return { type: 'bool', run: createLogicalEvaluator(node.op === '||', left, right) };
    }
    case '?:': {
      const [test, whenTrue, whenFalse] = [
        requireCondition(compileChild(node.args[0])),
        compileChild(node.args[1]),
        compileChild(node.args[2]),
      ];
      const selectBranch = ([value]: unknown[], scope: Scope): unknown =>
        typeof value === 'boolean' ? (value ? whenTrue : whenFalse).run(scope) : FAILED;
      requireSameType(whenTrue, whenFalse, 'choose between');
      return {
        type: whenTrue.type === whenFalse.type ? whenTrue.type : 'dyn',
        run: createStrictEvaluator([test], selectBranch),
      };
    }
    case '==':
    case '!=':
    case '<':
    case '<=':
    case '>':
    case '>=': {
      const [left, right] = [compileChild(node.args[0]), compileChild(node.args[1])];
      requireSameType(left, right, 'compare');
      if (node.op !== '==' && node.op !== '!=')
        for (const side of [left, right])
          requireType(side, ['int', 'double', 'string', 'bool'], `each side of ${node.op}`);
      return { type: 'bool', run: createRelationEvaluator(node.op, left.run, right.run) };
    }
    case '!_':
    case '-_':
      return compileCall(context.environment, node.op, [compileChild(node.args)]);
    case 'call':
      return node.args[0] === 'has'
        ? compileHasMacro(node.args[1], context)
        : compileCall(context.environment, node.args[0], node.args[1].map(compileChild));
    case 'rcall':
      return compileMethodCall(...node.args, context);
    default:
      return compileCall(context.environment, node.op, node.args.map(compileChild));
  }
}

function compileConstant(value: unknown): CompiledNode {
  return { type: getValueType(value), run: () => value };
}

function getEvaluators(parts: readonly CompiledNode[]): Evaluator[] {
  return parts.map(({ run }) => run);
}

function compileVariable(name: string, { environment, names }: CompileContext): CompiledNode {
  const slot = names.lastIndexOf(name);
  if (slot >= 0) return { type: environment.variables[slot]?.type ?? 'dyn', run: ({ variables }) => variables[slot] };
  if (TYPE_NAMES.test(name)) return UNKNOWN_NODE;
  const declared = environment.variables.map((variable) => `${variable.description} is ${variable.name}`);
  const remediation = `${declared.join(', ')}, and text needs quotes`;
  throw new CompileError(`there is no variable ${quote(name)}; ${remediation}`, !EXTENSION_NAMESPACES.test(name));
}

function compileHasMacro([field, ...extraArguments]: readonly ASTNode[], context: CompileContext): CompiledNode {
  if (field?.op === '.?') return UNKNOWN_NODE;
  if (field?.op !== '.' || extraArguments.length > 0)
    throw new CompileError('has() takes a field, as in has(a.b); for a key in brackets, write "key" in a');
  const found = createAccessEvaluator(
    compileNode(field.args[0], context).run,
    compileConstant(field.args[1]).run,
    true,
  );
  return {
    type: 'bool',
    run: createStrictEvaluator([found], ([optional]) => (optional as Optional).value !== undefined),
  };
}

function compileMethodCall(
  name: string,
  receiver: ASTNode,
  argumentNodes: readonly ASTNode[],
  context: CompileContext,
): CompiledNode {
  const { environment, names } = context;
  const compileChild = (child: ASTNode): CompiledNode => compileNode(child, context);
  if (receiver.op === 'id' && NAMESPACES.test(receiver.args) && !names.includes(receiver.args)) {
    const qualified = `${receiver.args}.${name}`;
    return compileCall(
      environment,
      environment.overloads.has(qualified) ? qualified : name,
      argumentNodes.map(compileChild),
    );
  }
  const target = compileChild(receiver);
  const [first, ...rest] = argumentNodes;
  const loop = LOOPS.get(name);
  if (loop) {
    if (first?.op !== 'id' || !(rest.length === 1 || (name === 'map' && rest.length === 2)))
      throw new CompileError(`${name}() takes a variable's name and an expression`, argumentNodes.length !== 3);
    requireType(target, ['list', 'map', 'optional'], `what ${name}() is called on`);
    const bodies = rest.map((body) => compileNode(body, { environment, names: [...names, first.args] }));
    return { type: loop.type, run: loop.build(target.run, names.length, getEvaluators(bodies)) };
  }
  if ((name === 'or' || name === 'orValue') && first && rest.length === 0) {
    const fallback = compileChild(first).run;
    const selectBranch = ([optional]: unknown[], scope: Scope): unknown => {
      if (!(optional instanceof Optional)) return FAILED;
      return optional.value === undefined ? fallback(scope) : name === 'or' ? optional : optional.value;
    };
    return { type: 'dyn', run: createStrictEvaluator([target.run], selectBranch) };
  }
  // Its arguments may declare variables, as those of a loop do.
  if (!environment.overloads.has(`.${name}`) && !NOT_IMPLEMENTED.has(name))
    throw createUnknownFunctionError(environment, `.${name}`);
  return compileCall(environment, `.${name}`, [target, ...argumentNodes.map(compileChild)]);
}

function compileCall(environment: Environment, name: string, operands: readonly CompiledNode[]): CompiledNode {
  const overloads = environment.overloads.get(name);
  if (!overloads) {
    if (NOT_IMPLEMENTED.has(name.replace('.', ''))) return UNKNOWN_NODE;
    throw createUnknownFunctionError(environment, name);
  }
  const types = operands.map(({ type }) => type);
  const possible = overloads.filter(
    ({ parameters }) =>
      parameters.length === types.length && types.every((type, index) => isAssignable(type, parameters[index])),
  );
  const [first] = possible;
  if (!first) {
    const forms = overloads.map(({ parameters }) => formatSignature(name, parameters));
    throw new CompileError(
      `${environment.name} has no ${formatSignature(name, types)}; it has ${formatList(forms, 'and')}`,
    );
  }
  const dispatchOverload = (values: unknown[], scope: Scope): unknown => {
    const overload = possible.find(({ parameters }) =>
      parameters.every((type, index) => type === 'dyn' || type === getValueType(values[index])),
    );
    return overload ? overload.run.apply(scope, values as never[]) : FAILED;
  };
  const type = possible.every(({ result }) => result === first.result) ? first.result : 'dyn';
  return { type, run: createStrictEvaluator(getEvaluators(operands), dispatchOverload) };
}

function formatSignature(name: string, [first = '', ...rest]: readonly string[]): string {
  if (name.startsWith('.')) return `${first}${name}(${rest.join(', ')})`;
  if (name.endsWith('_')) return `${name.charAt(0)}${first}`;
  return /^(?:\W|in)$/.test(name) ? `${first} ${name} ${rest.join()}` : `${name}(${[first, ...rest].join(', ')})`;
}

/** Returns the error for a call of `name`. It is certain only for a near miss, since a later release may add some. */
function createUnknownFunctionError(environment: Environment, name: string): CompileError {
  const bareName = name.replace('.', '');
  const known = [...environment.overloads.keys(), ...LOOPS.keys(), ...NOT_IMPLEMENTED, 'orValue'].map((candidate) =>
    candidate.replace(/^\./, ''),
  );
  if (known.includes(bareName)) {
    const form = name === bareName ? `x.${bareName}(…)` : `${bareName}(x)`;
    return new CompileError(`${bareName} is called as ${form}`);
  }
  const typos = known.filter(
    (candidate) =>
      bareName.length < 64 && distance(candidate.toLowerCase(), bareName.toLowerCase()) <= Number(candidate.length > 5),
  );
  return new CompileError(
    `${environment.name} has no function ${quote(bareName)}${didYouMean(bareName, typos.length > 0 ? typos : known)}`,
    typos.length > 0,
  );
}

function isAssignable(type: Type, expected: Type | undefined): boolean {
  return type === 'dyn' || expected === 'dyn' || type === expected;
}

function requireType({ type }: CompiledNode, expected: readonly Type[], description: string): void {
  if (expected.some((candidate) => isAssignable(type, candidate))) return;
  const remediation =
    type === 'semver' || type === 'quantity' ? '; use isGreaterThan(), isLessThan() or compareTo()' : '';
  throw new CompileError(`${description} must be of type ${formatList(expected, 'or')}, not ${type}${remediation}`);
}

function requireSameType(left: CompiledNode, right: CompiledNode, verb: string): void {
  if (!isAssignable(left.type, right.type))
    throw new CompileError(`it cannot ${verb} the types ${left.type} and ${right.type}`);
}

function requireCondition(compiled: CompiledNode): Evaluator {
  requireType(compiled, ['bool'], 'a condition');
  return compiled.run;
}
