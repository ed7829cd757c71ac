import type { BuiltInPack, Pack } from '../../core/pack.ts';
import { apiVersionAndKind } from './api-version-and-kind.ts';
import { duplicateKey } from './duplicate-key.ts';
import { duplicateObject } from './duplicate-object.ts';
import { generatorPaths } from './generator-paths.ts';
import { kustomizationPaths } from './kustomization-paths.ts';
import { syntax } from './syntax.ts';

const NAME = 'check';

export const checkPack = {
  name: NAME,
  create: (): Pack => ({
    name: NAME,
    summary: 'The source text of manifests, kustomizations and generators',
    rules: [apiVersionAndKind, syntax, duplicateKey, duplicateObject, kustomizationPaths, generatorPaths],
  }),
} satisfies BuiltInPack;
