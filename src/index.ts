// The public API for custom packs: the names that docs/own-rules.md documents, and the types in their signatures.
export { defineResource } from './core/cluster.ts';
export type { Access, ClusterView, Item, Resource, User } from './core/cluster.ts';
export { parseDuration } from './core/duration.ts';
export {
  asWarning,
  duplicate,
  duplicates,
  forbidden,
  invalid,
  notFound,
  required,
  restingOn,
  tooLong,
  tooMany,
  unsupported,
  warning,
} from './core/finding.ts';
export type { Finding, Reason, Severity } from './core/finding.ts';
export { stringAt, valueAt, type JsonObject } from './core/json.ts';
export type { Kind } from './core/kind.ts';
export { dnsLabelFault, dnsSubdomainFault, labelFindings, labelKeyFault, labelValueFault } from './core/names.ts';
export { metaOf, type Labels, type Meta } from './core/object.ts';
export { definePack, type FailurePolicy, type Pack } from './core/pack.ts';
export { Path } from './core/path.ts';
export { parseQuantity } from './core/quantity.ts';
export { defineRule } from './core/rule.ts';
export type { Context, Edit, Located, Operation, Rule, Scenario, Subject } from './core/rule.ts';
export { selectorFindings, unmetRequirement, type Requirement, type Selector } from './core/selector.ts';
export { didYouMean, quote } from './core/text.ts';
export type { JsonSchema, Schema } from './schema/json-schema.ts';
export { objectSubject, schemaFaults, unknownKeys } from './schema/subject.ts';
