import type { Kind } from '../core/kind.ts';

export interface ApiPathOptions {
  /** Default: the kind's current version. */
  readonly version?: string;
  readonly namespace?: string | undefined;
  readonly name?: string | undefined;
}

/** Returns the URL path of the collection of `kind`, or of one object if `name` is given. */
export function getApiPath(
  kind: Omit<Kind, 'kind'>,
  { version = kind.versions[0], namespace, name }: ApiPathOptions = {},
): string {
  const root = kind.group === '' ? `/api/${version}` : `/apis/${kind.group}/${version}`;
  const scope = namespace ? `/namespaces/${encodeURIComponent(namespace)}` : '';
  return `${root}${scope}/${kind.plural}${name === undefined ? '' : `/${encodeURIComponent(name)}`}`;
}
