// Any pod can send a review, so unless the server authenticates its clients, a reply names no object but those in the
// request. Every name that a rule takes from cluster state goes through one of these functions.
import type { Context } from './rule.ts';
import { quote } from './text.ts';

type DisclosureContext = Pick<Context, 'mayDiscloseNames'>;

/** Returns `names`, or none if they may not be disclosed. For the candidates of `didYouMean`. */
export function discloseNames({ mayDiscloseNames }: DisclosureContext, names: Iterable<string>): Iterable<string> {
  return mayDiscloseNames ? names : [];
}

/** Returns `name`, or `placeholder` if it may not be disclosed. For an argument of a suggested command. */
export function discloseName({ mayDiscloseNames }: DisclosureContext, name: string, placeholder: string): string {
  return mayDiscloseNames ? name : placeholder;
}

/** Returns `the Channel "charts"`, or `another Channel` if the name may not be disclosed. */
export function formatOtherObject(context: DisclosureContext, kind: string, name: string): string {
  return discloseName(context, `the ${kind} ${quote(name)}`, `another ${kind}`);
}
