import { getRuleKinds, getRuleResources, type Pack } from '../core/pack.ts';
import { getRuleOperations, type Operation, type Rule } from '../core/rule.ts';
import { listRuleCommands, shouldRunRule } from '../core/targets.ts';
import { formatList } from '../core/text.ts';
import { getRuleMode, type Enforcement, type Mode } from '../engine/enforcement.ts';

/** The metadata that `rules`, `explain` and the rule reference show for a rule. `rules -o json` serializes it. */
export interface RuleMetadata {
  readonly id: string;
  readonly pack: string;
  readonly mode: Mode;
  readonly defaultMode: Mode;
  readonly summary: string;
  readonly why: string | null;
  readonly subject: string;
  readonly kinds: readonly { readonly group: string; readonly kind: string }[];
  readonly operations: readonly Operation[];
  readonly validates: boolean;
  readonly mutates: boolean;
  readonly runsIn: readonly ('serve' | 'check' | 'audit')[];
  /** The kinds whose objects it looks up. */
  readonly reads: readonly string[];
  readonly asksPermission: boolean;
  /** Whether it also validates embedded objects, in every command that validates those. */
  readonly judgesEmbedded: boolean;
}

export function getRuleMetadata(pack: Pack, rule: Rule, enforcement: Enforcement = {}): RuleMetadata {
  const { id, summary, why = null, severity: defaultMode = 'deny', asksPermission = false } = rule;
  return {
    id,
    pack: pack.name,
    mode: getRuleMode(rule, pack, enforcement),
    defaultMode,
    summary,
    why,
    subject: rule.subject.name,
    kinds: getRuleKinds(pack, rule).map(({ group, kind }) => ({ group, kind })),
    operations: getRuleOperations(rule),
    validates: rule.check !== undefined || rule.reportsLimits === true,
    mutates: rule.mutate !== undefined,
    runsIn: listRuleCommands(rule),
    reads: [...new Set(getRuleResources(rule).map(({ kind }) => kind))],
    asksPermission,
    judgesEmbedded: shouldRunRule(rule, 'embedded', 'validate', 'CREATE'),
  };
}

/**
 * Returns `mode`, or "mutate" for a rule in `deny` or `warn` mode that only mutates, and so neither denies nor warns.
 */
export function getRuleEffect({ mode, validates }: RuleMetadata): string {
  return validates || mode === 'off' || mode === 'audit' ? mode : 'mutate';
}

/** Returns the label and text of each detail that applies to the rule. */
export function listRuleDetails(metadata: RuleMetadata): [label: string, text: string][] {
  const { mode, defaultMode, kinds, operations, runsIn: commands, reads, validates, mutates } = metadata;
  const defaultNote = mode === defaultMode ? '' : ` (default: ${getRuleEffect({ ...metadata, mode: defaultMode })})`;
  const operationList = formatList(
    operations.map((operation) => operation.toLowerCase()),
    'and',
  );
  const details: [string, string][] = [
    ['Mode', `${getRuleEffect(metadata)}${defaultNote}${validates && mutates ? ', and it mutates' : ''}`],
    [
      'Kinds',
      [...new Set(kinds.map(({ kind }) => kind))].join(', ') ||
        (metadata.judgesEmbedded || commands.includes('serve') || commands.includes('audit')
          ? 'every covered or embedded object'
          : 'any'),
    ],
    [
      'Runs in',
      commands.map((command) => (command === 'serve' ? `serve (${operationList})` : command)).join(', ') +
        (metadata.judgesEmbedded && !commands.includes('serve') ? '; for embedded objects also serve and audit' : ''),
    ],
    ['Reads', [...reads, ...(metadata.asksPermission ? ["the user's permissions"] : [])].join(', ')],
  ];
  return details.filter(([, text]) => text !== '');
}
