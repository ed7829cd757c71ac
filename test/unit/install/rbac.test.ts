import { describe, expect, it } from 'vitest';
import { loadSetup } from '../../../src/config/setup.ts';
import { generateManifests } from '../../../src/commands/install/manifests.ts';
import { createTestKind, createTestPack, createTestRule } from './packs.ts';

const createResource = (name, group, onlyIn?) => ({ ...createTestKind(name, group), onlyIn, keep: () => ({}) });
const generatePackManifests = (packs, namespace) => generateManifests({ packs, enforcement: {} }, namespace);
const summarizeGrants = (objects) =>
  objects.flatMap(({ metadata, rules = [] }) =>
    rules.map(({ resources, verbs }) => `${metadata.namespace ?? 'cluster'}: ${verbs} ${resources}`),
  );

const WEBHOOK_CONFIGURATION_GRANT = 'cluster: get mutatingwebhookconfigurations,validatingwebhookconfigurations';

describe('RBAC', () => {
  it('grants the server the reads and access reviews of the rules, and the audit their subject kinds too', () => {
    const reads = [createResource('Gadget', 'acme.dev'), createResource('Secret', '', 'vault')];
    const { rbac, roles, audit } = generatePackManifests(
      [createTestPack([createTestRule(createTestKind('Widget'), { check: () => [], reads, asksPermission: true })])],
      'ours',
    );
    expect(summarizeGrants(rbac)).toEqual([
      'cluster: list,watch gadgets',
      'cluster: create subjectaccessreviews',
      WEBHOOK_CONFIGURATION_GRANT,
    ]);
    expect(summarizeGrants(roles)).toEqual(['vault: list,watch secrets']);
    expect(summarizeGrants(audit)).toEqual([
      'cluster: list gadgets,widgets',
      'cluster: get customresourcedefinitions',
      'cluster: list,create,update,delete clusterreports,reports',
    ]);
  });

  it('grants the server access only to its webhook configurations when rules read nothing', () => {
    const { rbac, roles } = generatePackManifests([createTestPack([createTestRule(createTestKind('Widget'))])], 'ours');
    expect(summarizeGrants([...rbac, ...roles])).toEqual([WEBHOOK_CONFIGURATION_GRANT]);
  });

  it('has no wildcard and no cluster-wide read of Secrets, regardless of what custom rules read', async () => {
    const overprivilegedPack = createTestPack([
      createTestRule(createTestKind('Secret', ''), { check: () => [], reads: [createResource('Secret', '')] }),
      createTestRule(createTestKind('Any*')),
    ]);
    const parts = generatePackManifests([...(await loadSetup(undefined)).packs, overprivilegedPack], 'ours');
    const roles = Object.values(parts).flatMap((objects) => objects.filter(({ rules }) => rules));
    expect(JSON.stringify(roles)).not.toContain('*');
    expect(summarizeGrants(roles).filter((line) => /^cluster.*\bsecrets/.test(line))).toEqual([]);
    expect(summarizeGrants(parts.audit).join()).toContain('federatedconfigmaps,federateddeployments');
  });
});
