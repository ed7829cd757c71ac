import { loadAll, YAMLException } from 'js-yaml';
import { getSystemErrorDescription, UserError } from '../core/errors.ts';
import { getListAt, stringAt, valueAt } from '../core/json.ts';
import type { FailurePolicy } from '../core/pack.ts';
import { Path } from '../core/path.ts';
import { formatList, quote } from '../core/text.ts';
import type { Stage } from '../engine/enforcement.ts';
import { readText } from '../workspace/text.ts';
import { schema, type Config } from '../schema/generated/config.ts';
import { decodeWithSchema } from '../schema/read.ts';

/** The keys of `packs.NAME` that are common to all packs. */
export interface PackSettings {
  readonly enabled?: boolean;
  readonly mode?: Stage;
  readonly failurePolicy?: FailurePolicy;
  readonly controllers?: readonly string[];
}

const SELECTORS = ['users', 'groups', 'namespaces', 'kinds', 'names', 'rules'];

export function readConfig(file: string): Config {
  const documents = parseConfigFile(file).filter((document) => document !== null);
  if (documents.length > 1) throw new UserError('it must be one YAML document');
  const {
    value,
    violations = [],
    getUnknownKeyWarnings,
  } = decodeWithSchema(schema, documents[0] ?? {}, Path.root, { listsKnownKeys: true });
  const schemaErrors = [...(getUnknownKeyWarnings?.() ?? []), ...violations].map(
    ({ at, message }) => `${at.toString() || 'the file'}: ${message}`,
  );
  const errors =
    schemaErrors.length > 0 ? schemaErrors : getListAt(documents[0], 'exemptions').flatMap(validateExemption);
  if (errors.length > 0) throw new UserError(errors.join('; '));
  return value;
}

export function getPackSettings({ packs }: Config, name: string): PackSettings {
  return valueAt(packs, name) ?? {};
}

/** Returns an error for each mistake that would make `exemption` broader or longer-lived than intended. */
function validateExemption(exemption: unknown, index: number): string[] {
  const at = `exemptions[${index}]`;
  const nullKey = [...SELECTORS, 'expires'].find((key) => valueAt(exemption, key) === null);
  if (nullKey !== undefined) return [`${at}.${nullKey}: give ${nullKey === 'expires' ? 'a date' : 'at least 1 item'}`];
  if (!SELECTORS.some((key) => valueAt(exemption, key))) return [`${at}: give ${formatList(SELECTORS, 'or')}`];
  const expires = stringAt(exemption, 'expires');
  return expires === '' || isValidDate(expires) ? [] : [`${at}.expires: there is no such date as ${quote(expires)}`];
}

/** Returns whether `text` is a calendar date. `Date.parse` alone accepts February 30 as a day in March. */
function isValidDate(text: string): boolean {
  const day = text.slice(0, 10);
  return !Number.isNaN(Date.parse(text)) && new Date(day).toISOString().startsWith(day);
}

/** Parses `file` as YAML 1.2, unlike manifests, so that the mode `off` is a string and not `false`. */
function parseConfigFile(file: string): unknown[] {
  try {
    return loadAll(readText(file));
  } catch (error) {
    if (error instanceof YAMLException && error.mark)
      throw new UserError(`line ${error.mark.line + 1}: ${error.reason}`);
    throw new UserError(getSystemErrorDescription(error));
  }
}
