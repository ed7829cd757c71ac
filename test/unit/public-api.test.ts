import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const page = readFileSync('docs/own-rules.md', 'utf8');

/** Returns the names that the page's examples import from `specifier`. */
function listImportedNames(specifier: string) {
  const imports = page.matchAll(new RegExp(`^import \\{ (.+) \\} from '${specifier}';$`, 'gm'));
  return [...imports].flatMap(([, names]) => names!.split(', '));
}

/** Returns the functions in the first column of the table of helpers. */
function listHelperNames() {
  const table = /^\| Function .*\n((?:\|.*\n)+)/m.exec(page)![1]!;
  const firstColumn = table.match(/^\|[^|]+/gm)!.join();
  return [...firstColumn.matchAll(/`(\w+)\(/g)].map(([, name]) => name!);
}

test.each([
  ['fleetgate', ['Path', ...listHelperNames()]],
  ['fleetgate/testing', []],
])('%s exports exactly the names that docs/own-rules.md documents', async (specifier, otherNames) => {
  const documented = new Set([...listImportedNames(specifier), ...otherNames]);
  expect(Object.keys(await import(specifier)).sort()).toEqual([...documented].sort());
});
