declare global {
  interface MapConstructor {
    /** Narrows the standard library's type: a group always has a first item. */
    groupBy<K, T>(items: Iterable<T>, getKey: (item: T, index: number) => K): Map<K, [T, ...T[]]>;
  }
}

/** Like `Map.groupBy`, but adds each item to the group of every key that `getKeys` returns. */
export function groupByEach<T>(items: readonly T[], getKeys: (item: T) => Iterable<string>): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) for (const key of getKeys(item)) groups.getOrInsertComputed(key, () => []).push(item);
  return groups;
}
