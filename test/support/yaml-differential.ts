// Compares fleetgate's YAML parser with kubectl's.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseDocument } from '../../src/lang/yaml/parse.ts';
import { splitDocuments, Source } from '../../src/lang/yaml/source.ts';
import { ParseError } from '../../src/lang/yaml/values.ts';
import { removeDirectory, runProgram, createTempDirectory } from './processes.ts';
import { getToolPath } from './tools.ts';

export type ParseResult = { readonly value: unknown } | { readonly error: string };

/** Returns a manifest named `case-INDEX` that defines the anchor `x` and ends with `v:` followed by `fragment`. */
export function createManifest(fragment: string, index: number): string {
  return `apiVersion: v1\nkind: Sample\nmetadata: {name: case-${index}, labels: &x {a: b}}\nv:${fragment}`;
}

/** Parses the manifests of `createManifest` in one kubectl process, which continues after a file that it rejects. */
export async function parseWithKubectl(manifests: readonly string[]): Promise<ParseResult[]> {
  const directory = createTempDirectory();
  manifests.forEach((text, index) => writeFileSync(join(directory, `case-${index}.yaml`), text));
  const args = ['label', '--local', '--overwrite', '-f', directory, 'a=b', '-o', 'json'];
  const { stdout, stderr } = await runProgram(getToolPath('kubectl'), args);
  removeDirectory(directory);
  const results = new Map<string, ParseResult>();
  const objects = JSON.parse(`[${stdout.replaceAll('\n}\n{', '},{')}]`) as { metadata: { name: string } }[];
  for (const value of objects) results.set(value.metadata.name, { value });
  for (const [, name = '', error = ''] of stderr.matchAll(/(case-\d+)\.yaml"?: (.*)/g)) results.set(name, { error });
  return manifests.map((_text, index) => {
    const result = results.get(`case-${index}`);
    if (!result) throw new Error(`kubectl printed neither an object nor an error for case-${index}: ${stderr}`);
    return result;
  });
}

/** Returns the first document of `manifest`, or the first error in any document. */
export function parseWithFleetgate(manifest: string): ParseResult {
  try {
    return { value: splitDocuments(new Source('', manifest)).map(({ text }) => parseDocument(text).value)[0] };
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    return { error: error.message };
  }
}
