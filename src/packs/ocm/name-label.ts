import { restingOn, warning } from '../../core/finding.ts';
import { stringAt } from '../../core/json.ts';
import { labelValueFault } from '../../core/names.ts';
import { Path } from '../../core/path.ts';
import { defineRule, type Context, type Edit } from '../../core/rule.ts';
import { quote, quoteShellArgument } from '../../core/text.ts';
import { createExampleManagedCluster } from './examples.ts';
import { generateName } from './generate-name.ts';
import { managedCluster } from './subjects.ts';

const ORIGINAL_VALUE_ANNOTATION = 'fleetgate.dev/original-name-label';
const RESTORE_LABEL = 'velero.io/restore-name';
const NAME_PATH = Path.of('metadata', 'name');
const LABEL_PATH = Path.of('metadata', 'labels', 'name');
const ORIGINAL_VALUE_PATH = Path.of('metadata', 'annotations', ORIGINAL_VALUE_ANNOTATION);

/**
 * Returns whether the request creates the cluster from a backup. It then keeps the label that its Placements select on.
 */
function isRestored({ meta, oldMeta }: Context): boolean {
  return !oldMeta && meta.labels[RESTORE_LABEL] !== undefined;
}

/**
 * Returns whether `name` is a non-empty, valid label value. `ocm/cluster-name` reports other names; copying one to the
 * label would make the API server reject every write.
 */
function isValidLabelValue(name: string): boolean {
  return name !== '' && labelValueFault(name) === undefined;
}

function createReplacementEdits(value: string, name: string): Edit[] {
  const warning = `set to the cluster's name, ${quote(name)}; ${quote(value)} is kept in the annotation ${ORIGINAL_VALUE_ANNOTATION}`;
  return [
    { at: LABEL_PATH, value: name, warning },
    { at: ORIGINAL_VALUE_PATH, value },
  ];
}

function createLabelEdits(name: string, context: Context): Edit[] {
  const { meta, oldMeta } = context;
  const label = meta.labels.name;
  const oldLabel = oldMeta?.labels.name;
  if (label === name || !isValidLabelValue(name)) return [];
  if (label === undefined) {
    if (oldLabel === undefined) return [{ at: LABEL_PATH, value: name }];
    if (oldLabel !== name) return createReplacementEdits(oldLabel, name);
    return [{ at: LABEL_PATH, value: name, warning: `restored to ${quote(name)}, since placements select on it` }];
  }
  // A manifest in Git may have a different value, which ACM has always overwritten in the stored object.
  return label === oldLabel || isRestored(context) ? [] : createReplacementEdits(label, name);
}

export const nameLabel = defineRule({
  id: 'ocm/name-label',
  summary: "A ManagedCluster's name label is set to its name.",
  why: "Placements and policies select a cluster by this label. It contained the name of a cluster claim, and was recreated with the cluster's name after someone deleted it, which changed what was selected (Red Hat bug 2042223).",
  subject: managedCluster,
  severity: 'warn',
  mutate: (_cluster, _at, context) => {
    const prefix = stringAt(context.object, 'metadata', 'generateName');
    // The API server generates the name after mutation, too late to set the label. A file needs no generated name.
    if (context.meta.name !== '' || prefix === '' || !context.user) return createLabelEdits(context.meta.name, context);
    const name = generateName(prefix);
    return [{ at: NAME_PATH, value: name }, ...createLabelEdits(name, context)];
  },
  check: (_cluster, _at, { meta: { name, labels } }) => {
    const label = labels.name;
    if (label === undefined || label === name || !isValidLabelValue(name)) return [];
    const repairCommand = `kubectl label managedcluster ${quoteShellArgument(name)} name=${quoteShellArgument(name)} --overwrite`;
    const message = `${quote(label)} is not the cluster's name, with which ACM and MCE overwrite this label; make Placements select on another label, then run: ${repairCommand}`;
    return [restingOn(warning(LABEL_PATH, message), NAME_PATH)];
  },
  examples: {
    failing: { object: createExampleManagedCluster({}, { name: 'west' }), oldObject: createExampleManagedCluster() },
    passing: { object: createExampleManagedCluster({}, { alias: 'west' }), oldObject: createExampleManagedCluster() },
  },
});
