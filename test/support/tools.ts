import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

const KUBERNETES_PACKAGES = ['kubernetes-server=1.34', 'kubernetes-client=1.34', 'etcd'] as const;

/** The conda-forge packages that provide each tool. */
const PACKAGES = {
  'kube-apiserver': KUBERNETES_PACKAGES,
  'kube-controller-manager': KUBERNETES_PACKAGES,
  kubectl: KUBERNETES_PACKAGES,
  etcd: KUBERNETES_PACKAGES,
  helm: ['kubernetes-helm'],
  oc: ['openshift-cli'],
  opa: ['opa'],
  conftest: ['conftest'],
  prometheus: ['prometheus'],
} as const;

export type Tool = keyof typeof PACKAGES;

export const CONTROL_PLANE_TOOLS: readonly Tool[] = ['kube-apiserver', 'etcd', 'kubectl'];

const INSTALLERS = ['micromamba', 'mamba', 'conda'];
const CACHE_DIRECTORY = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'fleetgate', 'tools');
const SEARCH_DIRECTORIES = [process.env.KUBEBUILDER_ASSETS, ...(process.env.PATH ?? '').split(delimiter)];
const toolPaths = new Map<Tool, string | undefined>();

/**
 * Returns the path of the tool `name`, and installs it if necessary. Throws with installation instructions on failure.
 */
export function getToolPath(name: Tool): string {
  const path = locateTool(name);
  if (path === undefined) throw new Error(getMissingToolsError([name]));
  return path;
}

/** Returns an error message with installation instructions if any of `names` can be neither found nor installed. */
export function getMissingToolsError(names: readonly Tool[]): string | undefined {
  const missing = names.filter((name) => locateTool(name) === undefined);
  if (missing.length === 0) return undefined;
  const packages = [...new Set(missing.flatMap((name) => PACKAGES[name]))];
  return (
    `cannot find or install ${missing.join(', ')}. Add their directory to KUBEBUILDER_ASSETS or PATH, or put one of ` +
    `${INSTALLERS.join(', ')} on PATH to have them installed from conda-forge (${packages.join(' ')}).`
  );
}

function locateTool(name: Tool): string | undefined {
  if (!toolPaths.has(name)) {
    // Tools in kube-apiserver's directory match its version; a kubectl earlier on PATH may not.
    const apiServer = name === 'kube-apiserver' ? undefined : locateTool('kube-apiserver');
    toolPaths.set(
      name,
      findExecutable(name, [apiServer && dirname(apiServer), ...SEARCH_DIRECTORIES]) ?? findOrInstallTool(name),
    );
  }
  return toolPaths.get(name);
}

function findExecutable(program: string, directories: readonly (string | undefined)[]): string | undefined {
  return directories
    .flatMap((directory) => (directory ? [join(directory, program)] : []))
    .find((path) => existsSync(path));
}

function findOrInstallTool(name: Tool): string | undefined {
  const packages = PACKAGES[name];
  const prefix = join(CACHE_DIRECTORY, packages[0].replace('=', '-'));
  if (!existsSync(prefix)) installPackages(packages, prefix);
  return findExecutable(name, [join(prefix, 'bin')]);
}

function installPackages(packages: readonly string[], prefix: string): void {
  const installer = INSTALLERS.map((name) => findExecutable(name, SEARCH_DIRECTORIES)).find(Boolean);
  if (installer === undefined) return;
  process.stderr.write(`Installing ${packages.join(' ')} from conda-forge into ${prefix}\n`);
  mkdirSync(CACHE_DIRECTORY, { recursive: true });
  // The prefix is renamed only once complete, so that an interrupted installation is never used.
  const stagingDirectory = mkdtempSync(join(CACHE_DIRECTORY, 'partial-'));
  const stagedPrefix = join(stagingDirectory, 'env');
  const args = [
    'create',
    '--yes',
    '--quiet',
    '--prefix',
    stagedPrefix,
    '--override-channels',
    '--channel',
    'conda-forge',
  ];
  const { status } = spawnSync(installer, [...args, ...packages], { stdio: ['ignore', 'ignore', 'inherit'] });
  if (status === 0 && !existsSync(prefix)) renameSync(stagedPrefix, prefix);
  rmSync(stagingDirectory, { recursive: true, force: true });
}
