import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve, sep } from 'node:path';
import { text } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import { getSystemErrorDescription, UserError } from '../core/errors.ts';
import { stringAt, type JsonObject } from '../core/json.ts';
import { formatList, quote } from '../core/text.ts';
import { formatBearerToken, type Credentials } from './cluster-config.ts';
import { EXEC_FIELDS, readFields } from './kubeconfig-fields.ts';
import type { KubeconfigEntry } from './kubeconfig-files.ts';

const BETA_API_VERSION = 'client.authentication.k8s.io/v1beta1';
const API_VERSIONS = ['client.authentication.k8s.io/v1', BETA_API_VERSION];
const INTERACTIVE_MODES = ['Never', 'IfAvailable', 'Always'];

/** Validates `rawExec`, the `exec` field of `user`, and returns a function that runs the plugin as client-go does. */
export function createExecPluginRunner(
  rawExec: JsonObject,
  user: KubeconfigEntry,
  getClusterInfo: () => JsonObject,
): () => Promise<Credentials> {
  const location = `exec of ${user.title}`;
  const exec = readFields(rawExec, EXEC_FIELDS, location);
  const {
    command,
    args = [],
    apiVersion = '',
    interactiveMode = apiVersion === BETA_API_VERSION ? 'IfAvailable' : '',
  } = exec;
  if (!command) throw new UserError(`${location} has no command`);
  if (!API_VERSIONS.includes(apiVersion))
    throw new UserError(`${location}: set apiVersion to ${formatList(API_VERSIONS, 'or')}`);
  if (!INTERACTIVE_MODES.includes(interactiveMode))
    throw new UserError(`${location}: set interactiveMode to ${formatList(INTERACTIVE_MODES, 'or')}`);
  const variables = (exec.env ?? []).map((variable) => {
    const { name, value = '' } = readFields(variable, { name: 'a string', value: 'a string' }, `env in ${location}`);
    if (!name) throw new UserError(`${location} has an env entry with no name`);
    return [name, value] as const;
  });
  const title = `exec plugin ${quote(command)} of ${user.title}`;

  return async () => {
    const interactive = interactiveMode !== 'Never' && isatty(0);
    if (interactiveMode === 'Always' && !interactive)
      throw new UserError(`${title} has interactiveMode Always, but standard input is not a terminal`);
    const spec = { interactive, ...(exec.provideClusterInfo && { cluster: getClusterInfo() }) };
    const execInfo = JSON.stringify({ kind: 'ExecCredential', apiVersion, spec });
    const child = spawn(command.includes(sep) ? resolve(user.directory, command) : command, args, {
      env: { ...process.env, ...Object.fromEntries(variables), KUBERNETES_EXEC_INFO: execInfo },
      stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
    });
    const [output] = await Promise.all([text(child.stdout), once(child, 'exit')]).catch((error: unknown) => {
      const hint = exec.installHint ? `; ${exec.installHint.trim().replace(/\s+/g, ' ')}` : '';
      throw new UserError(`cannot run ${title}: ${getSystemErrorDescription(error)}${hint}`);
    });
    if (child.exitCode !== 0)
      throw new UserError(`${title} failed with ${child.signalCode ?? `status ${String(child.exitCode)}`}`);
    return parseExecCredential(output, apiVersion, title);
  };
}

/** Parses the plugin's `output`. Errors never include `output`, which may contain a token. */
function parseExecCredential(output: string, apiVersion: string, title: string): Credentials {
  let execCredential: unknown;
  try {
    execCredential = JSON.parse(output);
  } catch {
    throw new UserError(`${title} did not print JSON`);
  }
  if (stringAt(execCredential, 'kind') !== 'ExecCredential' || stringAt(execCredential, 'apiVersion') !== apiVersion)
    throw new UserError(`${title} did not print an ExecCredential of ${apiVersion}`);
  const [token, cert, key, expiry] = ['token', 'clientCertificateData', 'clientKeyData', 'expirationTimestamp'].map(
    (field) => stringAt(execCredential, 'status', field) || undefined,
  );
  if (Boolean(cert) !== Boolean(key) || !(token ?? cert))
    throw new UserError(`${title} must return a token, or a client certificate with its key`);
  const expiresAt = expiry === undefined ? undefined : Date.parse(expiry);
  if (Number.isNaN(expiresAt)) throw new UserError(`${title} returned an invalid expirationTimestamp`);
  return { authorization: token && formatBearerToken(token), cert, key, expiresAt };
}
