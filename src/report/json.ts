import type { Location } from '../core/location.ts';
import type { Format } from './format.ts';
import { formatJsonItems, toJsonLine } from './json-lines.ts';

export const format: Format = function* ({ findings, skipped, errors, counts }) {
  yield '{\n  "findings": [';
  yield* formatJsonItems(
    findings,
    ({ rule, severity, wouldRefuse, location, object: { file, kind, namespace, name }, field, message }) => ({
      rule,
      severity,
      wouldRefuse,
      ...getLocationFields(location, file),
      kind,
      namespace,
      name,
      field,
      message,
    }),
  );
  yield '  ],\n  "skipped": [';
  yield* formatJsonItems(skipped, ({ rule, reason, count, files, fields }) => ({
    rule,
    reason,
    count,
    files,
    fields: fields?.map(({ location, object: { kind, namespace, name }, field }) => ({
      ...getLocationFields(location),
      kind,
      namespace,
      name,
      field,
    })),
  }));
  const failures = errors.map(({ location, message }) => ({ ...getLocationFields(location), message }));
  yield `  ],\n  "summary": ${toJsonLine({ ...counts, failures })}\n}`;
};

function getLocationFields(location: Location | undefined, file?: string): object {
  return { file: location?.file ?? file ?? null, line: location?.line ?? null, column: location?.column ?? null };
}
