import type { Budget } from '../../core/budget.ts';
import { invalid, type Finding } from '../../core/finding.ts';
import { isObject, valueAt, type JsonObject } from '../../core/json.ts';
import { getGroupVersionKind } from '../../core/object.ts';
import { Path } from '../../core/path.ts';
import { formatList, quote } from '../../core/text.ts';
import { MisplacedFields, WILDCARD, type SchemaAccessor } from '../misplaced-fields.ts';
import { CelRuleEvaluator } from './cel-rules.ts';
import { decodeResource } from './decode.ts';
import type { GroupSchemas, KindSchemas, VersionSchema } from './documents.ts';
import { ViolationCollector } from './violations.ts';
import { validateGoValue } from './go-types.ts';
import { validateValue } from './keywords.ts';
import { validateRootMetadata, OBJECT_META } from './metadata.ts';
import { SchemaNode } from './schema-node.ts';

const REPLICAS = new SchemaNode({ type: 'integer', minimum: 0, maximum: 2 ** 31 - 1 });

/** One source of a kind's schema: a CRD, or the cluster's OpenAPI. */
export class KindDefinition {
  readonly #schemaNodes = new Map<VersionSchema, SchemaNode>();
  readonly #schemas: KindSchemas;
  readonly #definitions: GroupSchemas['definitions'] | undefined;

  constructor(schemas: KindSchemas, definitions?: GroupSchemas['definitions']) {
    this.#schemas = schemas;
    this.#definitions = definitions;
  }

  static fromGroupSchemas({ kinds, definitions }: GroupSchemas, kind: string): KindDefinition | undefined {
    const schemas = valueAt(kinds, kind) as KindSchemas | undefined;
    return schemas && new KindDefinition(schemas, definitions);
  }

  get namespaced(): boolean {
    return this.#schemas.namespaced;
  }

  /** Returns the root schema for the version of `object`, or undefined if that version is not served. */
  getRootSchema(object: JsonObject): SchemaNode | undefined {
    const version = this.#getVersionSchema(object);
    if (!version) return undefined;
    const schemaNode = this.#schemaNodes.get(version) ?? new SchemaNode(version.schema, this.#definitions);
    this.#schemaNodes.set(version, schemaNode);
    return schemaNode;
  }

  /** Returns the violations that the API server would report for a strict create, or for an update from `oldObject`. */
  validate(object: JsonObject, oldObject: JsonObject | undefined, budget: Budget): ViolationCollector {
    const [version, schemaNode] = [this.#getVersionSchema(object), this.getRootSchema(object)];
    const violations = new ViolationCollector(
      budget,
      schemaNode && new MisplacedFields(createShapeAccessor(schemaNode), schemaNode, object),
    );
    if (!version || !schemaNode) violations.add(() => this.#createNotServedFinding(object));
    else if (this.#schemas.builtIn) validateGoValue(object, schemaNode, Path.root, violations);
    // A CRD with no schema is skipped: no API server would accept it.
    else if (schemaNode.types.length > 0 || schemaNode.preservesUnknownFields) {
      const decodeObject = (input: JsonObject, collector: ViolationCollector): JsonObject =>
        toStoredObject(decodeResource(input, schemaNode, collector), version);
      const decoded = decodeObject(object, violations);
      validateRootMetadata(object, this.namespaced, violations);
      const previousCount = violations.errors.length;
      validateValue(decoded, schemaNode, Path.root, violations);
      const isValid = violations.errors.length === previousCount;
      if (isValid) validateReplicas(decoded, version, violations);
      const isComparable = oldObject !== undefined && oldObject.apiVersion === object.apiVersion;
      const decodedOldObject = isComparable ? decodeObject(oldObject, new ViolationCollector(budget)) : undefined;
      new CelRuleEvaluator(violations, isValid).visit(decoded, decodedOldObject, schemaNode, Path.root);
    }
    return violations;
  }

  #getVersionSchema(object: JsonObject): VersionSchema | undefined {
    const version = valueAt(this.#schemas.versions, getGroupVersionKind(object).version);
    return isObject(version) ? (version as unknown as VersionSchema) : undefined;
  }

  #createNotServedFinding(object: JsonObject): Finding {
    const { group, kind } = getGroupVersionKind(object);
    const served = Object.keys(this.#schemas.versions).map((version) => quote(group ? `${group}/${version}` : version));
    const remediation = served.length > 0 ? `; use ${formatList(served, 'or')}` : ', nor at any other';
    return invalid(Path.of('apiVersion'), object.apiVersion, `${kind} is not served at this version${remediation}`);
  }
}

function toStoredObject(object: JsonObject, { statusSubresource }: VersionSchema): JsonObject {
  return statusSubresource ? Object.fromEntries(Object.entries(object).filter(([key]) => key !== 'status')) : object;
}

function validateReplicas(object: JsonObject, { replicasPath }: VersionSchema, violations: ViolationCollector): void {
  const field = typeof replicasPath === 'string' ? replicasPath.split('.').slice(1) : [];
  const replicas = field.length > 0 ? valueAt(object, ...field) : undefined;
  if ((replicas ?? undefined) !== undefined) validateValue(replicas, REPLICAS, Path.of(...field), violations);
}

/** Returns an accessor that uses the built-in schema for the metadata of `root`, which a CRD does not describe. */
function createShapeAccessor(root: SchemaNode): SchemaAccessor<SchemaNode> {
  return {
    *listChildren(schemaNode) {
      if (schemaNode === root) yield ['metadata', OBJECT_META];
      for (const key of Object.keys(schemaNode.properties)) {
        if (schemaNode !== root || key !== 'metadata') yield [key, schemaNode.getFieldSchema(key)];
      }
      yield [WILDCARD, schemaNode.items ?? schemaNode.getSubschema(schemaNode.raw.additionalProperties)];
    },
    getTypes: ({ types }) => types,
  };
}
