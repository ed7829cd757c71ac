// The cost of one review of objects that are built to exceed its budget, each on a new server.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getListAt, type JsonObject } from '../src/core/json.ts';
import { CLUSTER_MANAGEMENT_ADD_ON } from '../src/kinds/addon.ts';
import { createExampleObject } from '../src/packs/shared/examples.ts';
import { EXAMPLE_HUB, createExampleCluster, createExamplePlacement } from '../src/packs/fleet/examples.ts';
import { createPolicyWithRawText } from '../src/packs/policy/templates/examples.ts';
import {
  createAnnotatedPolicy,
  createCelPlacement,
  createDenseTemplatePolicy,
  createFoldedPatterns,
  createList,
  createNestedSequencePolicy,
  createSums,
  RAW_CONFIG_MAP,
  repeatToLength,
} from '../test/support/expensive-objects.ts';
import { createTempDirectory } from '../test/support/processes.ts';
import { createAdmissionReview } from '../test/support/reviews.ts';
import { getCpuSeconds, getPeakMemoryMib } from './measure.ts';
import { postReview, startFleetgateServer } from './servers.ts';
import { formatNumber, startTable } from './table.ts';

interface Scenario {
  readonly state?: readonly JsonObject[];
  /** Sent concurrently. */
  readonly reviews: readonly JsonObject[];
}

const DIGITS = '[0,1,2,3,4,5,6,7,8,9]';

/** Returns a cluster's label edit on a hub with `count` Placements, each of which installs an add-on. */
function createLabelEdit(count: number, createExpressions: (index: number) => string[]): Scenario {
  const references = createList(count, (index) => ({ namespace: 'shop', name: `placement-${index}` }));
  const installStrategy = { type: 'Placements', placements: references };
  return {
    state: [
      ...EXAMPLE_HUB,
      createExampleObject(CLUSTER_MANAGEMENT_ADD_ON, { name: 'logging' }, { installStrategy }),
      ...references.map(({ name }, index) => createCelPlacement(name, createExpressions(index))),
    ],
    reviews: [
      createAdmissionReview(
        createExampleCluster('east', { env: 'dev' }),
        createExampleCluster('east', { env: 'prod' }),
      ),
    ],
  };
}

function createWrite(object: JsonObject, oldObject?: JsonObject): Scenario {
  return { reviews: [createAdmissionReview(object, oldObject)] };
}

const SCENARIOS: Readonly<Record<string, () => Scenario>> = {
  'Label edit; a Placement with 1,300 CEL sums': () => createLabelEdit(1, () => createSums(1300)),
  'Label edit; five Placements of 295 KiB': () => createLabelEdit(5, (index) => createSums(300, index * 300)),
  'Label edit; a Placement with 51 Unicode patterns': () => createLabelEdit(1, () => createFoldedPatterns(51)),
  'Label edit; 200 Placements with 10 sums each': () => createLabelEdit(200, (index) => createSums(10, index * 10)),
  'Label edit; 300 Placements with nested loops': () =>
    createLabelEdit(300, () => createList(5, () => `${DIGITS}.all(a,${DIGITS}.all(b,${DIGITS}.all(c,a+b+c>=0)))`)),
  'Label edit; 200 Placements with a large pattern': () =>
    createLabelEdit(200, (index) => [`!"a".matches(r"^\\pL{100}${index}$")`]),
  'Label edit; 300 Placements with a slow search': () =>
    createLabelEdit(300, () => createList(5, () => `!"${'ab'.repeat(400)}".matches("[ab]*a[ab]{20}[cd]")`)),
  'Create a Placement with 1,300 CEL sums': () => createWrite(createCelPlacement('sums', createSums(1300))),
  'Create a Placement with 200,000 predicates': () =>
    createWrite(createExamplePlacement({}, { predicates: createList(200_000, () => ({})) })),
  'Update a Policy with 1.4 MiB of nested sequences': () =>
    createWrite(createNestedSequencePolicy('after'), createNestedSequencePolicy('before')),
  'Update a Policy with 1,000 templates and 20,000 annotations': () =>
    createWrite(createAnnotatedPolicy(1000), createAnnotatedPolicy(999)),
  'Create a Policy with 1.4 MB of template branches': () =>
    createWrite(createPolicyWithRawText(RAW_CONFIG_MAP + repeatToLength('{{if .a}}#a\n{{else}}#b\n{{end}}', 1.4e6))),
  'Create three Policies with 1.5 MB of actions each': () => ({
    reviews: createList(3, (index) => createAdmissionReview(createDenseTemplatePolicy(`key${index}`))),
  }),
};

export async function benchmarkBudget(): Promise<void> {
  const printRow = startTable(
    'Objects that exceed the budget',
    'Review',
    'CPU time',
    'Peak memory',
    'Response reports a skip',
  );
  for (const [title, createScenario] of Object.entries(SCENARIOS)) {
    const { state = EXAMPLE_HUB, reviews } = createScenario();
    const stateFile = join(createTempDirectory(), 'state.json');
    writeFileSync(stateFile, JSON.stringify({ apiVersion: 'v1', kind: 'List', items: state }));
    const { program, getUrl } = await startFleetgateServer(['--state', stateFile]);
    try {
      const startSeconds = getCpuSeconds(program);
      const responses = await Promise.all(reviews.map((review) => postReview(getUrl(), JSON.stringify(review))));
      const cpuMs = 1000 * (getCpuSeconds(program) - startSeconds);
      const isSkipReported = responses.every((response) =>
        getListAt(response, 'warnings').join().includes('exceeds the budget'),
      );
      printRow(
        title,
        `${formatNumber(cpuMs)} ms`,
        `${formatNumber(getPeakMemoryMib(program))} MiB`,
        isSkipReported ? 'Yes' : 'No',
      );
    } finally {
      await program.kill();
    }
  }
}
