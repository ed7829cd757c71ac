// Formats the shell commands that finding messages suggest.
import type { Item } from '../../core/cluster.ts';
import { discloseName } from '../../core/disclosure.ts';
import type { Context } from '../../core/rule.ts';
import { quoteShellArgument } from '../../core/text.ts';
import { DEFAULT_KUBEFED_NAMESPACE } from '../../kinds/kubefed.ts';
import type { ControlPlane } from './control-plane.ts';
import type { TypeConfigSummary } from './families.ts';

export function formatKubectlCommand(namespace: string | undefined, ...args: readonly string[]): string {
  return ['kubectl', ...(namespace ? ['-n', namespace] : []), ...args].map(quoteShellArgument).join(' ');
}

/** Returns a control plane's `namespace`, or a placeholder unless it is the default or the request's namespace. */
function discloseNamespace(context: Context, namespace: string | undefined): string | undefined {
  if (!namespace || namespace === DEFAULT_KUBEFED_NAMESPACE || namespace === context.meta.namespace) return namespace;
  return discloseName(context, namespace, 'KUBEFED_NAMESPACE');
}

/** Returns a command line for the CLI of the control plane's family: kubefedctl or kubefed2. */
export function formatToolCommand(context: Context, plane: ControlPlane, ...args: readonly string[]): string {
  const { family } = plane;
  const namespace = discloseNamespace(context, plane.namespace);
  return [family.tool, ...args, ...(namespace ? [family.namespaceFlag, namespace] : [])]
    .map(quoteShellArgument)
    .join(' ');
}

/** Returns a message that states why `type` is missing or inactive, with the command that enables `target`. */
export function formatEnableRemediation(
  context: Context,
  { family, namespace: planeNamespace }: ControlPlane,
  type: Item<TypeConfigSummary> | undefined,
  target: string,
  ...flags: readonly string[]
): string {
  const namespace = discloseNamespace(context, type?.namespace ?? planeNamespace);
  const namespaceSuffix = namespace ? ` in ${namespace}` : '';
  const enableCommand = formatToolCommand(context, { family, namespace }, 'enable', target, ...flags);
  if (!type)
    return `there is no FederatedTypeConfig for ${target}${namespaceSuffix}; to enable it, run: ${enableCommand}`;

  const subject = `FederatedTypeConfig ${type.name}${namespaceSuffix}`;
  if (type.deleting) return `${subject} is being deleted; once it is gone, run: ${enableCommand}`;
  const patch = JSON.stringify({ spec: { [family.propagation.field]: family.propagation.on } });
  const command = formatKubectlCommand(
    namespace,
    'patch',
    'federatedtypeconfig',
    type.name,
    '--type=merge',
    '-p',
    patch,
  );
  return `${subject} has propagation disabled; to enable it, run: ${command}`;
}
