// Detects the values of a policy that are Go templates, and so differ from what the managed cluster receives.
import { stringAt } from '../core/json.ts';

export const DISABLE_TEMPLATES = 'policy.open-cluster-management.io/disable-templates';

/** The hub renders its templates first, and the managed cluster the rest. */
export const HUB_DELIMITERS = ['{{hub', 'hub}}'] as const;
export const MANAGED_DELIMITERS = ['{{', '}}'] as const;
export const RENDER_STAGES = [HUB_DELIMITERS, MANAGED_DELIMITERS] as const;

/** The field of a ConfigurationPolicy whose text renders to its `object-templates`. */
export const RAW = 'object-templates-raw';

/** The strings that Go's `strconv.ParseBool` parses as true. */
const TRUE = /^(?:1|t|T|true|True|TRUE)$/;

/**
 * Returns whether `policy` has the disable-templates annotation. On a Policy it disables hub templates; on one of its
 * templates it disables the managed cluster's.
 */
export function areTemplatesDisabled(policy: unknown): boolean {
  return TRUE.test(stringAt(policy, 'metadata', 'annotations', DISABLE_TEMPLATES));
}

/**
 * Returns whether `value` is a Go template that will be rendered.
 * @param owner The ConfigurationPolicy or OperatorPolicy that contains `value`. If omitted, templates count as enabled.
 */
export function isTemplate(value: unknown, owner?: unknown): boolean {
  return typeof value === 'string' && value.includes('{{') && (value.includes('{{hub') || !areTemplatesDisabled(owner));
}
