import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { UserError } from '../core/errors.ts';
import { DISK } from './file-system.ts';

const MAX_INPUT_MIB = 256;
/**
 * Pointers that Git checks out instead of a file's content. Each is valid YAML, and would pass as a file with no
 * manifest.
 */
const POINTER_FILES: readonly (readonly [pattern: RegExp, message: string])[] = [
  [
    /^version https:\/\/\S+\/spec\/v1\r?\n(?:ext-.*\r?\n)*oid sha256:/,
    'it is a Git LFS pointer, not the content; run "git lfs pull"',
  ],
  [/^\/annex\/objects\/\S+\s*$/, 'it is a git-annex pointer, not the content; run "git annex get"'],
  [
    /^[\w./-]+\.(?:ya?ml|json)$/,
    'it is a symbolic link that Git checked out as text; set core.symlinks=true and check it out again',
  ],
];
/** From the Git LFS specification. */
const MAX_POINTER_BYTES = 1024;

export function readText(file: string, fileSystem = DISK): string {
  const bytes = fileSystem.readFile(file);
  assertSizeLimit(bytes.length);
  return decodeContent(bytes);
}

export async function readStandardInput(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    assertSizeLimit((size += chunk.length));
    chunks.push(chunk);
  }
  return decodeContent(Buffer.concat(chunks));
}

function decodeContent(bytes: Uint8Array): string {
  const text = legacyHookDecode(bytes);
  const pointer = bytes.length < MAX_POINTER_BYTES && POINTER_FILES.find(([pattern]) => pattern.test(text));
  if (pointer) throw new UserError(pointer[1]);
  return text;
}

function assertSizeLimit(byteCount: number): void {
  if (byteCount > MAX_INPUT_MIB * 2 ** 20)
    throw new UserError(`input size exceeds the limit of ${MAX_INPUT_MIB} MiB; split the input`);
}
