// Evaluates a CRD's `x-kubernetes-validations` on a decoded object.
import type { Budget } from '../../core/budget.ts';
import { forbidden, restingOn } from '../../core/finding.ts';
import { isObject, stringAt, valueAt, type JsonObject } from '../../core/json.ts';
import { Path } from '../../core/path.ts';
import { CEL_CODE_PREFIX } from '../../core/schemas.ts';
import { truncateText } from '../../core/text.ts';
import { createOverloads } from '../../lang/cel/functions.ts';
import { defineCelCompiler, evaluateProgram } from '../../lang/cel/program.ts';
import { FAILED, Optional, UNKNOWN, UnorderedList } from '../../lang/cel/values.ts';
import { ViolationCollector } from './violations.ts';
import { validateValue, getListItemKey } from './keywords.ts';
import type { SchemaNode } from './schema-node.ts';

const MAX_MESSAGE_LENGTH = 300;
/** Formats that map to dedicated CEL types, which are not implemented. */
const OPAQUE_FORMATS = ['byte', 'date', 'date-time', 'duration'];
const RESERVED =
  /^(?:true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while)$/;
const ESCAPES: Readonly<Record<string, string>> = { __: 'underscores', '.': 'dot', '-': 'dash', '/': 'slash' };
/** Captures `oldSelf` unless it is inside a string literal or is a field name. */
const OLD_SELF = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?<![\w.])(oldSelf)\b/g;

const RULE_COMPILER = defineCelCompiler({
  name: 'Kubernetes',
  variables: [
    { name: 'self', type: 'dyn', description: 'the value' },
    { name: 'oldSelf', type: 'dyn', description: 'the old value' },
  ],
  overloads: createOverloads(),
});

/** Evaluates the CEL rules for one object. */
export class CelRuleEvaluator {
  readonly #converted = new Map<object, unknown>();
  readonly #violations: ViolationCollector;
  readonly #isValid: boolean;

  /** @param isValid Whether the whole object passes its schema's keywords. */
  constructor(violations: ViolationCollector, isValid: boolean) {
    this.#violations = violations;
    this.#isValid = isValid;
  }

  /**
   * Evaluates the rules of `schemaNode` and its descendants on `value`.
   * @param oldValue The value before an update, if the API server can correlate it with `value`.
   */
  visit(value: unknown, oldValue: unknown, schemaNode: SchemaNode | undefined, at: Path): void {
    if (!schemaNode || value === null) return;
    const rules = schemaNode.getList('x-kubernetes-validations');
    // A rule assumes that its value satisfies the schema's keywords.
    if (rules.length > 0 && (this.#isValid || passesKeywords(value, schemaNode, this.#violations.budget)))
      for (const rule of rules) this.#evaluateRule(rule, value, oldValue ?? undefined, schemaNode, at);
    if (Array.isArray(value)) {
      const isKeyed = schemaNode.getString('x-kubernetes-list-type') === 'map' && Array.isArray(oldValue);
      const oldItems = isKeyed
        ? new Map(oldValue.map((item: unknown) => [getListItemKey(item, schemaNode), item]))
        : undefined;
      value.forEach((item, index) =>
        this.visit(item, oldItems?.get(getListItemKey(item, schemaNode)), schemaNode.items, at.child(index)),
      );
    } else if (isObject(value)) {
      for (const key in value)
        this.visit(value[key], valueAt(oldValue, key), schemaNode.getFieldSchema(key), at.child(key));
    }
  }

  #evaluateRule(rule: unknown, value: unknown, oldValue: unknown, schemaNode: SchemaNode, at: Path): void {
    const text = stringAt(rule, 'rule');
    const isTransitionRule = text.includes('oldSelf') && Array.from(text.matchAll(OLD_SELF)).some(([, name]) => name);
    const isOldOptional = valueAt(rule, 'optionalOldSelf') === true;
    if (text.trim() === '' || (isTransitionRule && oldValue === undefined && !isOldOptional)) return;
    const { budget } = this.#violations;
    const program = budget.compile(RULE_COMPILER, text);
    const oldSelf = isTransitionRule && oldValue !== undefined ? this.#toCel(oldValue, schemaNode) : undefined;
    const variables = [this.#toCel(value, schemaNode), isOldOptional ? new Optional(oldSelf) : oldSelf];
    const result = program && evaluateProgram(program, { variables }, budget);
    if (typeof result !== 'boolean' && result !== FAILED) this.#violations.markSkipped('a CEL rule');
    else if (result !== true) {
      const ruleMessage = stringAt(rule, 'message').trim().replace(/\.$/, '');
      const message = truncateText(
        (result === false && ruleMessage) || `it must satisfy ${text.replace(/\s+/g, ' ').trim()}`,
        MAX_MESSAGE_LENGTH,
      );
      const code = CEL_CODE_PREFIX + text;
      if (oldSelf === undefined) this.#violations.addInvalidValue(code, value, at, schemaNode, message);
      else this.#violations.add(() => restingOn({ ...forbidden(at, message), code }, at));
    }
  }

  /**
   * Converts `value` to a CEL value. Objects and lists are cached, since the rules of several ancestors may read them.
   */
  #toCel(value: unknown, schemaNode: SchemaNode | undefined): unknown {
    if (typeof value === 'number')
      return Number.isInteger(value) && schemaNode?.raw.type !== 'number' ? BigInt(value) : value;
    if (OPAQUE_FORMATS.includes(schemaNode?.format ?? '') && value !== null) return UNKNOWN;
    if (typeof value !== 'object' || value === null) return value;
    const converted =
      this.#converted.get(value) ??
      (isObject(value) ? this.#toCelObject(value, schemaNode) : this.#toCelList(value as unknown[], schemaNode));
    this.#converted.set(value, converted);
    return converted;
  }

  #toCelList(list: readonly unknown[], schemaNode: SchemaNode | undefined): unknown[] {
    const items = list.map((item) => this.#toCel(item, schemaNode?.items));
    return ['set', 'map'].includes(schemaNode?.getString('x-kubernetes-list-type') ?? '')
      ? UnorderedList.from(items)
      : items;
  }

  #toCelObject(object: JsonObject, schemaNode: SchemaNode | undefined): JsonObject {
    const entries = Object.entries(object).flatMap(([key, value]): [string, unknown][] => {
      const converted = this.#toCel(value, schemaNode?.getFieldSchema(key));
      if (!schemaNode?.hasProperty(key)) return [[key, converted]];
      // A null property counts as absent.
      return value === null ? [] : getCelFieldNames(key).map((name) => [name, converted]);
    });
    return Object.fromEntries(entries);
  }
}

function passesKeywords(value: unknown, schemaNode: SchemaNode, budget: Budget): boolean {
  const violations = new ViolationCollector(budget);
  validateValue(value, schemaNode, Path.root, violations);
  return violations.errors.length === 0;
}

function getCelFieldNames(property: string): string[] {
  if (RESERVED.test(property)) return [property, `__${property}__`];
  return [property.replace(/__|[-./]/g, (match) => `__${ESCAPES[match] ?? ''}__`)];
}
