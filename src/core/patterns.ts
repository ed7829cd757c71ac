/** Returns whether `name` matches one of `patterns`. A pattern that ends in `*` matches by prefix. */
export function matchesName(patterns: readonly string[], name: string | undefined): boolean {
  if (name === undefined || name === '') return false;
  return patterns.some((pattern) => (pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern));
}
