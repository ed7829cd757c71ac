import { Option, type Command } from 'commander';
import { loadSetup } from '../config/setup.ts';
import { UserError } from '../core/errors.ts';
import { formatList, escapeControlCharacters, quote } from '../core/text.ts';
import { formatJsonItems } from '../report/json-lines.ts';
import { getRuleEffect, getRuleMetadata, type RuleMetadata } from '../report/rule-metadata.ts';
import { createConfigOption, type ConfigFlag } from './flags.ts';
import { printLines } from './print.ts';

interface RulesFlags extends ConfigFlag {
  readonly output: 'text' | 'json';
}

export function defineCommand(command: Command): void {
  command
    .argument('[pack]', 'list only the rules of this pack')
    .addOption(new Option('-o, --output <format>', 'output format').choices(['text', 'json']).default('text'))
    .addOption(createConfigOption())
    .action(runRules);
}

async function runRules(packName: string | undefined, { config, output }: RulesFlags): Promise<void> {
  const { packs, enforcement } = await loadSetup(config);
  const packNames = packs.map((pack) => pack.name);
  if (packName !== undefined && !packNames.includes(packName))
    throw new UserError(`no enabled pack is named ${quote(packName)}; give ${formatList(packNames, 'or')}`);
  const rules = packs
    .filter((pack) => pack.name === (packName ?? pack.name))
    .flatMap((pack) => pack.rules.map((rule) => getRuleMetadata(pack, rule, enforcement)));
  await printLines(
    output === 'json' ? ['[', ...formatJsonItems(rules, (facts) => facts), ']'] : formatRuleTable(rules),
  );
}

function formatRuleTable(rules: readonly RuleMetadata[]): string[] {
  const width = rules.reduce((maxWidth, { id }) => Math.max(maxWidth, id.length), 0);
  const formatRow = (id: string, mode: string, summary: string): string =>
    `${id.padEnd(width)}  ${mode.padEnd('mutate'.length)}  ${escapeControlCharacters(summary)}`;
  return [
    formatRow('RULE', 'MODE', 'SUMMARY'),
    ...rules.map((facts) => formatRow(facts.id, getRuleEffect(facts), facts.summary)),
  ];
}
