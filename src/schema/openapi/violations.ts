import type { ErrorObject } from 'ajv';
import type { Budget } from '../../core/budget.ts';
import { MAX_FINDINGS } from '../../core/finding-limit.ts';
import { forbidden, invalid, UNKNOWN_FIELD, type Finding } from '../../core/finding.ts';
import type { Path } from '../../core/path.ts';
import { formatList, quote } from '../../core/text.ts';
import { formatKeySuggestion, toSchemaFinding } from '../messages.ts';
import type { MisplacedFields } from '../misplaced-fields.ts';
import type { SchemaNode } from './schema-node.ts';

const MAX_LISTED_FIELDS = 12;
/** Matches the name of a field whose value is omitted from messages. */
const CONFIDENTIAL = /password|passphrase|token|secret$|^(?:data|stringData|binaryData)\b/i;

/**
 * Collects the schema violations of one object. Findings are created lazily, since those of a failed `anyOf` branch are
 * never reported.
 */
export class ViolationCollector {
  readonly errors: (() => Finding)[] = [];
  /** Violations that the API server may accept. They do not affect `anyOf` or suppress CEL rules. */
  readonly warnings: (() => Finding)[] = [];
  /** The first part of the schema that could not be evaluated. */
  skipped: string | undefined;
  /** Charged for evaluating CEL rules and patterns. */
  readonly budget: Budget;
  readonly #misplaced: MisplacedFields<SchemaNode> | undefined;

  /**
   * @param misplaced The lookup for the whole object. Without it, an unknown field is not searched for at other levels.
   */
  constructor(budget: Budget, misplaced?: MisplacedFields<SchemaNode>) {
    this.budget = budget;
    this.#misplaced = misplaced;
  }

  /** Returns the findings, deduplicated by `getViolationKey`. */
  toFindings(): Map<string, Finding> {
    return new Map(
      [...this.warnings, ...this.errors]
        .map((createFinding) => createFinding())
        .map((finding) => [getViolationKey(finding), finding]),
    );
  }

  add(createFinding: () => Finding): void {
    // One finding beyond `MAX_FINDINGS` signals to the engine that the limit was exceeded.
    if (this.errors.length <= MAX_FINDINGS) this.errors.push(createFinding);
  }

  markSkipped(description: string): void {
    this.skipped ??= description;
  }

  /** Adds a violation of `keyword`, with the same message as for a built-in schema. `params` has Ajv's format. */
  addKeywordViolation(keyword: string, params: object, value: unknown, at: Path, schemaNode: SchemaNode): void {
    // Only the keywords that messages need are passed, so that a CRD's own extensions cannot alter a message.
    const allowedValues =
      keyword === 'required' ? schemaNode.getFieldSchema(String(Object.values(params)[0]))?.getList('enum') : undefined;
    const schema = allowedValues?.length ? { additionalProperties: { enum: allowedValues } } : {};
    const error: ErrorObject = { keyword, params, data: value, parentSchema: {}, schemaPath: '#', instancePath: '' };
    this.add(() => redactSecretValue(toSchemaFinding(error, schema, at, []), value, schemaNode));
  }

  addInvalidValue(code: string, value: unknown, at: Path, schemaNode: SchemaNode, remediation: string): void {
    this.add(() => redactSecretValue({ ...invalid(at, value, remediation), code }, value, schemaNode));
  }

  /**
   * Adds a violation for the unknown field `key`. It never suggests removal: a selector without the field matches more.
   */
  addUnknownField(key: string, at: Path, parent: SchemaNode | undefined): void {
    this.add(() => {
      const knownKeys = Object.keys(parent?.properties ?? {});
      const shouldListKeys = knownKeys.length > 0 && knownKeys.length <= MAX_LISTED_FIELDS;
      const remediation = shouldListKeys
        ? `; the fields here are ${formatList(knownKeys, 'and')}`
        : '; check its spelling and indentation';
      const suggestion = formatKeySuggestion(key, knownKeys, this.#misplaced?.getRemediation([...at.segments, key]));
      return { ...forbidden(at.child(key), `unknown field${suggestion || remediation}`), code: UNKNOWN_FIELD };
    });
  }
}

function getViolationKey({ at, reason, code }: Finding): string {
  return JSON.stringify([at.segments, reason, code]);
}

function redactSecretValue(finding: Finding, value: unknown, { format }: SchemaNode): Finding {
  const isSecret =
    ['password', 'byte'].includes(format) || finding.at.segments.some((key) => CONFIDENTIAL.test(String(key)));
  return isSecret && typeof value !== 'object'
    ? { ...finding, message: finding.message.replace(`: ${quote(value)}: `, ': ') }
    : finding;
}
