import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { getApiPath } from '../src/cluster/api-path.ts';
import { valueAt, type JsonObject } from '../src/core/json.ts';
import { metaOf, getGroupVersionKind } from '../src/core/object.ts';
import { ControlPlane } from '../test/support/control-plane.ts';
import { waitUntil } from '../test/support/processes.ts';
import { POLICY_NAMESPACE } from './hub-objects.ts';
import { KUBEFED_NAMESPACE, MACHINE_NAMESPACE, STATE } from './objects.ts';
import { ca, certDir } from './servers.ts';

export async function runWithCluster(callback: (plane: ControlPlane) => Promise<void>): Promise<void> {
  const plane = await ControlPlane.start({
    crds: ['machine-api', 'kubefed', 'ocm', 'ocm-decisions', 'governance', 'addons', 'autoscaling', 'hive'],
    namespaces: [MACHINE_NAMESPACE, KUBEFED_NAMESPACE, POLICY_NAMESPACE],
  });
  try {
    await plane.apply(STATE);
    await callback(plane);
  } finally {
    await plane.stop();
  }
}

export function getCollectionPath(object: JsonObject): string {
  const { group, version, kind } = getGroupVersionKind(object);
  return getApiPath(
    { group, versions: [version], plural: `${kind.toLowerCase().replace(/y$/, 'ie')}s` },
    { namespace: metaOf(object).namespace },
  );
}

export async function runInParallel<T>(items: readonly T[], callback: (item: T) => Promise<unknown>): Promise<void> {
  const queue = items.values();
  const runWorker = async (): Promise<void> => {
    for (const item of queue) await callback(item);
  };
  await Promise.all(Array.from({ length: 16 }, runWorker));
}

export function createObjects(plane: ControlPlane, objects: readonly JsonObject[]): Promise<void> {
  return runInParallel(objects, (body) => plane.client.call('POST', getCollectionPath(body), { body }));
}

/**
 * Returns the review body that the API server sends when `newObject` is created, or applied over `oldObject`. Only
 * `oldObject` is stored.
 */
export async function captureReview(
  plane: ControlPlane,
  newObject: JsonObject,
  oldObject?: JsonObject,
): Promise<string> {
  let captured: string | undefined;
  const tls = { key: readFileSync(`${certDir}/tls.key`), cert: readFileSync(`${certDir}/tls.crt`) };
  const recorder = createServer(tls, (request, response) => {
    void text(request).then((body) => {
      captured = body;
      const uid = valueAt(JSON.parse(body), 'request', 'uid');
      response.setHeader('content-type', 'application/json');
      response.end(
        JSON.stringify({
          apiVersion: 'admission.k8s.io/v1',
          kind: 'AdmissionReview',
          response: { uid, allowed: true },
        }),
      );
    });
  }).listen(0, '127.0.0.1');
  await once(recorder, 'listening');

  const url = `https://127.0.0.1:${(recorder.address() as AddressInfo).port}`;
  const rules = [
    {
      apiGroups: [getGroupVersionKind(newObject).group],
      apiVersions: ['*'],
      resources: ['*'],
      operations: ['CREATE', 'UPDATE'],
    },
  ];
  const webhook = {
    name: 'recorder.example.test',
    clientConfig: { url, caBundle: ca.toString('base64') },
    rules,
    failurePolicy: 'Ignore',
    sideEffects: 'None',
    admissionReviewVersions: ['v1'],
  };
  if (oldObject) await plane.apply(oldObject);
  await plane.apply({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: 'recorder' },
    webhooks: [webhook],
  });
  const body = await waitUntil('a review', async () => {
    await plane.kubectlOk(['apply', '--dry-run=server', '-f', '-'], { input: JSON.stringify(newObject) });
    return captured;
  });
  await plane.kubectlOk(['delete', 'validatingwebhookconfiguration', 'recorder']);
  recorder.close().closeAllConnections();
  return body;
}

/** Returns `object` with an extra label, an update that no rule reports. */
export function addTeamLabel(object: JsonObject): JsonObject {
  return {
    ...object,
    metadata: { ...(object.metadata as object), labels: { ...metaOf(object).labels, team: 'storage' } },
  };
}
