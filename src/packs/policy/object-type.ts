import { invalid, required, restingOn, unsupported, warning, type Finding } from '../../core/finding.ts';
import { stringAt, type JsonObject } from '../../core/json.ts';
import { getApiVersion } from '../../core/kind.ts';
import { getGroupVersionKind } from '../../core/object.ts';
import type { Path } from '../../core/path.ts';
import { quote } from '../../core/text.ts';
import { KINDS } from '../../kinds/index.ts';
import { wrapInConfigurationPolicy, EXAMPLE_OBJECT } from './examples.ts';
import { createObjectTemplateRule } from './object-templates.ts';

const BY_NAME = Map.groupBy(KINDS, ({ kind }) => kind.toLowerCase());

export function findMissingTypeFields(object: JsonObject, at: Path): Finding[] {
  return ['apiVersion', 'kind']
    .filter((key) => stringAt(object, key) === '')
    .map((key) => {
      const miscasedKey = Object.keys(object).find(
        (candidate) => candidate !== key && candidate.toLowerCase() === key.toLowerCase(),
      );
      return required(at.child(key), miscasedKey ? `spell ${quote(miscasedKey)} as ${key}` : `set the object's ${key}`);
    });
}

function validateServedType(object: JsonObject, at: Path): Finding[] {
  const { group, version, kind } = getGroupVersionKind(object);
  const [versionAt, kindAt] = [at.child('apiVersion'), at.child('kind')];
  const named = BY_NAME.get(kind.toLowerCase()) ?? [];
  const known = named.find((candidate) => candidate.group === group);
  // The core group has one version, and shares no kind name with the catalog's other groups.
  if (group === '' && (version !== 'v1' || (!known && named.length > 0))) {
    const [intendedKind] = known ? [known] : named.length === 1 ? named : [];
    const remediation = intendedKind ? `use ${quote(getApiVersion(intendedKind))}` : 'write GROUP/VERSION';
    return [
      restingOn(invalid(versionAt, object.apiVersion, `no cluster serves this kind there; ${remediation}`), kindAt),
    ];
  }
  if (group === '' && kind === 'List')
    return [invalid(kindAt, kind, 'a List is not unpacked; give each of its items an object template')];
  if (!known) return [];
  if (known.kind !== kind) return [unsupported(kindAt, kind, [], `write ${quote(known.kind)}`)];
  if (known.versions.includes(version)) return [];
  const message = `current clusters do not serve ${kind} as ${quote(object.apiVersion)}; use ${quote(getApiVersion(known))}`;
  return [restingOn(warning(versionAt, message), kindAt)];
}

export const objectType = createObjectTemplateRule({
  id: 'policy/object-type',
  summary: 'An object in a ConfigurationPolicy must have an apiVersion and a kind that a cluster can serve.',
  why: 'Otherwise the controller reports a violation on every cluster and does nothing, whatever the complianceType.',
  check: ({ object, at }) => {
    const missing = findMissingTypeFields(object, at);
    return missing.length > 0 ? missing : validateServedType(object, at);
  },
  examples: {
    failing: { object: wrapInConfigurationPolicy({ kind: 'ConfigMap', metadata: EXAMPLE_OBJECT.metadata }) },
    passing: { object: wrapInConfigurationPolicy(EXAMPLE_OBJECT) },
  },
});
