import { describe, expect, it } from 'vitest';
import { isKubeFedCredential } from '../../../src/kinds/kubefed-credential.ts';
import { isSameEndpoint } from '../../../src/commands/membership/connection.ts';
import { buildGrants, buildServiceAccount, buildTokenSecret } from '../../../src/commands/membership/objects.ts';
import { resolveServiceAccount } from '../../../src/commands/membership/request.ts';
import { getTokenOwner } from '../../../src/commands/membership/token.ts';

const names = { name: 'east', hostName: 'hub', namespace: 'fed', secretName: undefined };
const createJwt = (claims: unknown) => `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.c2ln`;
const createTokenSecret = (token: string) => ({
  metadata: { namespace: 'fed' },
  type: 'Opaque',
  data: { token: btoa(token) },
});

describe('names', () => {
  it("match kubefedctl's", () => {
    const account = resolveServiceAccount(names);
    const objects = [
      buildServiceAccount(account),
      buildTokenSecret(account),
      ...buildGrants(account).flatMap((grant) => [grant.role, grant.binding]),
    ];
    expect(objects.map(({ kind, namespace = '', name }) => `${kind.kind} ${namespace}/${name}`)).toEqual([
      'ServiceAccount fed/east-hub',
      'Secret fed/east-hub',
      'ClusterRole /kubefed-controller-manager:east-hub',
      'ClusterRoleBinding /kubefed-controller-manager:east-hub',
      'Role fed/kubefed-controller-manager:east-hub',
      'RoleBinding fed/kubefed-controller-manager:east-hub',
      'ClusterRole /kubefed-controller-manager:fed:healthcheck-east-hub',
      'ClusterRoleBinding /kubefed-controller-manager:fed:healthcheck-east-hub',
    ]);
  });

  it.each([
    [{ name: 'East' }, 'cluster name "East"'],
    [{ name: '..' }, 'cluster name ".."'],
    [{ hostName: 'default/api:6443/admin' }, '--host-cluster-name'],
    [{ hostName: 'h'.repeat(250) }, '--host-cluster-name'],
    [{ namespace: '' }, '--kubefed-namespace ""'],
    [{ secretName: '' }, '--secret-name ""'],
  ])('rejects %j', (change, message) => {
    expect(() => resolveServiceAccount({ ...names, ...change })).toThrow(message);
  });
});

describe('a credential', () => {
  it.each([
    [{ data: { token: 'eA==' } }, true],
    [{ type: 'Opaque', data: { token: 'eA==', 'ca.crt': 'eA==' } }, true],
    [{ data: { token: 'eA==', password: 'eA==' } }, false],
    [{ data: { 'ca.crt': 'eA==' } }, false],
    [{ type: 'kubernetes.io/service-account-token', data: { token: 'eA==' } }, false],
    [{ metadata: { ownerReferences: [{ kind: 'SealedSecret' }] }, data: { token: 'eA==' } }, false],
    [{}, false],
  ])('is recognized in %j: %s', (secret, expected) => {
    expect(isKubeFedCredential(secret)).toBe(expected);
  });

  it('identifies its service account', () => {
    const token = createJwt({
      sub: 'system:serviceaccount:fed:east-hub',
      'kubernetes.io/serviceaccount/service-account.uid': 'u',
    });
    expect(getTokenOwner(createTokenSecret(token))).toEqual({ name: 'east-hub', uid: 'u' });
  });

  it.each([
    '',
    'plain',
    'a.b.c',
    createJwt(null),
    createJwt({ sub: 7 }),
    createJwt({ sub: 'system:serviceaccount:ci:deployer' }),
  ])('has no owner when its token is %j', (token) => expect(getTokenOwner(createTokenSecret(token))).toBeUndefined());
});

it.each([
  ['https://api.example.com:443/', 'API.example.com', true],
  ['10.0.0.1:6443', 'https://10.0.0.1:6443', true],
  ['https://api.example.com:6443', 'https://api.example.com', false],
  ['https://example.com/clusters/a', 'https://example.com/clusters/b', false],
  ['', 'https://api.example.com', false],
])('%j and %j are the same endpoint: %s', (first, second, expected) => {
  expect(isSameEndpoint(first, second)).toBe(expected);
});
