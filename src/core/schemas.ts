import type { Budget } from './budget.ts';
import type { Unknown } from './cluster.ts';
import type { Finding } from './finding.ts';
import type { JsonObject } from './json.ts';

/** The id of the rule that validates an object against the user's schemas. */
export const SCHEMA_RULE = 'fleetgate/schema';

/** The code prefix of a finding from a CRD's CEL rule. Such a finding may depend on any descendant of its field. */
export const CEL_CODE_PREFIX = 'cel-';

export interface SchemaValidationResult {
  /** Returns the findings. Formatting is deferred until a rule reports them. */
  readonly getFindings: () => readonly Finding[];
  /** Why some part of the schema could not be applied. */
  readonly skipped?: Unknown | undefined;
}

/**
 * The user's schemas: CRDs and a cluster's OpenAPI. Each method selects a schema by the object's apiVersion and kind.
 */
export interface Schemas {
  hasSchema(object: JsonObject): boolean;
  /** Returns undefined if no schema describes the kind of `object`. */
  validate(object: JsonObject, oldObject: JsonObject | undefined): SchemaValidationResult | undefined;
  /** Returns the same schemas, with their CEL rules and patterns charged to `budget`. */
  withBudget(budget: Budget): Schemas;
  /**
   * Returns whether the user's schema allows the field or value that `finding`, from a built-in schema, reports as
   * unknown.
   */
  overridesFinding(finding: Finding, object: JsonObject): boolean;
}
