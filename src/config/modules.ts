import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { types } from 'node:util';
import { getErrorMessage, UserError } from '../core/errors.ts';
import { getListAt, stringAt, valueAt } from '../core/json.ts';
import type { Pack } from '../core/pack.ts';
import { guardRules } from '../engine/guard.ts';

const OPERATIONS: readonly unknown[] = ['CREATE', 'UPDATE', 'DELETE'];

/** Returns the default export of each of `modules`, in order. Their paths are relative to `baseDirectory`. */
export async function importPacks(modules: readonly string[], baseDirectory: string): Promise<Pack[]> {
  if (modules.length > 0) await import('./resolve-hook.ts');
  return Promise.all(modules.map((module) => importPack(module, baseDirectory)));
}

async function importPack(module: string, baseDirectory: string): Promise<Pack> {
  let pack: unknown;
  try {
    pack = ((await import(pathToFileURL(resolve(baseDirectory, module)).href)) as { default?: unknown }).default;
  } catch (error) {
    throw new UserError(`cannot load module ${module}: ${getErrorMessage(error)}`);
  }
  const packError = getPackError(pack);
  if (packError !== undefined) throw new UserError(`module ${module}: ${packError}`);
  return { ...(pack as Pack), rules: guardRules((pack as Pack).rules) };
}

/** Returns the first structural error in `pack`, if any. A JavaScript module has not been type-checked. */
function getPackError(pack: unknown): string | undefined {
  const rules = valueAt(pack, 'rules');
  if (stringAt(pack, 'name') === '' || !Array.isArray(rules))
    return 'its default export must be definePack({ name, rules })';
  for (const [index, rule] of rules.entries()) {
    const name = stringAt(rule, 'id') || `rules[${index}]`;
    if (stringAt(rule, 'id') === '' || stringAt(rule, 'summary') === '') return `${name} needs an id and a summary`;
    if (![valueAt(rule, 'check'), valueAt(rule, 'mutate')].some((member) => typeof member === 'function')) {
      return `${name} needs a check or a mutate function`;
    }
    const functions = [valueAt(rule, 'check'), valueAt(rule, 'mutate'), valueAt(rule, 'subject', 'locate')];
    if (functions.some((member) => types.isAsyncFunction(member) || types.isGeneratorFunction(member)))
      return `${name} must be synchronous and return a list; remove "async" or "*", and read the cluster through "reads"`;
    const operations = getListAt(rule, 'operations').filter((operation) => !OPERATIONS.includes(operation));
    if (operations.length > 0) return `the operations of ${name} must be "CREATE", "UPDATE" or "DELETE"`;
    if (![undefined, 'deny', 'warn'].includes(valueAt(rule, 'severity') as string))
      return `the severity of ${name} must be "deny" or "warn"`;
    const kinds = valueAt(rule, 'subject', 'kinds');
    if (typeof valueAt(rule, 'subject', 'locate') !== 'function' || !Array.isArray(kinds))
      return `${name} needs a subject`;
    if (kinds.length === 0) return `the subject of ${name} needs at least one kind`;
    const isCompleteKind = (kind: unknown): boolean =>
      typeof valueAt(kind, 'group') === 'string' &&
      ![stringAt(kind, 'versions', 0), stringAt(kind, 'kind'), stringAt(kind, 'plural')].includes('');
    if (!kinds.every(isCompleteKind)) return `each kind of ${name} needs a group, versions, a kind and a plural`;
  }
  return undefined;
}
