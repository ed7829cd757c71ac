// Every field that client-go reads from a kubeconfig. Any other field is an error: it is a typo, or newer than this
// list.
import { UserError } from '../core/errors.ts';
import { isObject, type JsonObject } from '../core/json.ts';
import { didYouMean, quote } from '../core/text.ts';

const isString = (value: unknown): value is string => typeof value === 'string';
const isStringArray = (value: unknown): value is string[] => Array.isArray(value) && value.every(isString);

const TYPE_GUARDS = {
  'a string': isString,
  'true or false': (value: unknown): value is boolean => typeof value === 'boolean',
  'a mapping': isObject,
  'a list of strings': isStringArray,
  'a list of mappings': (value: unknown): value is JsonObject[] => Array.isArray(value) && value.every(isObject),
  'a mapping of lists of strings': (value: unknown): value is Record<string, string[]> =>
    isObject(value) && Object.values(value).every(isStringArray),
};

type FieldTypes = Readonly<Record<string, keyof typeof TYPE_GUARDS>>;
type GuardedType<Guard> = Guard extends (value: unknown) => value is infer Value ? Value : never;
export type FieldValues<F extends FieldTypes> = {
  readonly [Key in keyof F]?: GuardedType<(typeof TYPE_GUARDS)[F[Key]]>;
};

export const FILE_FIELDS = {
  apiVersion: 'a string',
  kind: 'a string',
  'current-context': 'a string',
  clusters: 'a list of mappings',
  users: 'a list of mappings',
  contexts: 'a list of mappings',
  preferences: 'a mapping',
  extensions: 'a list of mappings',
} as const;

export const CONTEXT_FIELDS = {
  cluster: 'a string',
  user: 'a string',
  namespace: 'a string',
  extensions: 'a list of mappings',
} as const;

export const CLUSTER_FIELDS = {
  server: 'a string',
  'tls-server-name': 'a string',
  'insecure-skip-tls-verify': 'true or false',
  'certificate-authority': 'a string',
  'certificate-authority-data': 'a string',
  'proxy-url': 'a string',
  'disable-compression': 'true or false',
  extensions: 'a list of mappings',
} as const;

export const USER_FIELDS = {
  'client-certificate': 'a string',
  'client-certificate-data': 'a string',
  'client-key': 'a string',
  'client-key-data': 'a string',
  token: 'a string',
  tokenFile: 'a string',
  username: 'a string',
  password: 'a string',
  as: 'a string',
  'as-uid': 'a string',
  'as-groups': 'a list of strings',
  'as-user-extra': 'a mapping of lists of strings',
  'auth-provider': 'a mapping',
  exec: 'a mapping',
  extensions: 'a list of mappings',
} as const;

export const EXEC_FIELDS = {
  apiVersion: 'a string',
  command: 'a string',
  args: 'a list of strings',
  env: 'a list of mappings',
  installHint: 'a string',
  provideClusterInfo: 'true or false',
  interactiveMode: 'a string',
} as const;

/**
 * Validates `rawObject` against `fields` and returns its values. Null and the empty string count as absent, as in Go.
 * Errors never include a value, which may be a credential.
 */
export function readFields<const F extends FieldTypes>(
  rawObject: JsonObject,
  fields: F,
  location: string,
): FieldValues<F> {
  const entries = Object.entries(rawObject).filter(([, value]) => value !== null && value !== '');
  for (const [key, value] of entries) {
    const type = Object.hasOwn(fields, key) ? fields[key] : undefined;
    if (!type)
      throw new UserError(`${location} has the unknown field ${quote(key)}${didYouMean(key, Object.keys(fields))}`);
    if (!TYPE_GUARDS[type](value)) throw new UserError(`${location}: ${key} must be ${type}`);
  }
  return Object.fromEntries(entries) as FieldValues<F>;
}
