import { createColors } from '../../core/colors.ts';
import { formatCount, escapeControlCharacters } from '../../core/text.ts';
import type { StatusCheck } from './check.ts';
import type { Status } from './status.ts';

const RESULT_COLORS = { ok: 'green', warning: 'yellow', failed: 'red', unchecked: 'cyan' } as const;
const RESULT_WIDTH = 'unchecked '.length;
const TOPIC_WIDTH = 'registration  '.length;

export function* formatStatusLines({ result, installations }: Status, useColor: boolean): Generator<string> {
  const colors = createColors(useColor);
  for (const { name, checks } of installations) {
    yield colors.bold(name);
    for (const { result, topic, message, remedy } of checks) {
      const label = colors[RESULT_COLORS[result]](result.padEnd(RESULT_WIDTH));
      yield `  ${label} ${escapeControlCharacters(topic).padEnd(TOPIC_WIDTH)}${escapeControlCharacters(message)}`;
      if (remedy)
        yield `${' '.repeat(3 + RESULT_WIDTH + TOPIC_WIDTH)}${colors.dim('to fix:')} ${escapeControlCharacters(remedy)}`;
    }
    yield '';
  }
  const countChecks = (checkResult: StatusCheck['result']): number =>
    installations.flatMap(({ checks }) => checks).filter((check) => check.result === checkResult).length;
  const warnings = countChecks('warning') > 0 ? `, with ${formatCount(countChecks('warning'), 'warning')}` : '';
  const summaries = {
    working: `fleetgate is working${warnings}`,
    'not-working': `fleetgate is not working as configured: ${formatCount(countChecks('failed'), 'check')} failed`,
    unknown: `cannot tell whether fleetgate is working: ${formatCount(countChecks('unchecked'), 'check')} could not be run`,
  };
  yield colors.bold(summaries[result]);
}
