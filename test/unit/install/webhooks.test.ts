import { describe, expect, it } from 'vitest';
import { loadSetup } from '../../../src/config/setup.ts';
import { generateManifests } from '../../../src/commands/install/manifests.ts';
import { createTestKind, createTestPack, createTestRule } from './packs.ts';

const returnNoFindings = () => [];
const [WIDGET, GADGET] = [createTestKind('Widget'), createTestKind('Gadget')];

/** Returns one line for each rule of each webhook entry, except the status entry. */
function summarizeWebhookRules(...packs) {
  return generateManifests({ packs, enforcement: {} }, 'fleetgate').webhooks.flatMap(({ webhooks }: any) =>
    webhooks
      .slice(0, -1)
      .flatMap(({ name, failurePolicy, rules }) =>
        rules.map(({ apiGroups, resources, operations }) =>
          [name.replace('.fleetgate.dev', ''), failurePolicy, apiGroups, resources, operations].join(' '),
        ),
      ),
  );
}

describe('webhook configurations', () => {
  it('name each kind once, and fail open by default', () => {
    expect(
      summarizeWebhookRules(createTestPack([createTestRule(WIDGET), createTestRule(GADGET), createTestRule(WIDGET)])),
    ).toEqual(['validate Ignore acme.dev gadgets,widgets CREATE,UPDATE']);
  });

  it('omit rules with filesOnly or auditOnly', () => {
    expect(
      summarizeWebhookRules(
        createTestPack([
          createTestRule(WIDGET, { check: returnNoFindings, filesOnly: true }),
          createTestRule(GADGET, { check: returnNoFindings, auditOnly: true }),
        ]),
      ),
    ).toEqual([]);
  });

  it('register mutating rules, and CREATE for warnsInMutatingPhase rules, with failurePolicy Ignore', () => {
    const rules = [
      createTestRule(WIDGET, { mutate: () => [] }),
      createTestRule(GADGET, { check: returnNoFindings, warnsInMutatingPhase: true }),
    ];
    expect(
      summarizeWebhookRules(createTestPack(rules, { failurePolicy: 'Fail' })).filter((line) =>
        /mutate|widgets/.test(line),
      ),
    ).toEqual(['mutate Ignore acme.dev gadgets CREATE', 'mutate Ignore acme.dev widgets CREATE,UPDATE']);
  });

  it('never fail closed on a deletion', () => {
    const rules = [createTestRule(WIDGET, { check: returnNoFindings, operations: ['UPDATE', 'DELETE'] })];
    expect(summarizeWebhookRules(createTestPack(rules, { failurePolicy: 'Fail' }))).toEqual([
      'acme.validate Fail acme.dev widgets UPDATE',
      'acme.recovery Ignore acme.dev widgets UPDATE',
      'validate Ignore acme.dev widgets DELETE',
    ]);
  });

  it('assign a kind shared by several packs to the first pack that fails closed', () => {
    const createFailClosedPack = (name) => createTestPack([createTestRule(WIDGET)], { name, failurePolicy: 'Fail' });
    expect(
      summarizeWebhookRules(
        createTestPack([createTestRule(WIDGET), createTestRule(GADGET)]),
        createFailClosedPack('first'),
        createFailClosedPack('second'),
      ),
    ).toEqual([
      'first.validate Fail acme.dev widgets CREATE,UPDATE',
      'first.recovery Ignore acme.dev widgets CREATE,UPDATE',
      'validate Ignore acme.dev gadgets CREATE,UPDATE',
    ]);
  });

  it('expand group aliases, and list no resource name together with a wildcard', () => {
    const rules = [createTestRule(createTestKind('Federated*')), createTestRule(createTestKind('FederatedJob'))];
    expect(summarizeWebhookRules(createTestPack(rules, { groupAliases: { 'acme.dev': ['other.dev'] } }))).toEqual([
      'validate Ignore acme.dev * CREATE,UPDATE',
      'validate Ignore other.dev * CREATE,UPDATE',
    ]);
  });

  it('fail open for every built-in pack, and mutate before the Machine API does', async () => {
    const configurations = generateManifests(await loadSetup(undefined), 'fleetgate').webhooks as any[];
    const policies = configurations.flatMap(({ webhooks }) => webhooks.map((entry) => entry.failurePolicy));
    expect(new Set(policies)).toEqual(new Set(['Ignore']));
    expect(configurations[1].metadata.name < 'machine-api').toBe(true);
  });

  it('do not depend on modes or exemptions while no pack fails closed', async () => {
    const setup = await loadSetup(undefined);
    const enforcement = { mode: 'audit', exemptions: [{ users: ['alice'] }] } as const;
    expect(generateManifests({ ...setup, enforcement }, 'ours')).toEqual(generateManifests(setup, 'ours'));
  });

  it.each([
    [{}, 'Fail'],
    [{ mode: 'warn' }, 'Ignore'],
    [{ packModes: { acme: 'audit' } }, 'Ignore'],
    [{ modes: { 'acme/*': 'off' } }, 'Ignore'],
    [{ mode: 'warn', packModes: { acme: 'deny' } }, 'Fail'],
    [{ mode: 'warn', modes: { 'acme/rule': 'deny' } }, 'Fail'],
  ] as const)('keep their entries under %j, and fail closed only if a rule may deny', (enforcement, policy) => {
    const packs = [createTestPack([createTestRule(WIDGET)], { failurePolicy: 'Fail' })];
    const [{ webhooks }] = generateManifests({ packs, enforcement }, 'ours').webhooks as any[];
    expect(webhooks.slice(0, 2)).toMatchObject([
      { name: 'acme.validate.fleetgate.dev', failurePolicy: policy },
      { name: 'acme.recovery.fleetgate.dev', failurePolicy: 'Ignore' },
    ]);
    expect(JSON.stringify(webhooks[0])).not.toMatch(/Selector|caBundle/);
  });
});
