import type { Access } from '../../core/cluster.ts';
import { UserError } from '../../core/errors.ts';
import { formatList } from '../../core/text.ts';
import type { ObjectRef } from './objects.ts';
import type { TargetCluster } from './target-cluster.ts';

/** A required permission, with an optional `alternative` that also suffices. */
export interface RequiredPermission extends Access {
  readonly alternative?: Access | undefined;
}

export function createRequiredPermission(verb: string, { kind, namespace, name }: ObjectRef): RequiredPermission {
  // RBAC cannot match the name of an object that does not exist yet.
  const omitsName = verb === 'create' || verb === 'escalate';
  return { verb, group: kind.group, resource: kind.plural, namespace, name: omitsName ? undefined : name };
}

/** Throws an error that lists every permission that `steps` require and the user lacks. */
export async function checkPermissions(
  steps: readonly { cluster: TargetCluster; requiredPermissions: readonly RequiredPermission[] }[],
): Promise<void> {
  const errors = [];
  for (const cluster of new Set(steps.map((step) => step.cluster))) {
    const permissions = steps.filter((step) => step.cluster === cluster).flatMap((step) => step.requiredPermissions);
    const results = permissions.map(async ({ alternative, ...access }) => {
      if ((await cluster.isAllowed(access)) || (alternative && (await cluster.isAllowed(alternative)))) return [];
      return `${access.verb} ${access.resource}${access.namespace === undefined ? '' : ` in ${access.namespace}`}`;
    });
    const missingPermissions = new Set((await Promise.all(results)).flat());
    if (missingPermissions.size > 0)
      errors.push(`in ${cluster.description} you may not ${formatList([...missingPermissions], 'or')}`);
  }
  if (errors.length > 0) throw new UserError(errors.join('; '));
}
