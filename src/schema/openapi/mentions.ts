/** Matches in YAML, in JSON, or in either inside a JSON string. An anchor may precede the value. */
const TYPE_KEY = /(apiVersion|kind)\\?["']? ?:\s{0,80}(?:&\S{1,80} )?\\?["']?([\w./-]{1,320})/g;

/** Returns the API groups and kinds that occur in `texts`, without parsing them. */
export function findMentionedTypes(texts: readonly string[]): Record<'groups' | 'kinds', Set<string>> {
  const [groups, kinds] = [new Set<string>(), new Set<string>()];
  for (const text of texts) {
    for (const [, key, value = ''] of text.matchAll(TYPE_KEY)) {
      // The items of a typed List omit their kind.
      if (key === 'kind') kinds.add(value).add(value.replace(/List$/, ''));
      else groups.add(value.slice(0, Math.max(value.indexOf('/'), 0)));
    }
  }
  return { groups, kinds };
}
