import { Option, type Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { escapeControlCharacters } from '../core/text.ts';
import { escapeCiCommands } from '../report/ci-commands.ts';
import { formatLocation, type Format, type RuleDescription } from '../report/format.ts';
import type { ScanResult } from '../report/result.ts';
import { shouldUseColor, printLines } from './print.ts';

const FORMATS = {
  text: () => import('../report/text.ts'),
  json: () => import('../report/json.ts'),
  sarif: () => import('../report/sarif.ts'),
  junit: () => import('../report/junit.ts'),
  github: () => import('../report/github.ts'),
} satisfies Record<string, () => Promise<{ format: Format }>>;

export interface ReportFlags {
  readonly output: keyof typeof FORMATS;
  readonly strict?: boolean;
  readonly failOnSkipped?: boolean;
  readonly exitZero?: boolean;
}

export function addReportOptions(command: Command): Command {
  return command
    .addOption(new Option('-o, --output <format>', 'output format').choices(Object.keys(FORMATS)).default('text'))
    .option('--strict', 'fail on warnings too')
    .option(
      '--fail-on-skipped',
      'fail when a placeholder, a patch, a template or unknown state leaves something unvalidated',
    )
    .addOption(new Option('--exit-zero', 'do not fail on findings, only on unreadable input').conflicts('strict'));
}

/** Prints `result` to stdout and its errors to stderr, and sets the exit code. */
export async function reportScanResult(
  result: ScanResult,
  flags: ReportFlags,
  packs: readonly { rules: readonly RuleDescription[] }[],
): Promise<void> {
  const { output, strict = false } = flags;
  const { errors, counts } = result;
  const hasFailingFindings = counts.denied > 0 || (strict && counts.warnings > 0);
  const failsOnSkipped = flags.failOnSkipped === true && result.skipped.some(({ unavoidable }) => !unavoidable);
  process.exitCode = errors.length > 0 || failsOnSkipped ? 2 : Number(hasFailingFindings && !flags.exitZero);

  const { format } = await FORMATS[output]();
  const rules = packs.flatMap((pack) => pack.rules);
  await printLines(format(result, { strict, color: shouldUseColor(), rules, version: manifest.version }));
  if (failsOnSkipped) console.error('fleetgate: something was skipped, and --fail-on-skipped is given');
  // GitHub logs the annotations, and would also parse these lines for workflow commands.
  if (output === 'github') return;
  for (const { location, message } of errors) {
    console.error(
      escapeCiCommands(
        escapeControlCharacters(`fleetgate: ${location ? `${formatLocation(location)}: ` : ''}${message}`),
      ),
    );
  }
}
