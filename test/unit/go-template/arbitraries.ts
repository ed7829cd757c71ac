import * as fc from 'fast-check';

/** The only functions that the generated templates call intentionally. Helm defines all of them. */
export const FUNCTIONS = new Set(['default', 'quote', 'toYaml']);

const pickWord = (text: string) => fc.constantFrom(...text.split(' '));
const concatArbitraries = (parts: fc.Arbitrary<string>[]) => fc.tuple(...parts).map((texts) => texts.join(''));
const repeatArbitrary = (part: fc.Arbitrary<string>, minLength: number, maxLength: number, separator = '') =>
  fc.array(part, { minLength, maxLength }).map((texts) => texts.join(separator));
const assignWeight = (arbitrary: fc.Arbitrary<string>, weight: number) => ({ arbitrary, weight });
const createConstant = fc.constant;

export const numberLike = concatArbitraries([
  fc.constantFrom('', '', '+', '-'),
  pickWord('0 1 9 . 0x 0X 0b 0o 1e 0x1p 9223372036854775807 9223372036854775808 18446744073709551616'),
  repeatArbitrary(pickWord('0 1 7 8 f _ . e p + - i 308 1023'), 0, 4),
]);

export const quotedLike = fc
  .tuple(
    pickWord('" \' `'),
    repeatArbitrary(
      pickWord('a é 😀 }} \\ \\n \\" \\\' \\x4 \\xff \\377 \\400 \\u00e9 \\ud800 \\U0010ffff \\U00110000 \\q \n'),
      0,
      2,
    ),
  )
  .map(([quoteCharacter, inner]) => quoteCharacter + inner + quoteCharacter);

const space = fc.constantFrom(' ', ' ', ' ', '  ', '\n', '\t', '\r\n');
const generateAction = (content: fc.Arbitrary<string>) =>
  concatArbitraries([fc.constantFrom('{{', '{{ ', '{{- '), content, fc.constantFrom('}}', ' }}', ' -}}', '  -}}')]);

const { body } = fc.letrec<Record<'operand' | 'pipeline' | 'node' | 'body', string>>((tie) => {
  const declaration = fc.constantFrom('', '', '', '$x := ', '$x:=', '$y = ');
  const generateHeader = (keyword: string) =>
    generateAction(concatArbitraries([createConstant(keyword), space, declaration, tie('pipeline')]));
  const elseClause = repeatArbitrary(concatArbitraries([generateAction(createConstant('else')), tie('body')]), 0, 1);
  const end = generateAction(createConstant('end'));
  const generateBranchChain = (keyword: string) =>
    concatArbitraries([
      generateHeader(keyword),
      tie('body'),
      repeatArbitrary(concatArbitraries([generateHeader(`else ${keyword}`), tie('body')]), 0, 2),
      elseClause,
      end,
    ]);
  return {
    operand: fc.oneof(
      { maxDepth: 2 },
      assignWeight(pickWord('. .a .a.b .é_1 $ $.a true nil 1 -2.5 0x1F 1+2i "s" `r` \'c\' len default quote.a'), 30),
      assignWeight(pickWord('$x $x.a $y'), 1),
      assignWeight(concatArbitraries([createConstant('('), tie('pipeline'), pickWord(') ).a')]), 4),
    ),
    pipeline: concatArbitraries([
      repeatArbitrary(tie('operand'), 1, 3, ' '),
      repeatArbitrary(pickWord('|quote |toYaml |.a |(1) |len'), 0, 2, ' '),
    ]),
    node: fc.oneof(
      { maxDepth: 2 },
      assignWeight(fc.constantFrom('a: ', '\n', ' ', '}}', '{ {', '-'), 4),
      assignWeight(generateAction(concatArbitraries([declaration, tie('pipeline')])), 6),
      assignWeight(fc.constantFrom('{{/* {{ */}}', '{{- /* a\nb */ -}}', '{{template "t"}}', '{{template `t` .}}'), 2),
      assignWeight(generateBranchChain('if'), 2),
      assignWeight(generateBranchChain('with'), 1),
      assignWeight(
        concatArbitraries([
          generateAction(pickWord('range range\t$x\t:= range\t$x,$y:=').map((clause) => `${clause} .`)),
          tie('body'),
          elseClause,
          end,
        ]),
        2,
      ),
      assignWeight(generateAction(pickWord('break continue')), 1),
      assignWeight(
        concatArbitraries([generateAction(pickWord('define\t"t" define\t`u` block\t"t"\t.')), tie('body'), end]),
        1,
      ),
    ),
    body: repeatArbitrary(tie('node'), 0, 3),
  };
});

const insertion = fc.oneof(
  pickWord('{{ }} {{- -}} - ( ) | , = := : . $ $x " \' ` \\ /* */ 1 _ é € “ \u00a0 [ % if else with end define nil'),
  pickWord('{{end}} {{else}} {{break}} {{else\tif\t1}} {{else\twith\t1}}'),
  space,
  createConstant(''),
);

/** Mostly valid templates, with up to two random mutations. */
export const templateLike = fc.oneof(
  assignWeight(
    fc
      .tuple(body, fc.array(fc.tuple(fc.noBias(fc.nat(9999)), fc.nat(2), insertion), { maxLength: 2 }))
      .map(([template, edits]) =>
        edits.reduce((edited, [position, length, inserted]) => {
          const index = position % (edited.length + 1);
          return edited.slice(0, index) + inserted + edited.slice(index + length);
        }, template),
      ),
    6,
  ),
  assignWeight(generateAction(numberLike), 1),
  assignWeight(generateAction(quotedLike), 1),
);
