import { defineResource, type Resource } from '../../core/cluster.ts';
import { isObject, stringAt } from '../../core/json.ts';
import { SECRET } from '../../kinds/kubernetes.ts';

export type SecretResource = Resource<{ readonly keys: readonly string[]; readonly hasToken: boolean }>;

/** Returns the resource for the Secrets in `namespace`, KubeFed's namespace. It retains key names, never values. */
export function defineSecretResource(namespace: string): SecretResource {
  return defineResource({
    ...SECRET,
    onlyIn: namespace,
    // A manifest may use `stringData`, or omit a service account token that the token controller populates.
    keep: ({ data, stringData, type }) => ({
      keys: [data, stringData].filter(isObject).flatMap(Object.keys),
      hasToken:
        stringAt(data, 'token') !== '' ||
        stringAt(stringData, 'token') !== '' ||
        type === 'kubernetes.io/service-account-token',
    }),
  });
}
