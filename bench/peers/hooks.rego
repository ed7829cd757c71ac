# The hook rules for conftest, whose input is the object. webhook.rego uses them for OPA.
package main

find_violations(object) := find_duplicates(object) | find_missing_keys(object)

find_duplicates(object) := {sprintf("%s[%d]: duplicate hook name %q", [stage, later, hook.name]) |
	some stage, hooks in object.spec.template.spec.lifecycleHooks
	some later, hook in hooks
	some earlier, other in hooks
	earlier < later
	other.name == hook.name
}

find_missing_keys(machine_set) := {sprintf("%s[%d]: no %s", [stage, index, key]) |
	some stage, hooks in machine_set.spec.template.spec.lifecycleHooks
	some index, hook in hooks
	some key in ["name", "owner"]
	object.get(hook, key, "") == ""
}

deny contains message if some message in find_violations(input)
