// Valid objects that cost far more to parse, compile or evaluate than any real one.
import { readFileSync } from 'node:fs';
import type { JsonObject } from '../../src/core/json.ts';
import { PLACEMENT } from '../../src/kinds/ocm.ts';
import { createExampleObject } from '../../src/packs/shared/examples.ts';
import { createExampleConfigurationPolicy, createExamplePolicy } from '../../src/packs/policy/examples.ts';
import { createPolicyWithRawText } from '../../src/packs/policy/templates/examples.ts';

/** One item of `object-templates-raw`. Append fields with an indentation of four spaces. */
export const RAW_CONFIG_MAP = `- complianceType: musthave
  objectDefinition:
    apiVersion: v1
    kind: ConfigMap
    metadata: { name: web, namespace: shop }
`;

/** Returns the Deployment's `NODE_OPTIONS`, which limit its heap. */
export function readDeploymentNodeOptions(): string {
  const deployment = readFileSync(new URL('../../deploy/base/deployment.yaml', import.meta.url), 'utf8');
  const [options] = /--max-[-a-z=\d ]+\d/.exec(deployment) ?? [];
  if (options === undefined) throw new Error('deploy/base/deployment.yaml sets no heap limit');
  return options;
}

export function createList<T>(length: number, createItem: (index: number) => T): T[] {
  return Array.from({ length }, (_, index) => createItem(index));
}

export function repeatToLength(text: string, length: number): string {
  return text.repeat(length / text.length);
}

/** Returns a Placement in the namespace `shop`. */
export function createCelPlacement(name: string, celExpressions: readonly string[]): JsonObject {
  const predicates = [{ requiredClusterSelector: { celSelector: { celExpressions } } }];
  return createExampleObject(PLACEMENT, { name, namespace: 'shop' }, { predicates });
}

/** Returns distinct true expressions of 500 additions each, about 1 KB apiece. */
export function createSums(count: number, firstTerm = 0): string[] {
  return createList(count, (index) => `${firstTerm + index}${'+1'.repeat(500)}>0`);
}

/** Returns true expressions, each with a case-insensitive pattern over wide Unicode ranges. */
export function createFoldedPatterns(count: number): string[] {
  return createList(count, (index) => `!"a".matches("(?i)${'[B-\u{1e942}]'.repeat(60)}${index}")`);
}

/** Returns a Policy whose raw text has about `length` characters of nested flow sequences under `key`. */
export function createNestedSequencePolicy(key: string, length = 1.4 * 2 ** 20): JsonObject {
  return createPolicyWithRawText(`${RAW_CONFIG_MAP}    ${key}: [${repeatToLength('[[[[[[[[]]]]]]]],', length)}]\n`);
}

/** Returns a Policy whose raw text has about `length` characters of template actions under `key`. */
export function createDenseTemplatePolicy(key: string, length = 1.5e6): JsonObject {
  return createPolicyWithRawText(`${RAW_CONFIG_MAP}    ${key}: a${repeatToLength('{{1}}', length)}\n`);
}

/** Returns a Policy with `templateCount` pruning templates, each of which is compared by 20,000 annotations. */
export function createAnnotatedPolicy(templateCount: number): JsonObject {
  const policy = createExamplePolicy(
    createList(templateCount, (index) =>
      createExampleConfigurationPolicy({ pruneObjectBehavior: 'DeleteAll' }, `template-${index}`),
    ),
  );
  const annotations = Object.fromEntries(createList(20_000, (index) => [`key${index}`, '']));
  return { ...policy, metadata: { ...(policy.metadata as JsonObject), annotations } };
}
