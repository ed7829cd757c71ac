import { isObject, valueAt } from '../../core/json.ts';
import type { Spellings } from '../../core/path.ts';
import { defineSubject, type Context, type Located, type Subject } from '../../core/rule.ts';
import type { Selector } from '../../core/selector.ts';
import { createKindSubject } from '../shared/kind-subject.ts';
import { CONTROL_PLANE_SET, HEALTH_CHECK, MACHINE, MACHINE_KINDS, MACHINE_SET } from '../../kinds/machine-api.ts';
import { schema as specSchema, type MachineSpec } from '../../schema/generated/machine-api/machine-spec.ts';
import { decodeWithSchema, type ReadResult } from '../../schema/read.ts';
import { createUnionSubject } from '../../schema/subject.ts';
import type { Platform } from './platform.ts';
import { resolvePlatform, getRawProviderSpec } from './platforms.ts';
import { infrastructure } from './resources.ts';
import { getTemplatePaths, getMachineTemplate } from './template.ts';

export const LIFECYCLE_STAGES = ['preDrain', 'preTerminate'] as const;

export const machine = createKindSubject('machine', [MACHINE]);
export const machineSet = createKindSubject('machine-set', [MACHINE_SET]);
export const controlPlaneSet = createKindSubject('control-plane-machine-set', [CONTROL_PLANE_SET]);
export const healthCheck = createKindSubject('machine-health-check', [HEALTH_CHECK]);

/** An object of any of the pack's kinds, decoded with that kind's schema. */
export const anyObject = createUnionSubject('machine-api-object', [
  machine,
  machineSet,
  controlPlaneSet,
  healthCheck,
] as Subject<{ spec?: { selector?: Selector } }>[]);

/** The objects whose selector must match the labels of their own template. */
export const anySet = defineSubject({
  name: 'machine-api-set',
  kinds: [MACHINE_SET, CONTROL_PLANE_SET],
  locate: (context) => context.locate(anyObject),
});

interface DecodedProviderSpec extends ReadResult<{ apiVersion?: string | null; kind?: string | null }> {
  readonly platform: Platform;
}

const GO_DECODING_OPTIONS = { lenient: true };

/** `providerSpec.value` on a platform that has a schema. */
export const providerSpec = defineSubject({
  name: 'provider-spec',
  kinds: MACHINE_KINDS,
  reads: [infrastructure],
  locate: (context): DecodedProviderSpec | undefined => {
    const raw = getRawProviderSpec(context);
    const platform = raw && resolvePlatform(raw, context);
    if (!platform) return undefined;
    const { value, at, spellings, violations, getUnknownKeyWarnings } = decodeWithSchema(
      platform.schema,
      raw,
      getTemplatePaths(context).providerAt,
      GO_DECODING_OPTIONS,
    );
    return { value: value as DecodedProviderSpec['value'], at, spellings, violations, getUnknownKeyWarnings, platform };
  },
});

export function locateProviderSpec(context: Context): DecodedProviderSpec | undefined {
  return context.locate(providerSpec) as DecodedProviderSpec | undefined;
}

/**
 * The machine spec. Its `providerSpec.value` is decoded as the platform decodes it, so that `instancetype` cannot
 * bypass a rule on `instanceType`.
 */
export const machineSpec = defineSubject({
  name: 'machine-spec',
  kinds: MACHINE_KINDS,
  reads: [infrastructure],
  locate: (context): Located<MachineSpec> | undefined => {
    const raw = valueAt(getMachineTemplate(context), 'spec');
    if (!isObject(raw)) return undefined;
    const spec = decodeWithSchema(specSchema, raw, getTemplatePaths(context).specAt);
    const provider = locateProviderSpec(context);
    if (!provider || provider.value === spec.value.providerSpec?.value) return spec;
    const value = { ...spec.value, providerSpec: { ...spec.value.providerSpec, value: provider.value } };
    const { spellings } = provider;
    return {
      ...spec,
      value,
      at: spellings ? spec.at.withSpellings(nestSpellings('providerSpec', nestSpellings('value', spellings))) : spec.at,
    };
  },
});

function nestSpellings(key: string, spellings: Spellings): Spellings {
  return new Map([[key, { sourceKey: key, children: spellings }]]);
}
