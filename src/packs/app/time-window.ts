import { invalid, unsupported } from '../../core/finding.ts';
import type { Segment } from '../../core/json.ts';
import { Path } from '../../core/path.ts';
import { defineRule, type Scenario } from '../../core/rule.ts';
import { createExampleSubscription } from './examples.ts';
import { subscription } from './subjects.ts';

const DAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];
/** Matches Go's `time.Kitchen` layout. */
const TIME_PATTERN = /^(?:0?\d|1[0-2]):[0-5]\d[AP]M$/;

const createScenario = (start: string): Scenario => ({
  object: createExampleSubscription({ timewindow: { windowtype: 'active', hours: [{ start, end: '11:30PM' }] } }),
});

export const timeWindow = defineRule({
  id: 'app/time-window',
  summary: 'A time window should have days, times and a location that the controller can parse.',
  why: 'It ignores an unknown day, and treats an unparsable time as the current time, so changes are deployed at the wrong times.',
  subject: subscription,
  severity: 'warn',
  check: ({ spec }, at) => {
    const { daysofweek = [], hours = [], location } = spec?.timewindow ?? {};
    const getFieldPath = (...path: Segment[]): Path => at.child('spec', 'timewindow', ...path);
    return [
      ...daysofweek.flatMap((day, index) =>
        DAYS.some((dayName) => dayName.toLowerCase() === day.toLowerCase())
          ? []
          : unsupported(getFieldPath('daysofweek', index), day, DAYS, "write the day's full name in English"),
      ),
      ...hours.flatMap((range, index) =>
        (['start', 'end'] as const)
          .filter((boundary) => !TIME_PATTERN.test(range[boundary] ?? ''))
          .map((boundary) =>
            invalid(
              getFieldPath('hours', index, boundary),
              range[boundary] ?? '',
              'write a time such as "9:00AM" or "10:30PM"',
            ),
          ),
      ),
      ...(location && !isTimeZone(location)
        ? [invalid(getFieldPath('location'), location, 'name a time zone, such as "Europe/Lisbon" or "UTC"')]
        : []),
    ];
  },
  examples: { failing: createScenario('22:00'), passing: createScenario('10:00PM') },
});

function isTimeZone(timeZone: string): boolean {
  try {
    // `Local` is Go's name for the host's time zone.
    if (timeZone !== 'Local') Intl.DateTimeFormat('en', { timeZone });
    return true;
  } catch {
    return false;
  }
}
