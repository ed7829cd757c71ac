import type { JsonObject, Segment } from '../../core/json.ts';
import type { ControlPlaneMachineSet } from '../../schema/generated/machine-api/control-plane-machine-set.ts';
import type { Schema } from '../../schema/json-schema.ts';

type Template = NonNullable<NonNullable<ControlPlaneMachineSet['spec']>['template']>;
export type FailureDomains = NonNullable<
  NonNullable<Template['machines_v1beta1_machine_openshift_io']>['failureDomains']
>;

/** The path of a string in a providerSpec. `*` matches every array index. */
export type FieldPattern = readonly string[];

/** The format that the platform requires for one type of name or id. */
export interface ValueFormat {
  readonly fields: readonly FieldPattern[];
  readonly pattern: RegExp;
  readonly remediation: string;
}

export const UUID_FORMAT = {
  pattern: /^[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}$/i,
  remediation: 'use a UUID here, not a name',
};

/** The platform-specific data that the platform-independent rules use. */
export interface Platform<T = unknown> {
  /** The platform type, as spelled in the Infrastructure object. */
  readonly name: string;
  /** The `kind` of its providerSpec. */
  readonly kind: string;
  /**
   * The providerSpec's API group before machine.openshift.io. Set only for platforms on which OpenShift validates the
   * group.
   */
  readonly legacyGroup?: string;
  /** The schema for CREATE. It does not require the fields that OpenShift defaults. */
  readonly schema: Schema<T>;
  /** A minimal valid providerSpec, which is the base of the rule examples. */
  readonly example: JsonObject;
  /**
   * Returns the fields of `spec` that OpenShift defaults on CREATE and requires on UPDATE, by dotted path. Falsy means
   * unset.
   */
  getDefaultedFields?(spec: T): Readonly<Record<string, unknown>>;
  readonly formats?: readonly ValueFormat[];
  /** The path of the region. Set only for platforms whose Infrastructure object has a region to compare with. */
  readonly regionField?: FieldPattern;
  /** The fields that name cluster-owned resources, which the installer prefixes with the cluster id. */
  readonly clusterPrefixedFields?: readonly FieldPattern[];
  /** The providerSpec key that references the Secret with the Ignition config. Default `userDataSecret`. */
  readonly userDataKey?: string;
  /** Returns the paths of the providerSpec fields that a ControlPlaneMachineSet's failure `domains` override. */
  getOverriddenFields?(domains: FailureDomains): readonly (readonly Segment[])[];
}

/** Returns whether `domains` is non-empty and `getValue` returns a truthy value for every domain. */
export function isSetInAllDomains<D>(domains: readonly D[] | undefined, getValue: (domain: D) => unknown): boolean {
  return domains !== undefined && domains.length > 0 && domains.every(getValue);
}

/**
 * Returns the two Secret references of `spec`. Implements `getDefaultedFields` for platforms whose schemas require
 * their names.
 */
export function getSecretReferences(spec: {
  userDataSecret?: object;
  credentialsSecret?: object;
}): Record<string, unknown> {
  return { userDataSecret: spec.userDataSecret, credentialsSecret: spec.credentialsSecret };
}
