import { asWarning, duplicate, restingOn, type Finding } from '../../core/finding.ts';
import { getGroupVersionKind } from '../../core/object.ts';
import type { TargetRelease } from '../../core/release.ts';
import { defineRule, type Rule } from '../../core/rule.ts';
import { multiClusterHubs } from '../../kinds/acm-release.ts';
import { createExampleManifest, createExampleManifestWork } from './examples.ts';
import { IDENTITY_FIELDS, workManifests, type Manifest } from './subjects.ts';

/** The ACM releases whose work webhook rejects duplicates. Upstream OCM, which has no MultiClusterHub, does too. */
const REJECTING_RELEASES = { since: '2.16', includesUnknown: true };

export function createUniqueManifestsRule(acm: TargetRelease): Rule<readonly Manifest[]> {
  return defineRule({
    id: 'ocm/unique-manifests',
    summary: 'A ManifestWork must not contain one object twice.',
    why: 'OCM rejects such a work. Before ACM 2.16 the agent applies both manifests in turn, and each undoes the other; on a hub that is known to be that old, this is a warning.',
    subject: workManifests,
    reads: [multiClusterHubs],
    check: (manifests, at, context) => {
      if (manifests.length < 2) return [];
      const findings: Finding[] = [];
      const seen = new Map<string, { firstIndex: number; versions: Set<string> }>();
      manifests.forEach((manifest, index) => {
        const { name, namespace = '' } = manifest.metadata ?? {};
        const { group, version, kind } = getGroupVersionKind(manifest);
        if (!name || !kind) return;
        const key = `${group}/${kind}/${namespace}/${name}`;
        const earlier = seen.get(key);
        if (!earlier) return void seen.set(key, { firstIndex: index, versions: new Set([version]) });
        const remediation = `manifests[${earlier.firstIndex}] has the same kind, namespace and name; merge them, or remove one`;
        const identityPaths = [index, earlier.firstIndex].flatMap((manifestIndex) =>
          IDENTITY_FIELDS.map((field) => at.child(manifestIndex, ...field)),
        );
        const finding = restingOn(duplicate(at.child(index), manifest, remediation), ...identityPaths);
        // OCM admits one object in two API versions, and the cluster may serve only one of them.
        if (earlier.versions.has(version)) findings.push(...acm.restrictFinding(finding, REJECTING_RELEASES, context));
        else findings.push(asWarning(finding));
        earlier.versions.add(version);
      });
      return findings;
    },
    examples: {
      failing: {
        object: createExampleManifestWork([createExampleManifest('settings'), createExampleManifest('settings')]),
      },
      passing: {
        object: createExampleManifestWork([createExampleManifest('settings'), createExampleManifest('features')]),
      },
    },
  });
}
