import { valueAt, isObject, type JsonObject } from '../../core/json.ts';
import { getGroupVersionKind } from '../../core/object.ts';
import type { Context } from '../../core/rule.ts';
import { aws } from './aws/platform.ts';
import { azure } from './azure/platform.ts';
import { baremetal } from './baremetal/platform.ts';
import { gcp } from './gcp/platform.ts';
import { ibmcloud } from './ibmcloud/platform.ts';
import { nutanix } from './nutanix/platform.ts';
import { openstack } from './openstack/platform.ts';
import type { Platform } from './platform.ts';
import { powervs } from './powervs/platform.ts';
import { getKnownPlatform } from './resources.ts';
import { getMachineTemplate } from './template.ts';
import { vsphere } from './vsphere/platform.ts';

const PLATFORMS: readonly Platform[] = [aws, azure, gcp, vsphere, nutanix, powervs, openstack, baremetal, ibmcloud];
const PLATFORMS_BY_KIND = new Map(PLATFORMS.map((platform) => [platform.kind, platform]));
/** Matches the providerSpec kinds of the platforms for which fleetgate has no schema. */
const UNSUPPORTED_KIND_PATTERN = /^(?:AlibabaCloud|EquinixMetal|Kubevirt|Libvirt|Ovirt)/i;

export function findPlatformByName(name: string | undefined): Platform | undefined {
  return PLATFORMS.find((platform) => platform.name === name);
}

/** Returns the raw `providerSpec.value`, before decoding. */
export function getRawProviderSpec(context: Context): JsonObject | undefined {
  const value = valueAt(getMachineTemplate(context), 'spec', 'providerSpec', 'value');
  return isObject(value) ? value : undefined;
}

function getProviderKind(spec: JsonObject): string {
  const kind = spec.kind ?? spec[Object.keys(spec).find((key) => key.toLowerCase() === 'kind') ?? 'kind'];
  return typeof kind === 'string' ? kind : '';
}

/** Returns whether the `kind` of `spec` identifies its platform, so that no cluster state is needed. */
export function hasRecognizedKind(spec: JsonObject): boolean {
  const kind = getProviderKind(spec);
  return PLATFORMS_BY_KIND.has(kind) || UNSUPPORTED_KIND_PATTERN.test(kind);
}

/** Infers the platform of a `spec` with a misspelled kind, such as `AWSMachineProviderSpec`. */
function inferPlatform(spec: JsonObject): Platform | undefined {
  const kind = getProviderKind(spec).slice(0, 64).toLowerCase();
  const { group } = getGroupVersionKind(spec);
  return PLATFORMS.find(({ name, legacyGroup }) => kind.startsWith(name.toLowerCase()) || group === legacyGroup);
}

/**
 * Returns the platform of `spec`. Never skips the calling rule: if the platform depends on unavailable cluster state,
 * only `provider-spec` is reported as skipped.
 */
export function resolvePlatform(spec: JsonObject, { cluster }: Context): Platform | undefined {
  if (hasRecognizedKind(spec)) return PLATFORMS_BY_KIND.get(getProviderKind(spec));
  const clusterPlatform = getKnownPlatform(cluster);
  return clusterPlatform === undefined ? inferPlatform(spec) : findPlatformByName(clusterPlatform);
}
