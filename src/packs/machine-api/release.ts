// A field or value that the schemas lack may be valid on a cluster that is newer than the schemas.
import { asWarning, type Finding } from '../../core/finding.ts';
import type { Context, Subject } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { suggestMoves } from './misplaced-fields.ts';
import { clusterVersion } from './resources.ts';

/** The OpenShift release that schemas/machine-api/ describes. */
const SCHEMA_RELEASE = '5.0';
/** The last minor release that the schemas cover, by major release. 4.23 has the same Machine API as 5.0. */
const LAST_MINOR: Readonly<Record<string, number>> = { 4: 23, 5: 0 };

/** Returns the cluster's release if it is known to be newer than `SCHEMA_RELEASE`. */
export function getNewerRelease({ cluster }: Context): string | undefined {
  const version = cluster.known(clusterVersion).find(({ name }) => name === 'version')?.version;
  const [release, major = '', minor] = /^(\d{1,3})\.(\d{1,3})/.exec(version ?? '') ?? [];
  return Number(major) >= 4 && Number(minor) > (LAST_MINOR[major] ?? -1) ? release : undefined;
}

function formatNewerReleaseHint(release: string): string {
  return `is not in OpenShift ${SCHEMA_RELEASE}, which fleetgate knows; this cluster runs the newer ${release}, which may have it`;
}

/** Returns a warning for each key of `subject` that is not in its schema. */
export function validateKnownKeys(subject: Subject<unknown>, context: Context): readonly Finding[] {
  const unknownKeys = context.locate(subject)?.getUnknownKeyWarnings;
  if (!unknownKeys) return [];
  const release = getNewerRelease(context);
  const message = release && `unknown field: it ${formatNewerReleaseHint(release)}`;
  return suggestMoves(unknownKeys(message), context, message);
}

function isUnknownValue({ reason }: Finding): boolean {
  return reason === 'FieldValueNotSupported';
}

/**
 * Returns `findings`, with each unsupported enum value downgraded to a warning if the cluster is newer than the
 * schemas.
 */
export function downgradeUnknownValues(findings: readonly Finding[], context: Context): readonly Finding[] {
  const release = findings.some(isUnknownValue) ? getNewerRelease(context) : undefined;
  if (!release) return findings;
  return findings.map((finding) =>
    isUnknownValue(finding)
      ? asWarning({ ...finding, message: `unknown value: ${quote(finding.value)} ${formatNewerReleaseHint(release)}` })
      : finding,
  );
}
