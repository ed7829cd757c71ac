import type { Item } from '../../core/cluster.ts';
import { formatOtherObject } from '../../core/disclosure.ts';
import { invalid, restingOn, warning } from '../../core/finding.ts';
import { groupByEach } from '../../core/group-by.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Labels } from '../../core/object.ts';
import { Path } from '../../core/path.ts';
import { defineRule } from '../../core/rule.ts';
import { selectorFindings } from '../../core/selector.ts';
import { INSTALLER_ID_PATTERN } from './cluster-id.ts';
import { createExampleMachineSet } from './examples.ts';
import { createSelectorMatcher } from './selector-matcher.ts';
import { infrastructure, getKnownInfrastructure, machineSets } from './resources.ts';
import { isEmptySelector } from './selector-matches-template.ts';
import { machineSet } from './subjects.ts';
import { CLUSTER_ID_LABEL, getTemplatePaths, getMachineLabel, SET_NAME_LABEL } from './template.ts';

type MachineSetList = readonly Item<{ labels: Labels }>[];

const SELECTOR_PATH = Path.of('spec', 'selector');
const NAME_PATH = Path.of('metadata', 'name');

/** Per list of MachineSets, an index by label `key=value`. A store returns the same list until a MachineSet changes. */
const labelIndexes = new WeakMap<MachineSetList, Map<string, MachineSetList[number][]>>();

/** Returns the `sets` that have the least frequent of `labels`: a superset of those that have all of `labels`. */
function findCandidateSets(sets: MachineSetList, labels: Labels): MachineSetList {
  const index = labelIndexes.getOrInsertComputed(sets, () => groupByEach(sets, (set) => toLabelPairs(set.labels)));
  return toLabelPairs(labels)
    .map((pair): MachineSetList => index.get(pair) ?? [])
    .reduce((smallest, matchingSets) => (matchingSets.length < smallest.length ? matchingSets : smallest), sets);
}

function toLabelPairs(labels: Labels): string[] {
  return Object.entries(labels).map(([key, value]) => `${key}=${value}`);
}

const createMachineSet = (name: string, label: string): JsonObject =>
  createExampleMachineSet({}, { name, labels: { [CLUSTER_ID_LABEL]: 'demo-x7k2p', [SET_NAME_LABEL]: label } });
const state = [createMachineSet('worker-a', 'worker-a')];

export const otherSets = defineRule({
  id: 'machine-api/other-sets',
  summary: "A MachineSet should not have another set's selector or machineset label.",
  why: 'Health checks and other selectors on those labels cannot distinguish the two sets, and either set may adopt, and then delete, a Machine that the other has released.',
  subject: machineSet,
  severity: 'warn',
  reads: [machineSets, infrastructure],
  check: ({ spec: { selector = {} } = {} }, _at, context) => {
    const { cluster, meta } = context;
    // A MachineSet that selects by its own name is the original, not the copy. All installer-created sets do so.
    if (selector.matchLabels?.[SET_NAME_LABEL] === meta.name) return [];
    if (isEmptySelector(selector) || selectorFindings(selector, SELECTOR_PATH).length > 0) return [];
    // Files may target many clusters. Without cluster state, only an installer-generated cluster id shows that two
    // MachineSets target the same cluster.
    const id = getMachineLabel(context, CLUSTER_ID_LABEL);
    const hasCluster = Boolean(getKnownInfrastructure(cluster)?.clusterId);
    if (!hasCluster && !INSTALLER_ID_PATTERN.test(id)) return [];
    const sets = cluster.known(machineSets, meta.namespace || undefined);
    const findOtherSetName = (labels: Labels, predicate: (labels: Labels) => boolean): string | undefined =>
      findCandidateSets(sets, hasCluster ? labels : { ...labels, [CLUSTER_ID_LABEL]: id }).find(
        (set) =>
          set.name !== meta.name &&
          !set.deleting &&
          (hasCluster || set.labels[CLUSTER_ID_LABEL] === id) &&
          predicate(set.labels),
      )?.name;

    const selectedSetName = findOtherSetName(selector.matchLabels ?? {}, createSelectorMatcher(selector));
    if (selectedSetName) {
      const remediation = `it also selects the Machines of ${formatOtherObject(context, 'MachineSet', selectedSetName)}; create this set with its own name in the label "${SET_NAME_LABEL}", here and in the template`;
      return [restingOn(warning(SELECTOR_PATH, remediation), NAME_PATH)];
    }
    const label = getMachineLabel(context, SET_NAME_LABEL);
    const sameLabelSetName =
      label &&
      label !== meta.name &&
      findOtherSetName({ [SET_NAME_LABEL]: label }, (labels) => labels[SET_NAME_LABEL] === label);
    if (!sameLabelSetName) return [];
    const remediation = `${formatOtherObject(context, 'MachineSet', sameLabelSetName)} gives its Machines the same label; use this set's own name`;
    return [
      restingOn(invalid(getTemplatePaths(context).labelsAt.child(SET_NAME_LABEL), label, remediation), NAME_PATH),
    ];
  },
  examples: {
    failing: { object: createMachineSet('infra-a', 'worker-a'), state },
    passing: { object: createMachineSet('infra-a', 'infra-a'), state },
  },
});
