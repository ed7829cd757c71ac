// The certificate Secret was encoded by the release 86c670b, with keys made only for this test. That release accepts the config file.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { decodeKeyring, encodeKeyring } from '../../src/tls/keyring.ts';
import { selectIdentityToServe } from '../../src/tls/rotation.ts';
import { runCli } from '../support/cli.ts';

const FIXTURES = join(import.meta.dirname, '../fixtures/release-86c670b');

test('reads every key of the certificate Secret of 86c670b, and serves its certificate', () => {
  const data = JSON.parse(readFileSync(join(FIXTURES, 'certificate-secret-data.json'), 'utf8'));
  const { keyring, damage } = decodeKeyring(data, 'fleetgate.fleetgate.svc');
  expect(damage).toBeUndefined();
  expect(encodeKeyring(keyring, {})).toEqual(data);
  const observation = { keyring, bundles: [[keyring.current!.ca]], now: Date.parse('2027-01-02') };
  expect(selectIdentityToServe(observation, undefined)?.leaf.pem).toBe(atob(data['tls.crt']));
});

test('reads every key of the config file of 86c670b, and runs its custom rules', async () => {
  const file = join(FIXTURES, 'config.yaml');
  const { stdout } = await runCli(['manifests', '--config', file, '--helm-values']);
  const { generated } = load(stdout) as any;
  expect(load(generated.config)).toEqual(load(readFileSync(file, 'utf8')));
  expect(generated.closedPacks).toEqual(['ocm']);

  const metadata = { name: 'web', namespace: 'shop' };
  const items = [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata },
    { apiVersion: 'apps/v1', kind: 'Deployment', metadata },
  ];
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  const report = await runCli(['check', '-', '--config', file, '--state=examples/state.yaml', '-o=json'], {
    input,
  });
  expect(JSON.parse(report.stdout).findings).toMatchObject([
    { rule: 'acme/data', severity: 'warn' },
    { rule: 'billing/cost-centre', severity: 'deny' },
  ]);
});
