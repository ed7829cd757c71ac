import { resolve } from 'node:path';
import { UserError } from '../core/errors.ts';
import { createFileReader } from './cluster-config.ts';
import type { KubeconfigEntry } from './kubeconfig-files.ts';

/**
 * Returns a reader for the certificate or key given as a path in `field` or as base64 in `field-data`, or undefined if
 * neither is set.
 */
export function createPemReader<Field extends string>(
  { title, directory }: KubeconfigEntry,
  values: Readonly<Partial<Record<NoInfer<Field | `${Field}-data`>, string>>>,
  field: Field,
): (() => Buffer) | undefined {
  const [file, data] = [values[field], values[`${field}-data`]];
  if (file && data) throw new UserError(`${title} has both ${field} and ${field}-data: remove one`);
  if (file) return createFileReader(resolve(directory, file), `${field} of ${title}`);
  if (!data) return undefined;
  const pem = Buffer.from(data, 'base64');
  if (!pem.includes('-----BEGIN ')) throw new UserError(`${title}: ${field}-data must be PEM text in base64`);
  return () => pem;
}
