import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { CONFIG_SCHEMA_FILE, generateConfigSchema } from '../../scripts/config-schema.ts';
import { loadSetup } from '../../src/config/setup.ts';

const pages = globSync(['README.md', 'CONTRIBUTING.md', 'docs/*.md']).map((file) => ({
  file,
  text: readFileSync(file, 'utf8'),
}));
const { packs } = await loadSetup(undefined);
// Neither the id under which the engine reports a limit nor the package's entry point for tests is a rule.
const ids = ['fleetgate/testing', ...packs.flatMap(({ rules }) => rules.map(({ id }) => id))];
const RULE_ID = new RegExp(`[\`[ ]((?:${packs.map(({ name }) => name).join('|')})/[a-z-]+)[\`\\]:]`, 'g');

test.each(pages)('$file links only to files that exist, and names only rules that do', ({ file, text }) => {
  const links = [...text.matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, link]) => join(dirname(file), link));
  expect(links.filter((link) => !existsSync(link))).toEqual([]);
  const mentionedIds = [...text.matchAll(RULE_ID)].map(([, id]) => id);
  expect(mentionedIds.filter((id) => !ids.includes(id))).toEqual([]);
});

test.each(pages)('$file links only to headings that exist', ({ file, text }) => {
  const listAnchors = (page) =>
    [...readFileSync(page, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const brokenLinks = [...text.matchAll(/\]\((?!https?:)([^)#]*)#([^)]+)/g)].filter(
    ([, page, anchor]) => !listAnchors(page ? join(dirname(file), page) : file).includes(anchor),
  );
  expect(brokenLinks.map(([link]) => link)).toEqual([]);
});

test.each(['billing.mjs', 'billing.test.mjs'])('the manual shows %s as it is tested', (name) => {
  expect(readFileSync('docs/own-rules.md', 'utf8')).toContain(readFileSync(`examples/own-rules/${name}`, 'utf8'));
});

test("the config's schema has every pack's settings", async () => {
  expect(readFileSync(CONFIG_SCHEMA_FILE, 'utf8')).toBe(await generateConfigSchema());
});
