import { stringAt, type JsonObject } from '../../core/json.ts';
import { Path } from '../../core/path.ts';
import type { ReviewResult, RuleFinding, Skip } from '../../engine/review.ts';
import { CONFIGURATION_POLICY } from '../../kinds/policy.ts';
import type { ScannedObject, UnvalidatedField } from '../../report/result.ts';
import type { Location } from '../../core/location.ts';
import type { ResultCollector } from '../../report/result-collector.ts';
import { getFindingKey } from '../../core/finding-key.ts';
import { UnknownFields, type UnknownFieldCause } from '../../core/unknown-fields.ts';
import type { KindRecognizer } from '../../render/kind-recognizer.ts';
import { mentionsCoveredKind } from '../../render/type-detection.ts';
import type { Manifest } from '../../render/manifest.ts';
import { ANY_SEGMENT, type FieldPath } from '../../core/field-set.ts';
import { isBareSpec } from '../../render/source-objects.ts';
import { UNVALIDATED_REASONS } from '../../render/skip-reasons.ts';
import { getTokenHint } from './token-hint.ts';

const CAUSES = Object.keys(UNVALIDATED_REASONS) as UnknownFieldCause[];

/** The results collected for one object. */
interface ReportEntry {
  readonly object: ScannedObject;
  readonly isChecked: boolean;
  readonly findings: (RuleFinding & { readonly location: Location })[];
  readonly skipped: Skip[];
  readonly unvalidated: (UnvalidatedField & { readonly cause: UnknownFieldCause })[];
}

/** Collects the results of one file. A template yields an object once per variant, but the object is reported once. */
export class FileReport {
  #entries: ReportEntry[] = [];
  #last: { manifest: Manifest; entry: ReportEntry } | undefined;
  /** For a template: the entries of the objects yielded so far, keyed by their location in the file. */
  #entriesByLocation: Map<string, ReportEntry> | undefined;
  #reported: Set<string> | undefined;
  readonly #file: string;
  readonly #kinds: KindRecognizer;
  readonly #collector: ResultCollector;

  constructor(file: string, collector: ResultCollector, kinds: KindRecognizer) {
    this.#kinds = kinds;
    this.#file = file;
    this.#collector = collector;
  }

  addResult(manifest: Manifest, { findings, skipped, unvalidated }: ReviewResult): void {
    const { locator, path, unknownFields } = manifest;
    const entry = this.#getOrCreateEntry(manifest);
    for (const skip of skipped) entry.skipped.push(skip);
    for (const finding of findings) {
      const location = finding.location ?? locator.locateFinding(path, finding);
      const { line, column } = location;
      if (
        manifest.inTemplate &&
        !this.#isNew(getFindingKey(finding, ['rule', 'reason', 'code', 'fieldNames'], line, column))
      )
        continue;
      const hint = manifest.type && !finding.location ? getTokenHint(finding, manifest.object) : '';
      addFinding(entry, finding, location, unknownFields.formatText(finding.message) + hint);
    }
    if (!unvalidated) return;
    for (const cause of CAUSES) {
      for (const { path: field, text } of unvalidated.filter((candidate) => candidate.cause === cause)) {
        if (text !== undefined && !mentionsCoveredKind(text, this.#kinds)) continue;
        entry.unvalidated.push({
          cause,
          object: entry.object,
          field: formatField(field, unknownFields),
          location: locator.locateKey([...path, ...field]),
        });
      }
    }
  }

  /** Adds the findings about a document that is not a manifest. */
  addDocumentResult(type: JsonObject, { findings }: ReviewResult): void {
    for (const finding of findings)
      if (finding.location) addFinding(this.#createEntry(type, undefined), finding, finding.location, finding.message);
  }

  countNotCovered({ locator, path }: Manifest): void {
    if (!locator.document.isCertain || this.#isNew(locator.locateKey([...path, 'kind'])))
      this.#collector.countNotCovered();
  }

  skip(reason: string): void {
    if (this.#isNew(reason)) this.#collector.skipInput(reason, this.#file);
  }

  /** Passes the pending entries to the result collector. */
  flush(): void {
    const collector = this.#collector;
    for (const entry of this.#entries) {
      if (entry.isChecked) collector.add(entry.object, entry, getLocation);
      else collector.addUnchecked(entry.object, entry, getLocation);
      if (entry.unvalidated.length === 0) continue;
      const distinct = new Map(
        entry.unvalidated.map((field) => [`${field.cause} ${field.location.line} ${field.field}`, field]),
      );
      for (const field of distinct.values()) collector.skipField(UNVALIDATED_REASONS[field.cause], field);
    }
    this.#entries = [];
  }

  #getOrCreateEntry(manifest: Manifest): ReportEntry {
    if (this.#last?.manifest === manifest) return this.#last.entry;
    const { locator, path, object } = manifest;
    const locationKey = locator.document.isCertain && JSON.stringify(locator.locateKey([...path, 'kind']));
    const entry =
      (locationKey === undefined ? undefined : this.#entriesByLocation?.get(locationKey)) ??
      this.#createEntry(object, manifest);
    if (locationKey !== undefined) (this.#entriesByLocation ??= new Map()).set(locationKey, entry);
    this.#last = { manifest, entry };
    return entry;
  }

  #createEntry(rawObject: JsonObject, manifest: Manifest | undefined): ReportEntry {
    // Earlier entries are complete, except in a template, whose next variant may yield the same objects again.
    if (!this.#entriesByLocation) this.flush();
    const unknownFields = manifest?.unknownFields ?? UnknownFields.none;
    const object = {
      apiVersion: unknownFields.formatText(stringAt(rawObject, 'apiVersion')),
      kind: manifest?.type?.kind ?? (isBareSpec(rawObject) ? CONFIGURATION_POLICY.kind : stringAt(rawObject, 'kind')),
      namespace: manifest?.namespace ?? unknownFields.formatText(stringAt(rawObject, 'metadata', 'namespace')),
      name: unknownFields.formatText(
        stringAt(rawObject, 'metadata', 'name') || stringAt(rawObject, 'metadata', 'generateName'),
      ),
      file: this.#file,
    };
    const entry: ReportEntry = {
      object,
      isChecked: manifest?.type !== undefined || isBareSpec(rawObject),
      findings: [],
      skipped: [],
      unvalidated: [],
    };
    this.#entries.push(entry);
    return entry;
  }

  #isNew(key: unknown): boolean {
    const reported = (this.#reported ??= new Set());
    return reported.size < reported.add(JSON.stringify(key)).size;
  }
}

function addFinding(
  entry: ReportEntry,
  { rule, severity, wouldRefuse, reason, at }: RuleFinding,
  location: Location,
  message: string,
): void {
  entry.findings.push({ rule, severity, wouldRefuse, reason, at, message, location });
}

function getLocation({ location }: { readonly location: Location }): Location {
  return location;
}

/** Formats `field`, truncated before its first wildcard, or first key that cannot be displayed as it is. */
function formatField(field: FieldPath, unknownFields: UnknownFields): string {
  const end = field.findIndex(
    (key) => key === ANY_SEGMENT || key === '-' || (typeof key === 'string' && unknownFields.formatText(key) !== key),
  );
  return Path.of(...(end < 0 ? field : field.slice(0, end))).toString();
}
