import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';
import { BUILT_IN_PACKS, loadSetup } from '../src/config/setup.ts';
import type { Pack } from '../src/core/pack.ts';
import type { Rule } from '../src/core/rule.ts';
import { formatCause } from '../src/report/format.ts';
import { listRuleDetails, getRuleMetadata } from '../src/report/rule-metadata.ts';
import { testRule } from '../src/testing.ts';

export const REFERENCE_FILE = fileURLToPath(new URL('../docs/rules.md', import.meta.url));

const INTRODUCTION = `<!-- Generated from the rules by "npm run docs". Do not edit. -->

# Rules

\`fleetgate rules\` lists the rules with the modes that your [config](configuration.md) gives them; \`-o json\` prints all their metadata.
\`fleetgate explain RULE\` prints one with a failing example and its fix.

| Default mode | Effect |
|---|---|
| deny | Denies what is certain to fail. It may also warn about what probably will. |
| warn | Never denies. |
| mutate | Changes the object, and never denies. |`;

/** Returns the text of docs/rules.md. */
export async function generateRuleReference(): Promise<string> {
  const { packs } = await loadSetup(undefined);
  const contents = packs
    .map(({ name, summary = '' }) => `- [${name}](#${name}): ${escapeMarkdown(summary)}`)
    .join('\n');
  const sections = await Promise.all(packs.map(formatPackSection));
  const options = { ...(await resolveConfig(REFERENCE_FILE)), filepath: REFERENCE_FILE };
  return format([INTRODUCTION, contents, ...sections].join('\n\n'), options);
}

async function formatPackSection(pack: Pack): Promise<string> {
  const rules = await Promise.all(pack.rules.map((rule) => formatRuleSection(pack, rule)));
  return [`## ${pack.name}`, ...formatSettingsTable(pack), ...rules].join('\n\n');
}

function formatSettingsTable({ name }: Pack): string[] {
  const settings = Object.entries(BUILT_IN_PACKS.find((pack) => pack.name === name)?.settings ?? {});
  const rows = settings.map(
    ([key, { description, default: value }]) =>
      `| \`packs.${name}.${key}\` | ${escapeMarkdown(description)} | ${value === undefined ? 'none' : `\`${JSON.stringify(value)}\``} |`,
  );
  return rows.length === 0 ? [] : [['| Setting | Meaning | Default |', '|---|---|---|', ...rows].join('\n')];
}

async function formatRuleSection(pack: Pack, rule: Rule): Promise<string> {
  const details = listRuleDetails(getRuleMetadata(pack, rule)).map(
    ([label, text]) => `**${label}:** ${escapeMarkdown(text)}.`,
  );
  const [finding] = rule.examples ? (await testRule(rule, rule.examples.failing)).findings : [];
  const example = finding ? [`> ${escapeMarkdown(formatCause(finding))}`] : [];
  return [`### ${rule.id}`, escapeMarkdown(`${rule.summary} ${rule.why ?? ''}`), details.join(' '), ...example].join(
    '\n\n',
  );
}

/** Escapes the Markdown metacharacters in `text`, except in code spans. */
function escapeMarkdown(text: string): string {
  return text.replace(/`[^`]*`|[\\*_<[$~]/g, (match) => (match.length > 1 ? match : `\\${match}`));
}
