import type { Access } from '../../core/cluster.ts';
import { forbidden, type Finding } from '../../core/finding.ts';
import type { Path } from '../../core/path.ts';
import type { Context } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';

/** Returns a finding that names the RBAC rule required for `action`, or none if the user has `access`. */
export function requirePermission(access: Access, action: string, at: Path, { cluster, user }: Context): Finding[] {
  if (cluster.allows(access)) return [];
  const { verb, group, resource, subresource, name, namespace } = access;
  const target = `${resource}${subresource ? `/${subresource}` : ''} ${quote(name)}`;
  const namespaceSuffix = namespace ? `, in namespace ${quote(namespace)}` : '';
  const grant = `the verb "${verb}" on ${target} of API group ${group}${namespaceSuffix}`;
  return [forbidden(at, `user ${quote(user?.username ?? '')} may not ${action}; ask for ${grant}`)];
}
