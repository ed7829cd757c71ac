// Verifies that `check` and the webhook's reviewer report the same findings for the examples of every rule.
import jsonPatch from 'fast-json-patch';
import { pino } from 'pino';
import { expect, test } from 'vitest';
import { StaticState } from '../../../src/cluster/static-state.ts';
import { matchesKind } from '../../../src/core/kind.ts';
import { metaOf, getGroupVersionKind } from '../../../src/core/object.ts';
import { listRequiredResources } from '../../../src/core/pack.ts';
import { Engine } from '../../../src/engine/engine.ts';
import { Metrics } from '../../../src/webhook/metrics.ts';
import { readRequest } from '../../../src/webhook/request.ts';
import { Reviewer } from '../../../src/webhook/reviewer.ts';
import { runCheck, createFixtureDirectory } from './support.ts';
import { loadObjectPacks } from '../../support/object-packs.ts';

const packs = await loadObjectPacks();
const [engine, metrics, log] = [new Engine(packs), new Metrics(), pino({ level: 'silent' })];
const rules = packs.flatMap((pack) => pack.rules);
const filesOnly = new Set(rules.filter((rule) => rule.filesOnly).map(({ id }) => id));

// A file cannot express a deletion, so examples without `object` are excluded, as are audit-only rules.
const examples = rules
  .flatMap((rule) =>
    (['failing', 'passing'] as const).map((which) => ({
      ...rule.examples![which],
      rule,
      which,
      file: `${rule.id}/${which}.yaml`,
    })),
  )
  .filter(({ object, rule }) => object && !rule.auditOnly);
type Example = (typeof examples)[number];

function groupBy(items: Example[], getKey: (example: Example) => string) {
  const groups = new Map<string, Example[]>();
  for (const example of items) groups.set(getKey(example), [...(groups.get(getKey(example)) ?? []), example]);
  return [...groups.values()];
}

/**
 * Returns the key of the `check` run for an example. Examples share a run, unless one would become cluster state for
 * the others.
 */
function getRunKey({ object, oldObject, file }: Example) {
  const { group, kind } = getGroupVersionKind(object);
  return listRequiredResources(packs).some((resource) => matchesKind(resource, group, kind))
    ? file
    : String(oldObject !== undefined);
}

async function getWebhookFindings(reviewer: Reviewer, { object, oldObject }: Example) {
  const sendReview = async (phase: 'mutate' | 'validate', reviewed: unknown) => {
    const request = {
      uid: '1',
      kind: getGroupVersionKind(object),
      operation: oldObject ? 'UPDATE' : 'CREATE',
      namespace: metaOf(object).namespace || undefined,
      userInfo: { username: 'tester' },
      object: reviewed,
      oldObject: oldObject ?? null,
    };
    const review = { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request };
    return (await reviewer.reviewRequest(
      phase,
      readRequest(structuredClone(review), { timeout: '10s', isClientAuthenticated: true }),
    )) as any;
  };
  const mutation = await sendReview('mutate', object);
  const patch = mutation.patch ? JSON.parse(Buffer.from(mutation.patch, 'base64').toString()) : [];
  const validation = await sendReview('validate', jsonPatch.applyPatch(structuredClone(object), patch).newDocument);
  return [
    ...(validation.status?.details.causes ?? []).map(({ field, message }: any) => `deny ${field}: ${message}`),
    ...[...(mutation.warnings ?? []), ...(validation.warnings ?? [])]
      .filter((warning) => !warning.startsWith('skipped '))
      .map((warning) => `warn ${warning}`),
  ].sort();
}

const byState = groupBy(examples, ({ state = [] }) => JSON.stringify(state));

test.each(byState.map((group) => [group[0]!.file, group.length, group] as const))(
  'check agrees with the webhook in the cluster state of %s (%i examples)',
  async (_file, _count, group) => {
    const state = createFixtureDirectory({
      'state.yaml': { apiVersion: 'v1', kind: 'List', items: group[0]!.state ?? [] },
    });
    const reviewer = new Reviewer(engine, new StaticState(group[0]!.state ?? []), metrics, log);
    for (const run of groupBy(group, getRunKey)) {
      const files = Object.fromEntries(run.map(({ file, object }) => [file, object]));
      const old = Object.fromEntries(run.flatMap(({ file, oldObject }) => (oldObject ? [[file, oldObject]] : [])));
      const { findings, summary } = await runCheck(files, [
        '.',
        '--state',
        state,
        '--old',
        createFixtureDirectory(old),
      ]);
      expect(summary).toMatchObject({ checked: run.length, failures: [] });

      for (const example of run) {
        const { rule, which, file } = example;
        const fileFindings = findings.filter((finding) => finding.file === file);
        const shared = fileFindings
          .filter((finding) => !filesOnly.has(finding.rule) && !finding.rule.startsWith('check/'))
          .map(({ severity, field, message, rule }) => `${severity} ${field}: ${message} [${rule}]`);
        // A stored object has the defaults that its platform set on create, which an old file lacks.
        const expected = (await getWebhookFindings(reviewer, example)).filter(
          (line) => !/^warn .*provider-defaults]$/.test(line),
        );
        expect([...new Set(shared)].sort(), file).toEqual(expected);
        // Guards against both sides agreeing on an empty result.
        if (!rule.asksPermission && !rule.mutate) {
          expect(
            fileFindings.some((finding) => finding.rule === rule.id),
            file,
          ).toBe(which === 'failing');
        }
      }
    }
  },
  300_000,
);
