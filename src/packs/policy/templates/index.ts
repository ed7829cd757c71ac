import type { Rule } from '../../../core/rule.ts';
import { templateArguments, templateFunctions } from './function-rules.ts';
import { hubTemplateNamespace, hubTemplateScope } from './hub-lookups.ts';
import { rawYaml } from './raw-yaml.ts';
import { templateSyntax } from './syntax.ts';

export const TEMPLATE_RULES: readonly Rule[] = [
  templateSyntax,
  templateFunctions,
  templateArguments,
  hubTemplateNamespace,
  hubTemplateScope,
  rawYaml,
];
