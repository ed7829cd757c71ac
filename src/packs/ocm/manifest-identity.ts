import { forbidden, required, type Finding } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleManifest, createExampleManifestWork } from './examples.ts';
import { workManifests } from './subjects.ts';

const GENERATE_NAME_REMEDIATION = 'the agent could not find the object again; remove generateName, and set a name';

export const manifestIdentity = defineRule({
  id: 'ocm/manifest-identity',
  summary: 'Every manifest must have an apiVersion, a kind and a name, and no generateName.',
  why: 'The agent finds, updates and deletes each object by its kind and name.',
  subject: workManifests,
  check: (manifests, at) => {
    const findings: Finding[] = [];
    manifests.forEach(({ apiVersion, kind, metadata }, index) => {
      if (!apiVersion) findings.push(required(at.child(index, 'apiVersion'), 'give the apiVersion of this manifest'));
      if (!kind) findings.push(required(at.child(index, 'kind'), 'give the kind of this manifest'));
      if (metadata?.generateName)
        findings.push(forbidden(at.child(index, 'metadata', 'generateName'), GENERATE_NAME_REMEDIATION));
      else if (!metadata?.name) findings.push(required(at.child(index, 'metadata', 'name'), 'name this manifest'));
    });
    return findings;
  },
  examples: {
    failing: {
      object: createExampleManifestWork([
        { ...createExampleManifest(''), metadata: { generateName: 'settings-', namespace: 'shop' } },
      ]),
    },
    passing: { object: createExampleManifestWork([createExampleManifest('settings')]) },
  },
});
