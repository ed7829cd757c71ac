import type { Command } from 'commander';
import { createColors } from '../core/colors.ts';
import { loadSetup, type Setup } from '../config/setup.ts';
import { UserError } from '../core/errors.ts';
import type { Pack } from '../core/pack.ts';
import type { Rule } from '../core/rule.ts';
import { formatList, findClosestMatch, quote } from '../core/text.ts';
import { describeExample, describeRule } from '../report/explanation.ts';
import { getRuleMetadata } from '../report/rule-metadata.ts';
import { testRule } from '../testing.ts';
import { createConfigOption, type ConfigFlag } from './flags.ts';
import { shouldUseColor, printLines } from './print.ts';

const MAX_SUGGESTIONS = 5;

export function defineCommand(command: Command): void {
  command.argument('<rule>', 'an id that fleetgate rules lists').addOption(createConfigOption()).action(runExplain);
}

async function runExplain(ruleArgument: string, flags: ConfigFlag): Promise<void> {
  // Accept `[id]`, the form in which a finding's message ends.
  const id = ruleArgument.replace(/^\[(.*)\]$/, '$1');
  const setup = await loadSetup(flags.config);
  const colors = createColors(shouldUseColor());
  const { pack, rule } = findRule(setup, id);
  await printLines(describeRule(getRuleMetadata(pack, rule, setup.enforcement), colors));
  if (rule.examples)
    await printLines(describeExample(rule.examples, await testRule(rule, rule.examples.failing), colors));
}

function findRule({ packs, config }: Setup, id: string): { pack: Pack; rule: Rule } {
  const packRules = packs.flatMap((pack) => pack.rules.map((rule) => ({ pack, rule })));
  const match = packRules.find(({ rule }) => rule.id === id);
  if (match) return match;

  const [packName = ''] = id.split('/');
  if (Object.hasOwn(config.packs ?? {}, packName) && !packs.some(({ name }) => name === packName))
    throw new UserError(`the config disables pack ${quote(packName)}, and so ${quote(id)}`);
  const suggestions = findSimilarRuleIds(
    id,
    packRules.map(({ rule }) => rule.id),
  ).map(quote);
  const hint = suggestions.length > 0 ? ` (did you mean ${formatList(suggestions, 'or')}?)` : '';
  throw new UserError(
    `unknown rule ${quote(id)}${hint || '; fleetgate rules lists them, and --config adds custom rules'}`,
  );
}

/**
 * Returns the `ids` that are similar to `id`. Ignores pack prefixes, which would make any two rules of one pack
 * similar.
 */
function findSimilarRuleIds(id: string, ids: readonly string[]): string[] {
  const stripPackPrefix = (ruleId: string): string => ruleId.slice(ruleId.indexOf('/') + 1);
  const name = stripPackPrefix(id);
  const closestName = findClosestMatch(name, ids.map(stripPackPrefix));
  const isSimilar = (candidateId: string): boolean =>
    closestName ? stripPackPrefix(candidateId) === closestName : name !== '' && candidateId.includes(name);
  return ids.filter(isSimilar).slice(0, MAX_SUGGESTIONS);
}
