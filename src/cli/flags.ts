import { InvalidArgumentError, Option } from 'commander';
import { dnsLabelFault } from '../core/names.ts';

export interface ConfigFlag {
  readonly config?: string;
}

export function createConfigOption(): Option {
  return new Option('--config <file>', 'modes, exemptions, packs, failure policies and custom rules');
}

/** Appends `value` to `previousValues`. This is the argument parser of a repeatable flag. */
export function appendFlagValue(value: string, previousValues: readonly string[] = []): string[] {
  return [...previousValues, value];
}

/**
 * Returns an argument parser for a Kubernetes name.
 * @param getNameError Returns the remediation for a name that Kubernetes rejects.
 */
export function createNameParser(
  nameType: string,
  getNameError: (name: string) => string | undefined,
): (text: string) => string {
  return (text) => {
    const error = getNameError(text);
    if (error) throw new InvalidArgumentError(`For a ${nameType}, ${error}.`);
    return text;
  };
}

export const parseNamespaceName = createNameParser('namespace', dnsLabelFault);

export function createIntegerParser(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Expected an integer from ${min} to ${max}.`);
  };
}
