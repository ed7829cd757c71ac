// The actions of a Go template that decide whether a part of its text is printed. The template is not executed.
import { hash } from 'node:crypto';

interface Action {
  readonly start: number;
  readonly end: number;
  /** Without delimiters and trim markers. */
  readonly body: string;
  readonly text: string;
}

/** The `if`, `with` or `range` branches that enclose the text from `start` to the next region. */
interface Region {
  readonly start: number;
  readonly condition: string;
}

const OPENS_BLOCK = /^(?:if|with|range|define|block)\b/;
const CHANGES_STATE = /^(?:\$\w*\s*:?=|break\b|continue\b)/;
const PRINTS_NOTHING = /^(?:(?:if|with|range|else|end|break|continue|fail)\b|\$\w*\s*:?=|\/\*)/;

/** Yields the hub's and the managed cluster's actions in order. A hub action within a managed one is part of that. */
function* scanActions(template: string): Generator<Action> {
  let [depth, start] = [0, 0];
  for (const { 0: delimiter, index } of template.matchAll(/\{\{|\}\}/g)) {
    if (delimiter === '{{' && depth++ === 0) start = index;
    if (delimiter !== '}}' || depth === 0 || --depth > 0) continue;
    const text = template.slice(start, index + 2);
    yield { start, end: index + 2, text, body: text.replace(/^\{\{(?:hub)?(?:-\s)?\s*/, '') };
  }
}

const MAX_SHARED_LENGTH = 2000;

/**
 * Returns `source` for use in the conditions of many objects. A longer one is replaced by its digest, with an action that
 * stands for a read of any label and any object, so that memory does not grow with length times objects.
 */
export function limitSharedSource(source: string): string {
  return source.length <= MAX_SHARED_LENGTH
    ? source
    : `{{hub lookup .ManagedClusterLabels hub}}${hash('sha256', source)}`;
}

/** Returns the text of all the hub's actions in `template`. */
export function extractHubActions(template: string): string {
  return template
    .split('{{hub')
    .slice(1)
    .map((part) => `{{hub${part.split('hub}}', 1).join('')}hub}}`)
    .join('');
}

/** Whether an action of `template` may print whole items of the top-level YAML list. */
export function mayPrintItems(template: string): boolean {
  const listIndent = /^ *(?=- )/m.exec(template)?.[0].length ?? Infinity;
  let [previousEnd, indent]: [number, number | undefined] = [0, 0];
  for (const { start, end, body } of scanActions(template)) {
    const gap = template.slice(previousEnd, start);
    const lastLine = gap.slice(gap.lastIndexOf('\n') + 1);
    if (lastLine.trim() !== '') indent = undefined;
    else if (gap.includes('\n') || previousEnd === 0) indent = lastLine.length;
    previousEnd = end;
    if (indent === undefined || PRINTS_NOTHING.test(body)) continue;
    const outputIndent = Number(/\bn?indent\s+(\d+)/.exec(body)?.[1] ?? indent);
    if (outputIndent <= listIndent) return true;
  }
  return false;
}

export class TemplateConditions {
  /** Whether a block is not closed, or text is printed from a `define`. `getCondition` is then not reliable. */
  readonly isIrregular: boolean;
  readonly #regions: Region[] = [{ start: 0, condition: '' }];
  /** Each assignment, `break` and `continue`, with the branches that enclose it. */
  readonly #statements: string;

  constructor(template: string) {
    const stack: string[] = [];
    let statements = '';
    let hasDefinitions = false;
    for (const { end, body, text } of scanActions(template)) {
      const enclosing = stack.at(-1) ?? '';
      hasDefinitions ||= /^(?:define|block|template)\b/.test(body);
      if (OPENS_BLOCK.test(body)) stack.push(enclosing + text);
      else if (/^else\b/.test(body)) stack.push((stack.pop() ?? '') + text);
      else if (/^end\b/.test(body)) stack.pop();
      else if (CHANGES_STATE.test(body) && statements.length <= template.length) statements += enclosing + text;
      this.#regions.push({ start: end, condition: stack.at(-1) ?? '' });
    }
    // Nested branches are repeated for each statement, so the whole template may be shorter.
    this.#statements = statements.length > template.length ? template : statements;
    this.isIrregular = hasDefinitions || stack.length > 0;
  }

  /**
   * Returns the source that decides whether the text at `offsets` is printed, and what `expressions` evaluate to. It is
   * '' for text that is always printed.
   */
  getCondition(offsets: readonly number[], expressions: string): string {
    const branches = new Set(offsets.map((offset) => this.#findRegion(offset).condition));
    const condition = [...branches].join('') + expressions;
    return /\$|\brange\b/.test(condition) ? condition + this.#statements : condition;
  }

  #findRegion(offset: number): Region {
    let [low, high] = [0, this.#regions.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((this.#regions[middle]?.start ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return this.#regions[low] ?? { start: 0, condition: '' };
  }
}
