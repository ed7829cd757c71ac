import { required, restingOn, warning } from '../../../core/finding.ts';
import { getListAt } from '../../../core/json.ts';
import { createProviderExamples } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { gcp } from './platform.ts';

export const gcpDisks = createProviderRule(gcp, {
  id: 'machine-api/gcp-disks',
  summary: 'No item of a GCP disk list may be null, and one should be the boot disk.',
  why: "OpenShift's webhook crashes on a null disk, which a stray dash in YAML produces. An instance with no boot disk cannot be created.",
  check: ({ disks }, at, { object }) => {
    if (!disks?.length) return [];
    // The decoded spec replaces a null with an empty disk, so this searches the raw `object` for nulls.
    const findings = getListAt(object, ...at.child('disks').segments).flatMap((disk, index) =>
      disk === null ? [required(at.child('disks', index), 'describe the disk, or remove this empty item')] : [],
    );
    if (findings.length > 0 || disks.some(({ boot }) => boot)) return findings;
    return [
      restingOn(
        warning(at.child('disks'), 'has no boot disk; set boot to true on the first'),
        at.child('disks', 0, 'boot'),
      ),
    ];
  },
  examples: createProviderExamples(gcp, { disks: [{ boot: true }, null] }, { disks: [{ boot: true }] }),
});
