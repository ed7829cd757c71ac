import { readdirSync } from 'node:fs';
import { defineConfig, type OxlintOverride } from 'oxlint';

function listSubdirectories(directory: string): string[] {
  return readdirSync(directory, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? entry.name : []));
}

const PACKS = listSubdirectories('src/packs');
const COMMANDS = listSubdirectories('src/commands');

/** The directories that each directory of src/ may import. cli/ wires everything and is imported by nothing. */
const LAYERS: Record<string, string[]> = {
  core: [],
  lang: ['core'],
  schema: ['core', 'lang'],
  kinds: ['core', 'schema'],
  workspace: ['core', 'lang'],
  cluster: ['core', 'schema'],
  fleet: ['core', 'lang', 'kinds'],
  render: ['core', 'lang', 'schema', 'kinds', 'workspace', 'fleet'],
  engine: ['core', 'render'],
  config: ['core', 'schema', 'kinds', 'workspace', 'engine', 'packs'],
  report: ['core', 'engine'],
  tls: ['core', 'cluster'],
  webhook: ['core', 'engine'],
};
const PACK_IMPORTS = ['core', 'lang', 'schema', 'kinds', 'fleet', 'render', 'shared'];
const COMMAND_IMPORTS = Object.keys(LAYERS).filter((directory) => !['config', 'webhook'].includes(directory));
/** The other commands that a command may import. */
const COMMAND_DEPENDENCIES: Record<string, string[]> = { status: ['install'] };
const DIRECTORIES = [...Object.keys(LAYERS), 'packs', 'commands', 'cli'];

/** For all code, in addition to the correctness category. */
const GENERAL_RULES = [
  'no-case-declarations',
  'no-empty',
  'no-fallthrough',
  'no-prototype-builtins',
  'no-regex-spaces',
  'preserve-caught-error',
  'no-var',
  'prefer-const',
  'prefer-rest-params',
  'prefer-spread',
  'no-array-constructor',
  'no-useless-constructor',
];

/** For the code that tsc checks: typescript-eslint's strict set, less the rules in the correctness category. */
const TYPESCRIPT_RULES = [
  'no-confusing-void-expression',
  'no-deprecated',
  'no-dynamic-delete',
  'no-empty-object-type',
  'no-explicit-any',
  'no-extraneous-class',
  'no-generated-empty-object-type',
  'no-invalid-void-type',
  'no-misused-promises',
  'no-namespace',
  'no-non-null-asserted-nullish-coalescing',
  'no-non-null-assertion',
  'no-require-imports',
  'no-unnecessary-boolean-literal-compare',
  'no-unnecessary-condition',
  'no-unnecessary-template-expression',
  'no-unnecessary-type-annotations',
  'no-unnecessary-type-arguments',
  'no-unnecessary-type-assertion',
  'no-unnecessary-type-constraint',
  'no-unnecessary-type-conversion',
  'no-unnecessary-type-parameters',
  'no-unsafe-argument',
  'no-unsafe-assignment',
  'no-unsafe-call',
  'no-unsafe-class-instance-assignment',
  'no-unsafe-function-type',
  'no-unsafe-member-access',
  'no-unsafe-never',
  'no-unsafe-return',
  'only-throw-error',
  'prefer-promise-reject-errors',
  'prefer-reduce-type-parameter',
  'prefer-return-this-type',
  'related-getter-setter-pairs',
  'require-await',
  'restrict-comparison-operands',
  'unified-signatures',
  'use-unknown-in-catch-callback-variable',
];

const RULES_THAT_NEED_ANNOTATIONS = [
  'no-base-to-string',
  'no-meaningless-void-operator',
  'no-misused-spread',
  'restrict-template-expressions',
  'unbound-method',
];

function restrictImports(directory: string, candidates: string[], allowed: string[]): OxlintOverride {
  const forbidden = candidates.filter((name) => !allowed.includes(name));
  const patterns = [{ regex: `^(\\.\\./)+(${forbidden.join('|')})/`, message: 'Imports point one way: see LAYERS.' }];
  if (directory !== 'cluster') patterns.push({ regex: '^@kubernetes/', message: 'Only cluster/ uses the client.' });
  return { files: [`src/${directory}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

export default defineConfig({
  options: { typeAware: true },
  plugins: ['typescript', 'oxc', 'import'],
  categories: { correctness: 'error' },
  ignorePatterns: ['dist', 'src/schema/generated', 'test/fixtures'],
  rules: {
    ...Object.fromEntries(GENERAL_RULES.map((rule) => [rule, 'error'])),
    'typescript/require-array-sort-compare': 'off',
    'import/no-cycle': ['error', { ignoreTypes: false }],
    'import/namespace': ['error', { allowComputed: true }],
  },
  overrides: [
    {
      files: ['{src,scripts,bench,test/support}/**/*.ts'],
      rules: {
        ...Object.fromEntries(TYPESCRIPT_RULES.map((rule) => [`typescript/${rule}`, 'error'])),
        'typescript/ban-ts-comment': 'error',
        'typescript/explicit-function-return-type': ['error', { allowExpressions: true }],
        'typescript/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
        'typescript/restrict-plus-operands': [
          'error',
          {
            allowAny: false,
            allowBoolean: false,
            allowNullish: false,
            allowNumberAndString: false,
            allowRegExp: false,
          },
        ],
        'typescript/restrict-template-expressions': [
          'error',
          { allowAny: false, allowBoolean: false, allowNullish: false, allowRegExp: false },
        ],
        'typescript/return-await': ['error', 'error-handling-correctness-only'],
      },
    },
    {
      // These files have no type annotations, and tsc does not check them.
      files: ['test/{unit,e2e}/**', '**/*.{mjs,cjs}'],
      rules: Object.fromEntries(RULES_THAT_NEED_ANNOTATIONS.map((rule) => [`typescript/${rule}`, 'off'])),
    },
    { files: ['examples/**/*.test.mjs'], rules: { 'typescript/no-floating-promises': 'off' } },
    ...Object.entries(LAYERS).map(([directory, allowed]) =>
      restrictImports(directory, DIRECTORIES, [directory, ...allowed]),
    ),
    ...PACKS.map((pack) => restrictImports(`packs/${pack}`, [...DIRECTORIES, ...PACKS], [...PACK_IMPORTS, pack])),
    ...COMMANDS.map((command) =>
      restrictImports(
        `commands/${command}`,
        [...DIRECTORIES, ...COMMANDS],
        [...COMMAND_IMPORTS, command, ...(COMMAND_DEPENDENCIES[command] ?? [])],
      ),
    ),
  ],
});
