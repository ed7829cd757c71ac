const SUFFIX_ALPHABET = 'bcdfghjklmnpqrstvwxz2456789';
const SUFFIX_LENGTH = 5;

/** Truncates `prefix`, a `metadata.generateName`, to the length that the API server uses. */
export function truncateNamePrefix(prefix: string): string {
  return prefix.slice(0, 63 - SUFFIX_LENGTH);
}

/** Returns `prefix` with a random suffix, as the API server does for `metadata.generateName`. */
export function generateName(prefix: string): string {
  const suffix = Array.from({ length: SUFFIX_LENGTH }, () =>
    SUFFIX_ALPHABET.charAt(Math.random() * SUFFIX_ALPHABET.length),
  );
  return truncateNamePrefix(prefix) + suffix.join('');
}
