import type { Node, Operand, Pipeline, Template } from '../../../lang/go-template/tree.ts';

/** A function call in a template. */
export interface TemplateCall {
  readonly name: string;
  readonly offset: number;
  readonly args: readonly Operand[];
  /** Whether the call receives an additional argument through a `|`. */
  readonly isPiped: boolean;
  /** Whether execution may not reach it: in a branch, a loop, a definition, or a later operand of `and` or `or`. */
  readonly isConditional: boolean;
}

function isShortCircuit(operand: Operand): boolean {
  return operand.type === 'function' && (operand.name === 'and' || operand.name === 'or');
}

export function collectTemplateCalls({ body, definitions }: Template): TemplateCall[] {
  const calls: TemplateCall[] = [];
  const visitPipeline = (pipeline: Pipeline | undefined, isInBranch: boolean): void =>
    pipeline?.commands.forEach((command, commandIndex) =>
      command.forEach((operand, position) => {
        const isConditional = isInBranch || (position > 1 && isShortCircuit(command[0]));
        if (operand.type === 'parentheses') visitPipeline(operand.pipeline, isConditional);
        if (operand.type !== 'function') return;
        // A function that is an argument, or is followed by a field, is called without arguments.
        const receivesArguments = position === 0 && operand.fields.length === 0;
        calls.push({
          name: operand.name,
          offset: operand.start,
          args: receivesArguments ? command.slice(1) : [],
          isPiped: receivesArguments && commandIndex > 0,
          isConditional,
        });
      }),
    );
  const visitNodes = (nodes: readonly Node[], isInBranch: boolean): void => {
    for (const node of nodes) {
      if ('pipeline' in node) visitPipeline(node.pipeline, isInBranch);
      for (const [index, branch] of ('branches' in node ? node.branches : []).entries()) {
        visitPipeline(branch.condition, isInBranch || index > 0);
        visitNodes(branch.body, true);
      }
    }
  };
  visitNodes(body, false);
  for (const definition of definitions.values()) visitNodes(definition, true);
  return calls;
}
