// Infers the type of an unparsable document from its `apiVersion` and `kind` lines.
import { getGroupVersionKind } from '../core/object.ts';
import { findContainer } from './containers.ts';
import type { KindRecognizer } from './kind-recognizer.ts';

/** `other` is a manifest of a kind that no rule covers. */
export type Relevance = 'covered' | 'other' | 'no-manifest';

const KEY_LINE = /^([\s\-{[,]{0,300})["']?[\w./-]{1,300}["']?\s?:/;
const TYPE_KEY = /(?<![\w.-])(apiVersion|kind)["']?\s?:\s{0,80}["']?([^\s"',#}]*)/gi;

interface TypeKeyMention {
  readonly key: string;
  readonly value: string;
  readonly indent: number;
}

export function detectDocumentType(
  rawText: string,
  kinds: KindRecognizer,
): { relevance: Relevance; apiVersion: string; kind: string } {
  // Null bytes indicate UTF-16 without a byte order mark.
  const text = rawText.replaceAll('\0', '');
  const { mentions, topLevelIndents } = findTypeKeyMentions(text);
  const [version, kind] = ['apiversion', 'kind'].map((key) =>
    findOutermostMention(mentions.filter((mention) => mention.key === key)),
  );
  const type = { apiVersion: version?.value ?? '', kind: kind?.value ?? '' };
  if (![version, kind].some((mention) => mention && topLevelIndents.includes(mention.indent)))
    return { ...type, relevance: 'no-manifest' };
  const isContainer =
    type.kind.endsWith('List') || findContainer(getGroupVersionKind(type).group, type.kind)?.listContents !== undefined;
  const isOneLine =
    kind !== undefined &&
    mentions.some((mention) => mention !== kind && mention.key === 'kind' && mention.indent === kind.indent);
  const isCovered =
    kinds.recognize({ ...type, metadata: {} }) !== undefined ||
    (/[{$]/.test(type.apiVersion) && kinds.findByName(type.kind).length > 0) ||
    ((isContainer || isOneLine) && mentionsCoveredKind(text, kinds));
  return { ...type, relevance: isCovered ? 'covered' : version && kind ? 'other' : 'no-manifest' };
}

/** Returns whether `text` may contain an object of a covered kind at any depth. */
export function mentionsCoveredKind(text: string, kinds: KindRecognizer): boolean {
  const names = new Set([...text.matchAll(TYPE_KEY)].map(([, , value = '']) => value));
  const groups = new Set([...names].flatMap((name) => kinds.findByName(name).map(({ group }) => group)));
  return [...groups].some((group) => text.includes(group));
}

/**
 * Returns the `apiVersion` and `kind` keys in `text`. `topLevelIndents` has the indents of the first key and of the
 * least indented key.
 */
function findTypeKeyMentions(text: string): { mentions: TypeKeyMention[]; topLevelIndents: number[] } {
  const mentions: TypeKeyMention[] = [];
  let [firstIndent, minIndent] = [Infinity, Infinity];
  for (const line of text.split('\n')) {
    const prefix = KEY_LINE.exec(line)?.[1];
    if (prefix === undefined) continue;
    if (firstIndent === Infinity) firstIndent = prefix.length;
    minIndent = Math.min(minIndent, prefix.length);
    for (const { 1: key = '', 2: value = '', index } of line.matchAll(TYPE_KEY)) {
      // In single-line JSON, the depth of a key cannot be determined.
      const isNested = index > prefix.length + 1 && !prefix.includes('{');
      mentions.push({ key: key.toLowerCase(), value, indent: prefix.length + Number(isNested) });
    }
  }
  return { mentions, topLevelIndents: [firstIndent, minIndent] };
}

function findOutermostMention(mentions: readonly TypeKeyMention[]): TypeKeyMention | undefined {
  return mentions.reduce<TypeKeyMention | undefined>(
    (best, mention) => (best && best.indent <= mention.indent ? best : mention),
    undefined,
  );
}
