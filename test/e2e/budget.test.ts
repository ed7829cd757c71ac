import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { ControlPlane } from '../support/control-plane.ts';
import { describeE2e } from '../support/e2e.ts';
import {
  createCelPlacement,
  createDenseTemplatePolicy,
  createFoldedPatterns,
  createList,
  createNestedSequencePolicy,
  createSums,
  readDeploymentNodeOptions,
} from '../support/expensive-objects.ts';
import type { Fleetgate } from '../support/fleetgate.ts';
import { registerFleetgate } from '../support/gated-cluster.ts';
import { waitUntil } from '../support/processes.ts';
import { createPlacementBinding, FLEET, createPruningPolicy, PROD } from '../unit/fleet/hub.ts';

const LOSSES_SKIPPED = /^Warning: skipped .*fleet\/losses.*: the work exceeds the budget/m;

describeE2e("valid objects that exceed a review's budget, in the Deployment's heap", () => {
  let plane: ControlPlane;
  let fleetgate: Fleetgate;

  // `kubectl apply` would copy the object into an annotation, which is limited to 256 KiB.
  const writeObject = (verb: string, object: object, ...flags: string[]) =>
    plane.kubectl([verb, '-f', '-', ...flags], { input: JSON.stringify(object) });
  const editLabel = () =>
    plane.kubectl(['label', 'managedcluster', 'east', 'env=dev', '--overwrite', '--dry-run=server']);
  const getSkipCount = async (rule: string) =>
    Number(
      new RegExp(`^fleetgate_rules_skipped_total\\{rule="${rule}",cause="budget"} (\\d+)`, 'm').exec(
        await fleetgate.fetchMetrics(),
      )![1],
    );

  beforeAll(async () => {
    plane = await ControlPlane.start({ crds: ['ocm', 'governance'], namespaces: ['shop', 'policies'] });
    await plane.apply([...FLEET, PROD, createPruningPolicy(), createPlacementBinding()]);
    fleetgate = await registerFleetgate(plane, [], { env: { NODE_OPTIONS: readDeploymentNodeOptions() } });
  });
  afterEach(async () => expect((await fetch(`${fleetgate.opsUrl}/readyz`)).status).toBe(200));
  afterAll(async () => {
    await fleetgate?.kill();
    await plane?.stop();
  });

  it.each([
    { name: 'one Placement with 1,300 sums', expressions: [createSums(1300)] },
    { name: 'five Placements of 295 KiB', expressions: createList(5, (index) => createSums(300, index * 300)) },
    { name: 'one Placement with 51 case-insensitive Unicode patterns', expressions: [createFoldedPatterns(51)] },
  ])('admits a label edit with $name stored', async ({ expressions }) => {
    const names = expressions.map((_, index) => `expensive-${index}`);
    for (const [index, name] of names.entries()) {
      expect((await writeObject('create', createCelPlacement(name, expressions[index]))).status).toBe(0);
      // Each Placement needs a Policy of its own. One that is also bound to `prod` might stay on the cluster.
      const subjects = [{ ...createPlacementBinding().subjects[0], name }];
      await plane.apply([
        { ...createPruningPolicy(), metadata: { name, namespace: 'shop' } },
        createPlacementBinding(name, { subjects }, name),
      ]);
    }
    const skipCount = await getSkipCount('fleet/losses');
    const { status, stderr } = await waitUntil('the skip warning', async () => {
      const result = await editLabel();
      return LOSSES_SKIPPED.test(result.stderr) && result;
    });
    expect(status).toBe(0);
    // The ordinary Placement is still evaluated.
    expect(stderr).toMatch(/^Warning: .*1 Policy.*\[fleet\/losses\]$/m);
    expect(await getSkipCount('fleet/losses')).toBeGreaterThan(skipCount);

    await plane.kubectlOk(['delete', 'placements,policies,placementbindings', '-n', 'shop', ...names]);
    await waitUntil('no skip warning', async () => !LOSSES_SKIPPED.test((await editLabel()).stderr));
  });

  it('admits an update of a Policy with 1.4 MiB of nested flow sequences', async () => {
    expect((await writeObject('create', createNestedSequencePolicy('before'))).status).toBe(0);
    const skipCount = await getSkipCount('policy/raw-yaml');
    expect(await writeObject('replace', createNestedSequencePolicy('after'))).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/^Warning: skipped .*policy\/raw-yaml.*budget.*policy-templates\[0\]/m),
    });
    expect(await getSkipCount('policy/raw-yaml')).toBe(skipCount + 1);
    await plane.kubectlOk(['delete', 'policy', 'web', '-n', 'policies']);
  });

  // On a timeout the API server would also admit them, but without a warning.
  it("admits three dense templates of 1.5 MB concurrently within the webhook's timeout", async () => {
    const policies = createList(3, (index) => createDenseTemplatePolicy(`key${index}`));
    for (const result of await Promise.all(policies.map((object) => writeObject('create', object, '--dry-run=server'))))
      expect(result).toMatchObject({
        status: 0,
        stderr: expect.stringMatching(/^Warning: skipped .*policy\/template-syntax.*budget/m),
      });
  });
});
