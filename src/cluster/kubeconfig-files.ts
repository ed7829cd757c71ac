import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { CORE_SCHEMA, loadAll, mergeTag, YAMLException } from 'js-yaml';
import { getSystemErrorDescription, UserError } from '../core/errors.ts';
import { isObject, stringAt, type JsonObject } from '../core/json.ts';
import { quote } from '../core/text.ts';
import { FILE_FIELDS, readFields } from './kubeconfig-fields.ts';

const SECTIONS = ['cluster', 'user', 'context'] as const;

/** A named cluster, user or context. */
export interface KubeconfigEntry {
  /** Identifies the entry in messages, such as `user "admin" of kubeconfig /etc/config`. */
  readonly title: string;
  /** The base directory of relative paths. */
  readonly directory: string;
  /** Validates the entry only when it is used, so that an error in one context does not block the others. */
  getFields(): JsonObject;
}

export interface MergedKubeconfig extends Readonly<Record<(typeof SECTIONS)[number], Map<string, KubeconfigEntry>>> {
  currentContext: string | undefined;
}

/**
 * Returns the files that kubectl would read. Empty only if `flag` and KUBECONFIG are unset and ~/.kube/config does not
 * exist.
 */
export function findKubeconfigFiles(flag: string | undefined): string[] {
  // An unset shell variable must not select the default cluster.
  if (flag === '') throw new UserError('--kubeconfig is empty: name a file');
  if (flag !== undefined) return [flag];
  const { KUBECONFIG } = process.env;
  if (!KUBECONFIG) return [join(homedir(), '.kube', 'config')].filter((file) => existsSync(file));
  const files = [...new Set(KUBECONFIG.split(delimiter))].filter((file) => existsSync(file));
  if (files.length === 0) throw new UserError(`found no kubeconfig: KUBECONFIG names no existing file (${KUBECONFIG})`);
  return files;
}

/**
 * Merges `files`. The first file that sets `current-context` or defines a name takes precedence; entries are not merged
 * field by field.
 */
export function mergeKubeconfigs(files: readonly string[]): MergedKubeconfig {
  const merged: MergedKubeconfig = {
    currentContext: undefined,
    cluster: new Map(),
    user: new Map(),
    context: new Map(),
  };
  for (const file of files) {
    const location = `kubeconfig ${file}`;
    const document = parseKubeconfigFile(file);
    if ((document.kind ?? 'Config') !== 'Config' || (document.apiVersion ?? 'v1') !== 'v1')
      throw new UserError(`cannot read ${location}: its kind must be Config and its apiVersion v1`);
    const config = readFields(document, FILE_FIELDS, location);
    merged.currentContext ??= config['current-context'];

    for (const section of SECTIONS) {
      const names = new Set<string>();
      for (const rawEntry of config[`${section}s`] ?? []) {
        if (typeof (rawEntry.name ?? '') !== 'string')
          throw new UserError(`${location}: put the ${section} name ${quote(rawEntry.name)} in quotes`);
        const name = stringAt(rawEntry, 'name');
        if (names.has(name)) throw new UserError(`${location} has two ${section}s named ${quote(name)}`);
        names.add(name);
        if (merged[section].has(name)) continue;
        const title = `${section} ${quote(name)} of ${location}`;
        const getFields = (): JsonObject =>
          (readFields(rawEntry, { name: 'a string', [section]: 'a mapping' }, title)[section] ?? {}) as JsonObject;
        merged[section].set(name, { title, directory: dirname(resolve(file)), getFields });
      }
    }
  }
  return merged;
}

function parseKubeconfigFile(file: string): JsonObject {
  const createReadError = (reason: string): UserError => new UserError(`cannot read kubeconfig ${file}: ${reason}`);
  let documents;
  try {
    documents = loadAll(readFileSync(file, 'utf8'), { schema: CORE_SCHEMA.withTags(mergeTag) });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw createReadError(getSystemErrorDescription(error));
    // The rest of a YAML error message quotes the file, which contains credentials.
    throw createReadError(`line ${(error.mark?.line ?? 0) + 1}: ${error.reason.replace(/(?:: | ["!]).*/s, '')}`);
  }
  const [document = {}, ...extraDocuments] = documents.filter((parsedDocument) => parsedDocument !== null);
  if (extraDocuments.length > 0)
    throw createReadError('it contains several YAML documents; list separate files in KUBECONFIG');
  if (!isObject(document)) throw createReadError('it is not a YAML mapping');
  return document;
}
