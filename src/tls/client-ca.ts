import type { Logger } from 'pino';
import { UserError } from '../core/errors.ts';
import { PolledFiles, readFileIfExists } from './polled-files.ts';
import { joinPem, parseCertificates } from './x509.ts';

/**
 * Polls `file` for the CAs that may sign a client certificate, as PEM. The value is never empty, because Node would
 * then trust the public CAs.
 */
export async function watchClientCa(file: string, log: Logger): Promise<PolledFiles<string | undefined, string>> {
  const readCaFile = (): Promise<string | undefined> => readFileIfExists(file);
  const parseCaFile = (text: string | undefined): string => {
    if (text === undefined) throw new UserError(`${file}, the file of --client-ca, is missing`);
    return joinPem(parseCertificates(text, file));
  };
  return new PolledFiles({ name: 'client CA', read: readCaFile, parse: parseCaFile }, await readCaFile(), log);
}
