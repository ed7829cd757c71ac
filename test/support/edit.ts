import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { createTempDirectory, type ProcessResult } from './processes.ts';

/** Transforms the editor's buffer before it is saved. */
export type EditStep = (buffer: string) => string;

export interface EditResult extends ProcessResult {
  /** The initial buffer of each editor invocation. */
  readonly buffers: readonly string[];
}

const EDITOR_SCRIPT = fileURLToPath(new URL('editor.mjs', import.meta.url));

/**
 * Calls `runCommand` with an editor that applies `steps`. After the last step it saves the buffer unchanged, which ends
 * the edit.
 */
export async function runWithEditor(
  steps: readonly EditStep[],
  runCommand: (env: NodeJS.ProcessEnv) => Promise<ProcessResult>,
): Promise<EditResult> {
  const buffers: string[] = [];
  const server = createServer((request, response) => {
    void text(request)
      .then((buffer) => {
        const step = steps[buffers.push(buffer) - 1];
        response.end(step ? step(buffer) : buffer);
      })
      .finally(() => response.end());
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const editor = `"${process.execPath}" "${EDITOR_SCRIPT}" http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  try {
    // kubectl leaves a copy of a denied edit in TMPDIR.
    return {
      ...(await runCommand({ KUBE_EDITOR: editor, OC_EDITOR: editor, TMPDIR: createTempDirectory() })),
      buffers,
    };
  } finally {
    server.close();
  }
}
