// Both rules only warn: the functions differ between releases, and an unreachable call has no effect.
import { warning, type Finding } from '../../../core/finding.ts';
import { defineRule } from '../../../core/rule.ts';
import { didYouMean, formatCount, quote, REDACTED } from '../../../core/text.ts';
import { createValueExamples } from './examples.ts';
import { FUNCTIONS } from './functions.ts';
import { formatTemplateLocation } from './parse.ts';
import { goTemplates, type LocatedCall } from './subject.ts';

/** Text with more invalid calls than this is probably not a policy template, so further warnings are omitted. */
const MAX_REPORTED_CALLS = 50;

function collectCallWarnings(
  calls: readonly LocatedCall[],
  getCallError: (call: LocatedCall) => string | undefined,
): Finding[] {
  const findings: Finding[] = [];
  for (const call of calls) {
    const callError = getCallError(call);
    if (callError === undefined) continue;
    const location = call.getLocation();
    const finding = warning(location.at, `${formatTemplateLocation(call.stage, location)}: ${callError}`);
    if (
      findings.push({ ...finding, value: call.name, offset: location.offset, code: location.code }) ===
      MAX_REPORTED_CALLS
    )
      break;
  }
  return findings;
}

function getAvailabilityError({ name, stage, inObjectTemplate, isConfidential }: LocatedCall): string | undefined {
  if (name === 'hub') return 'a hub template starts with {{hub and ends with hub}}, with no space inside either';
  if (name === 'env' || name === 'expandenv') return `the controllers do not allow ${name}`;
  if (name === 'protect' && stage !== 'hub') return 'protect works only in a hub template';
  if (name === 'skipObject' && !inObjectTemplate)
    return "skipObject works only in a managed cluster's template in object-templates";
  if (FUNCTIONS.has(name)) return undefined;
  const suggestion =
    didYouMean(name, FUNCTIONS.keys()) || '; if the braces are meant for another program, write {{ "{{" }}';
  return `there is no function ${isConfidential() ? REDACTED : quote(name)}${stage === 'hub' && suggestion.startsWith(';') ? '' : suggestion}`;
}

export const templateFunctions = defineRule({
  id: 'policy/template-functions',
  summary: "A policy's templates should call only functions that the controllers have.",
  why: 'One unknown function makes the whole template fail, on every cluster.',
  subject: goTemplates,
  severity: 'warn',
  examples: createValueExamples('{{ fromConfigmap "shop" "web" "color" }}', '{{ fromConfigMap "shop" "web" "color" }}'),
  check: ({ calls }) => collectCallWarnings(calls, getAvailabilityError),
});

function getArgumentCountError({ name, args, unknownArguments, isPiped }: LocatedCall): string | undefined {
  const arity = FUNCTIONS.get(name);
  // An earlier rendering stage may output any number of arguments.
  if (!arity || unknownArguments.some(({ type }) => type === 'function')) return undefined;
  const count = args.length + Number(isPiped);
  if (count === arity.minCount || (count > arity.minCount && arity.isVariadic)) return undefined;
  const expectedArguments = `${arity.isVariadic ? 'at least ' : ''}${formatCount(arity.minCount, 'argument')}`;
  return `${name} takes ${expectedArguments}, and gets ${count}${isPiped ? ', counting the one from "|"' : ''}`;
}

export const templateArguments = defineRule({
  id: 'policy/template-arguments',
  summary: "A function in a policy's template should get the number of arguments that it takes.",
  why: 'The template parses, and fails on each cluster where the call is reached.',
  subject: goTemplates,
  severity: 'warn',
  examples: createValueExamples('{{ fromConfigMap "web" "color" }}', '{{ fromConfigMap "shop" "web" "color" }}'),
  check: ({ calls }) => collectCallWarnings(calls, getArgumentCountError),
});
