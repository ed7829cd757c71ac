/** The second `#` of `##[` (GitHub), `##vso[` (Azure) and `##teamcity[`, which runners look for anywhere in a line. */
const INLINE_COMMAND = /(?<=#)#(?=\w{0,20}\[)/g;
/** `::` (GitHub) and Buildkite's headings, which runners look for at the start of a line. */
const LEADING_COMMAND = /^\s*(?:::|([-+~^])\1\1 )/;

/**
 * Escapes the CI runner commands in `line`, which may contain user-defined names. It uses the same `\u` escape as for
 * control characters, which JSON decodes to the original text.
 */
export function escapeCiCommands(line: string): string {
  const safe = escapeInlineCiCommands(line);
  if (!LEADING_COMMAND.test(safe)) return safe;
  return safe.replace(/\S/, escapeCharacter);
}

/** Escapes only the commands that runners detect anywhere in `line`, so that it may start with an intended command. */
export function escapeInlineCiCommands(line: string): string {
  return line.includes('##') ? line.replace(INLINE_COMMAND, escapeCharacter) : line;
}

function escapeCharacter(char: string): string {
  return `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
