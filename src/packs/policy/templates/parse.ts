import type { Budget } from '../../../core/budget.ts';
import { asWarning, forbidden, invalid, restingOn, redactFindingValue, type Finding } from '../../../core/finding.ts';
import { HUB_DELIMITERS, MANAGED_DELIMITERS } from '../../../kinds/policy-template-values.ts';
import { parseTemplate } from '../../../lang/go-template/parser.ts';
import type { Template, TemplateError } from '../../../lang/go-template/tree.ts';
import { findDoubleQuoteCause, type ScalarLocation, type YamlText } from './yaml-text.ts';

/** The component that renders a template: first the hub, then the managed cluster. */
export type RenderStage = 'hub' | 'managed';

const DELIMITERS = { hub: HUB_DELIMITERS, managed: MANAGED_DELIMITERS };
/** By error code, matches the actions that open, continue or close a block, or that declare a variable. */
const STRUCTURE = {
  unbalanced: /\{\{(?:- )?\s*(?:if|range|with|else|end|define|block)\b/g,
  'undefined-variable': /:=/g,
};

export function formatTemplateLocation(stage: RenderStage, { line }: ScalarLocation): string {
  return `line ${line} of the ${stage === 'hub' ? 'hub ' : ''}template`;
}

/**
 * Returns a denial at `location`.
 * @param value The invalid value. It is not added to `message`, since a template may contain a secret.
 */
export function createTemplateViolation(
  location: ScalarLocation,
  value: string,
  message: string,
  violationType: 'invalid' | 'forbidden' = 'invalid',
): Finding {
  const finding =
    violationType === 'invalid'
      ? redactFindingValue(invalid(location.at, '', ''), message)
      : forbidden(location.at, message);
  return { ...finding, value, offset: location.offset, code: location.code };
}

/**
 * Parses `text` with the delimiters of `stage`. Returns neither a template nor a violation if the result depends on the
 * output of Helm or the hub.
 */
export function parseStage(
  text: YamlText,
  stage: RenderStage,
  budget: Budget,
): { template?: Template; violation?: Finding } {
  const options = { delimiters: DELIMITERS[stage], budget };
  const { template, error } = parseTemplate(text.plain, options);
  const quoted = text.toQuotedText(budget);
  const actual = quoted.text === text.plain ? error : parseTemplate(quoted.text, options).error;
  if (!actual || actual.code === 'too-deep') return { template };
  // Prefers the error in the unquoted source text, which is easier to understand.
  return {
    template,
    violation: error
      ? createSyntaxViolation(text, stage, error)
      : createQuotingViolation(text, stage, quoted.getSourceOffset(actual.offset)),
  };
}

function createSyntaxViolation(text: YamlText, stage: RenderStage, error: TemplateError): Finding | undefined {
  const { plain, tokens } = text;
  const [left, right] = DELIMITERS[stage];
  const { code } = error;
  if (code === 'too-deep' || code === 'unknown-function') return undefined;
  const startOffset = Math.max(plain.lastIndexOf(left, error.offset), 0);
  const endOffset = plain.indexOf(right, error.offset);
  const action = plain.slice(startOffset, endOffset < 0 ? undefined : endOffset);
  if (code === 'syntax' && mayPrintSyntax(action, text)) return undefined;

  // An unclosed action extends into the following lines, or into the next field.
  const isUnclosed =
    text.getPartAt(startOffset).scalar !== text.getPartAt(error.offset).scalar ||
    (code === 'syntax' && isUnclosedAction(action, error.offset - startOffset, left, endOffset));
  const location = text.getLocationAt(isUnclosed ? startOffset : error.offset);
  const safeMessage = text.isConfidentialAt(error.offset) ? error.redactedMessage : error.message;
  const message = isUnclosed ? `this action is never closed with ${right}` : tokens.replaceAll(safeMessage);
  const violation = createTemplateViolation(
    location,
    error.unredactedMessage,
    `${formatTemplateLocation(stage, location)} does not parse: ${message}`,
  );
  if (code === 'syntax') return violation;

  // Lines that a chart outputs, and actions that the hub outputs, may supply the missing action or variable.
  const mayOutputActions = text.scalars.some(
    (scalar) => tokens.hasBlockToken(scalar.text) || (scalar.afterHub && hasHubGeneratedActions(scalar.text)),
  );
  if (mayOutputActions || (code === 'undefined-variable' && tokens.occursIn(error.unredactedMessage))) return undefined;
  const scalarViolation = restingOn(violation, location.at);
  return isPrintedTogether(text, STRUCTURE[code], error.offset) ? scalarViolation : asWarning(scalarViolation);
}

/**
 * Returns whether `errorAt` is on a later line than the start of `action`, and no delimiter closes `action` before the
 * next one opens.
 */
function isUnclosedAction(action: string, errorAt: number, left: string, endOffset: number): boolean {
  return action.lastIndexOf('\n', errorAt) >= 0 && (endOffset < 0 || action.includes(left, errorAt));
}

/** Returns whether an earlier rendering stage outputs part of `action` outside its string literals. */
function mayPrintSyntax(action: string, { tokens }: YamlText): boolean {
  return tokens.occursIn(action) && tokens.occursIn(action.replace(/"[^"\n]*"|`[^`]*`/g, ''));
}

function hasHubGeneratedActions(text: string): boolean {
  const [left, right] = HUB_DELIMITERS;
  return text
    .split(left)
    .slice(1)
    .some((part) => part.split(right, 1)[0]?.includes('{{'));
}

/** Returns false if the error requires a combination of hub branches that may never occur. */
function isPrintedTogether(text: YamlText, structure: RegExp, error: number): boolean {
  const errorPart = text.getPartAt(error);
  return text.scalars.every((scalar) => {
    const { afterHub } = scalar;
    if (!afterHub) return true;
    const offsets = [...afterHub.text.matchAll(structure)].map(({ index }) => index);
    if (scalar === errorPart.scalar) offsets.push(errorPart.within);
    return afterHub.isCertain(offsets.map((offset) => ({ offset, is: 'scalar' })));
  });
}

/** Returns the violation for a template that is valid in its source form, and fails to parse after YAML quoting. */
function createQuotingViolation(text: YamlText, stage: RenderStage, offset: number): Finding {
  const { scalar, within } = text.getPartAt(offset);
  const cause = findDoubleQuoteCause(scalar.text);
  const action = text.getLocationAt(offset);
  const messagePrefix = `${formatTemplateLocation(stage, action)} does not parse once the controller has turned the object into YAML`;
  if (cause < 0) {
    const message = `${messagePrefix}, which doubles each ' in this string; use " or \` in the action, or write the string as a | block`;
    return createTemplateViolation(action, 'single-quoted', message);
  }
  const location = text.getLocationAt(offset - within + cause);
  const characterDescription = { ' ': 'the space at the end of', '\t': 'the tab in', '\r': 'the carriage return in' }[
    scalar.text.charAt(cause)
  ];
  const message = `${messagePrefix}: ${characterDescription ?? 'the emoji or control character in'} line ${location.line} makes it escape each quote and line break in this string; remove that character`;
  return restingOn(createTemplateViolation(location, 'double-quoted', message), location.at);
}
