import { forbidden, invalid, type Finding } from '../../core/finding.ts';
import type { JsonObject } from '../../core/json.ts';
import { defineRule } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { createDeploymentExamples } from './examples.ts';
import { federatedObject } from './subjects.ts';

const FORBIDDEN_PATHS = new Set(['/kind', '/metadata/name', '/metadata/generateName', '/metadata/namespace']);
const INVALID_ESCAPE = /~(?![01])/;
/** Labels and annotations are flat maps, so any additional "/" is part of the key. */
const SLASH_IN_KEY = /^(\/metadata\/(?:labels|annotations)\/)([^/]*\/.*)$/s;

const createExampleSpec = (path: string): JsonObject => ({
  overrides: [{ clusterName: 'east', clusterOverrides: [{ path, value: 5 }] }],
});

export const overridePaths = defineRule({
  id: 'kubefed/override-paths',
  summary: "An override's path must be a JSON Pointer, and not one to the object's kind, name or namespace.",
  why: 'The controller cannot apply such an override, so the object is not propagated.',
  subject: federatedObject,
  check: ({ spec }, root) => {
    const findings: Finding[] = [];
    spec?.overrides?.forEach(({ clusterOverrides }, overrideIndex) => {
      clusterOverrides?.forEach(({ op, path }, index) => {
        const violation = path === undefined ? undefined : getPathViolation(path, op);
        if (!violation) return;
        const at = root.child('spec', 'overrides', overrideIndex, 'clusterOverrides', index, 'path');
        findings.push(FORBIDDEN_PATHS.has(path ?? '') ? forbidden(at, violation) : invalid(at, path, violation));
      });
    });
    return findings;
  },
  examples: createDeploymentExamples(createExampleSpec('spec.replicas'), createExampleSpec('/spec/replicas')),
});

function getPathViolation(path: string, op: string | undefined): string | undefined {
  if (FORBIDDEN_PATHS.has(path)) return `${path} identifies the object in every cluster; remove this override`;
  if (path === '') {
    return op === 'add' || op === 'remove' ? `the whole object can only be replaced; give ${op} a path` : undefined;
  }
  if (!path.startsWith('/')) return `write it as a JSON Pointer, such as ${quote(toJsonPointer(path))}`;
  if (INVALID_ESCAPE.test(path)) return 'in a JSON Pointer, write a "~" as "~0", and a "/" within a key as "~1"';
  const [, prefix = '', key] = SLASH_IN_KEY.exec(path) ?? [];
  return key && `write a "/" within a key as "~1": ${quote(prefix + key.replaceAll('/', '~1'))}`;
}

/** Converts a `path` such as `spec.containers[0].image`, `$.spec.replicas` or `spec/replicas` to a JSON Pointer. */
function toJsonPointer(path: string): string {
  return path.includes('/')
    ? `/${path}`
    : `/${path
        .split(/[$.[\]]/)
        .filter(Boolean)
        .join('/')}`;
}
