// Seeded YAML documents that concentrate on the syntax where parsers disagree.
import * as fc from 'fast-check';

type TextArbitrary = fc.Arbitrary<string>;

function pickValue(...values: string[]): TextArbitrary {
  return fc.constantFrom(...values);
}

function pickWord(words: string): TextArbitrary {
  return pickValue(...words.split(' '));
}

/** Yields `common` in most cases, and otherwise one of `rare`. */
function pickWeighted(common: string, ...rare: string[]): TextArbitrary {
  return fc.oneof({ weight: 6, arbitrary: fc.constant(common) }, { weight: 1, arbitrary: pickValue(...rare) });
}

function joinParts(...parts: TextArbitrary[]): TextArbitrary {
  return fc.tuple(...parts).map((texts) => texts.join(''));
}

function repeatPart(part: TextArbitrary, minLength: number, maxLength: number, separator = ''): TextArbitrary {
  return fc.array(part, { minLength, maxLength }).map((texts) => texts.join(separator));
}

const number = repeatPart(pickWord('0 1 7 9 _ . e E + - x o b 0x 0b 0o 0X f : 1e3 99999999999 ffffffffffff'), 1, 5);
const plainScalar = fc.oneof(
  pickWord('a b word yes No ~ null - -- -f --x=1 a: :a a:b a?b ? ?a a#b a,b a- = << *x *y .inf 2026-01-01 a\\ é 😀'),
  pickValue('a b', 'a -', 'a - b', "it's", 'a "b"', 'http://a/b', '$(A)', 'a :', 'a\tb'),
  number,
);
const quotedText = repeatPart(
  fc.oneof(
    pickValue('a', 'b', ' ', '#', ' #', ': ', '-]', ':,', '\t', '\n', '\n  ', '\n\n     ', '\u00a0'),
    pickWord(String.raw`\' \" \\ \n \/ \x41 \u00e9 \ud83d \U0001F600 \e \_ \d '' \
`),
  ),
  0,
  4,
);
const quotedScalar = fc.tuple(pickValue('"', "'"), quotedText).map(([quote, text]) => quote + text + quote);
const properties = pickWeighted(
  '',
  ...'&x &y &a.b ! !a !!str !!int !!float !!bool !!null !!binary !!map !!merge !<tag:yaml.org,2002:int>'
    .split(' ')
    .map((property) => `${property} `),
);
const flowSpace = pickWeighted('', ' ', '\t', '\n', '\n ', '\n      ', '\n\t', '#c\n      ', ' #c\n', ' # [c\n      ');
const lineEnd = pickWeighted('\n', ' \n', '\t\n', '#c\n', ' # c\n', '\n\n', '\n# c\n', '\n   \n', '\n\t\n');
const key = fc.oneof({ weight: 3, arbitrary: pickWord('a b c <<') }, { weight: 1, arbitrary: createFlowNode(0) });

function createFlowNode(depth: number): TextArbitrary {
  const scalar = joinParts(properties, fc.oneof(plainScalar, plainScalar, quotedScalar));
  if (depth === 0) return scalar;
  const item = joinParts(flowSpace, createFlowNode(depth - 1), flowSpace);
  const pair = joinParts(
    flowSpace,
    key,
    pickWeighted(': ', ':', ' : ', ':\n', ''),
    fc.oneof(item, item, pickValue('')),
  );
  const end = joinParts(pickWeighted('', ','), flowSpace);
  return fc.oneof(
    scalar,
    joinParts(properties, pickValue('['), repeatPart(fc.oneof(item, item, item, pair), 0, 3, ','), end, pickValue(']')),
    joinParts(properties, pickValue('{'), repeatPart(pair, 0, 3, ','), end, pickValue('}')),
  );
}

/** Generates the text after `key:` or `-`, through the end of its last line. */
function createBlockValue(depth: number, indent: number): TextArbitrary {
  const createSpaces = (count: number): string => ' '.repeat(Math.max(count, 0));
  const createIndentation = (count: number): TextArbitrary =>
    pickWeighted(createSpaces(count), createSpaces(count), createSpaces(count + 1), createSpaces(count - 1));
  const separator = pickWeighted(' ', '  ', '\t', `\n${createSpaces(indent + 2)}`, `\n${createSpaces(indent)}`);
  const blockLine = joinParts(
    createIndentation(indent + 2),
    pickValue('a', 'a', '', ' b', '\tb', '# c', '- a: [b:]', "\\'", '...'),
    lineEnd,
  );
  const header = joinParts(properties, pickValue('|', '>'), pickWeighted('', '-', '+', '2', '1-', '+2'), lineEnd);
  const flowValue = joinParts(separator, createFlowNode(2), lineEnd);
  const scalars = [flowValue, flowValue, joinParts(separator, header, repeatPart(blockLine, 0, 3))];
  if (depth === 0) return fc.oneof(...scalars);
  const createCollection = (head: TextArbitrary, column: number): TextArbitrary =>
    joinParts(
      separator,
      properties,
      lineEnd,
      repeatPart(joinParts(createIndentation(column), head, createBlockValue(depth - 1, column)), 1, 2),
    );
  return fc.oneof(
    ...scalars,
    createCollection(joinParts(key, pickWeighted(':', ' :')), indent + 2),
    createCollection(pickWeighted('-', '- a:', '- -', '?'), indent + 2),
    createCollection(pickWeighted('-', '- a:', '- -'), indent),
  );
}

const insertion = fc.tuple(fc.nat(), pickValue(...'-?:,[]{}#&*!|>\'"%@`\\ \t\n\ufeff\x7f\x1b'.split(''), ''));

/** Returns `count` YAML fragments, each to follow a top-level `key:`. They may refer to the anchor `x`. */
export function generateYamlValues(seed: number, count: number): Promise<string[]> {
  const value = fc.oneof(createBlockValue(0, 0), createBlockValue(2, 0), joinParts(pickValue(' '), number, lineEnd));
  const mutated = fc.tuple(value, insertion).map(([text, [position, character]]) => {
    const characters = Array.from(text);
    characters.splice(position % characters.length, character === '' ? 1 : 0, character);
    return characters.join('');
  });
  return fc.sample(fc.noBias(fc.oneof(value, value, mutated)), { seed, numRuns: count });
}
