import { stringAt, type JsonObject } from '../../core/json.ts';
import { getGroupVersionKind } from '../../core/object.ts';
import { truncateText } from '../../core/text.ts';
import { formatCause } from '../../report/format.ts';
import type { CheckedObject, ScanFinding } from '../../report/result.ts';
import type { RuleIdLookup } from './plan.ts';

export const MANAGED_BY_LABEL = 'app.kubernetes.io/managed-by';
/** The value is the `group/Kind` of the audited objects. Only reports with this annotation are managed by fleetgate. */
const AUDITED_KIND_ANNOTATION = 'fleetgate.dev/audited-kind';

/** etcd accepts at most 1.5 MiB, and the API server escapes `<`, `>` and `&` to six bytes each. */
const MAX_REPORT_BYTES = 200_000;
const MAX_MESSAGE_LENGTH = 2000;

export interface ReportResult {
  readonly policy: string;
  readonly result: 'fail' | 'warn' | 'error';
  readonly message: string;
  readonly resources: readonly JsonObject[];
  readonly severity?: string;
  readonly category?: string;
  readonly properties?: Readonly<Record<string, string>>;
}

/** An openreports.io Report, or with no namespace a ClusterReport. */
export interface Report {
  readonly metadata: {
    readonly name: string;
    readonly namespace?: string;
    readonly labels?: JsonObject;
    readonly annotations?: JsonObject;
  };
  readonly source?: string;
  readonly summary?: JsonObject;
  readonly results?: readonly ReportResult[];
}

/** The kind and namespace that a report covers. A large report is split into several objects with the same scope. */
interface ReportScope {
  readonly group: string;
  readonly kind: string;
  /** '' for a cluster-scoped kind. */
  readonly namespace: string;
}

type ResultClassification = Pick<ReportResult, 'result' | 'severity' | 'properties'>;

/** Returns the scope of a report, or undefined if fleetgate does not manage it. */
export function getReportScope({ metadata }: Report): ReportScope | undefined {
  const [group, kind] = stringAt(metadata, 'annotations', AUDITED_KIND_ANNOTATION).split('/');
  return group === undefined || kind === undefined ? undefined : { group, kind, namespace: metadata.namespace ?? '' };
}

/**
 * Returns one report for each kind in each namespace, split to fit `MAX_REPORT_BYTES`. A result in `previousReports` is
 * kept if its rule did not run, or could not validate that object.
 */
export function buildReports(
  checked: readonly CheckedObject[],
  previousReports: readonly Report[],
  getExecutedRules: RuleIdLookup,
): Report[] {
  const entriesByScope = new Map<
    string,
    { scope: ReportScope; checkedObjects: CheckedObject[]; stored: ReportResult[] }
  >();
  const getScopeEntry = (scope: ReportScope): { checkedObjects: CheckedObject[]; stored: ReportResult[] } => {
    const key = `${scope.namespace} ${scope.group}/${scope.kind}`;
    const entry = entriesByScope.get(key) ?? { scope, checkedObjects: [], stored: [] };
    entriesByScope.set(key, entry);
    return entry;
  };
  for (const checkedObject of checked)
    getScopeEntry({
      ...getGroupVersionKind(checkedObject.object),
      namespace: checkedObject.object.namespace,
    }).checkedObjects.push(checkedObject);
  for (const report of previousReports) {
    const scope = getReportScope(report);
    if (scope) getScopeEntry(scope).stored.push(...(report.results ?? []));
  }

  return [...entriesByScope.values()].flatMap(({ scope, checkedObjects, stored }) => {
    const results = mergeResults(checkedObjects, stored, getExecutedRules(scope.group, scope.kind, scope.namespace));
    if (checkedObjects.length + results.length === 0) return [];
    const uidsWithResults = new Set(results.map((result) => getResourceField(result, 'uid')));
    const passCount = checkedObjects.filter(({ object }) => !uidsWithResults.has(object.uid ?? '')).length;
    return splitResultsBySize(results).map((part, index) =>
      createReport(scope, index, part, index === 0 ? passCount : 0),
    );
  });
}

function mergeResults(
  checkedObjects: readonly CheckedObject[],
  stored: readonly ReportResult[],
  executedRules: ReadonlySet<string>,
): ReportResult[] {
  const previousResults = Map.groupBy(
    stored.filter(({ result }) => result !== 'error'),
    (result) => `${result.policy} ${getResourceField(result, 'uid')}`,
  );
  const newResults = checkedObjects.flatMap((checkedObject) => toReportResults(checkedObject, previousResults));
  const replacedRules = new Set([...executedRules, ...newResults.map(({ policy }) => policy)]);
  // Sorted independently of the run that produced them, so that runs with different rules do not rewrite each other's
  // reports.
  return [...newResults, ...stored.filter(({ policy }) => !replacedRules.has(policy))]
    .map((result) => ({ result, key: `${getResourceField(result, 'name')} ${result.policy}` }))
    .sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key))
    .map(({ result }) => result);
}

const getResourceField = (result: ReportResult, field: 'name' | 'uid'): string =>
  stringAt(result, 'resources', 0, field);

function toReportResults(
  { object, findings, undecided }: CheckedObject,
  previousResults: ReadonlyMap<string, ReportResult[]>,
): ReportResult[] {
  const { apiVersion, kind, namespace, name, uid = '' } = object;
  const createResult = (rule: string, classification: ResultClassification, message: string): ReportResult => ({
    policy: rule,
    category: rule.slice(0, rule.indexOf('/')),
    ...classification,
    // The API server would replace a lone surrogate, and the report would then be rewritten on every run.
    message: Buffer.from(truncateText(message, MAX_MESSAGE_LENGTH)).toString(),
    resources: [{ apiVersion, kind, ...(namespace && { namespace }), name, uid }],
  });
  return [
    ...findings.map((finding) => createResult(finding.rule, classifyFinding(finding), formatCause(finding))),
    ...undecided.flatMap(
      ({ rule, detail }) =>
        previousResults.get(`${rule} ${uid}`) ?? createResult(rule, { result: 'error', severity: 'low' }, detail),
    ),
  ];
}

function classifyFinding({ severity, wouldRefuse }: ScanFinding): ResultClassification {
  if (severity === 'deny') return { result: 'fail', severity: 'high' };
  if (wouldRefuse) return { result: 'warn', severity: 'medium', properties: { mode: severity, wouldRefuse: 'true' } };
  if (severity === 'audit') return { result: 'warn', severity: 'info', properties: { mode: severity } };
  return { result: 'warn', severity: 'low' };
}

function splitResultsBySize(results: readonly ReportResult[]): ReportResult[][] {
  let part: ReportResult[] = [];
  const parts = [part];
  let bytes = 0;
  for (const result of results) {
    const size = Buffer.byteLength(JSON.stringify(result));
    if (bytes + size > MAX_REPORT_BYTES) {
      parts.push((part = []));
      bytes = 0;
    }
    part.push(result);
    bytes += size;
  }
  return parts;
}

function createReport(
  { group, kind, namespace }: ReportScope,
  partIndex: number,
  results: readonly ReportResult[],
  passCount: number,
): Report {
  const countResults = (resultType: string): number => results.filter(({ result }) => result === resultType).length;
  return {
    metadata: {
      // No kind begins with a digit, so the name of a part cannot collide with the report of another kind.
      name: `fleetgate-${partIndex > 0 ? `${partIndex + 1}-` : ''}${kind.toLowerCase()}${group && `.${group}`}`,
      namespace: namespace || undefined,
      labels: { [MANAGED_BY_LABEL]: 'fleetgate' },
      annotations: { [AUDITED_KIND_ANNOTATION]: `${group}/${kind}` },
    },
    source: 'fleetgate',
    summary: {
      pass: passCount,
      fail: countResults('fail'),
      warn: countResults('warn'),
      error: countResults('error'),
      skip: 0,
    },
    results,
  };
}
