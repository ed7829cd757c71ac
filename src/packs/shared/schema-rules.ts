import type { Finding } from '../../core/finding.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Kind } from '../../core/kind.ts';
import type { ReleaseRange, TargetRelease } from '../../core/release.ts';
import type { Context, Rule, Subject } from '../../core/rule.ts';
import { createUnionSubject, schemaFaults, unknownKeys } from '../../schema/subject.ts';
import { multiClusterHubs } from '../../kinds/acm-release.ts';

/** A schema constraint that only some ACM releases enforce. */
export interface ReleaseConstraint {
  readonly kind: Kind;
  /** The path of the finding, in dotted notation. */
  readonly field: string;
  /** The JSON Schema keyword. */
  readonly keyword: string;
  readonly range: ReleaseRange;
}

interface ReleaseOptions {
  readonly acm: TargetRelease;
  readonly constraints: readonly ReleaseConstraint[];
}

function restrictToRelease(finding: Finding, { acm, constraints }: ReleaseOptions, context: Context): Finding[] {
  const constraint = constraints.find(
    ({ kind, field, keyword }) =>
      kind.kind === context.kind && keyword === finding.code && field === finding.at.toString(),
  );
  return constraint ? acm.restrictFinding(finding, constraint.range, context) : [finding];
}

interface SchemaRuleOptions {
  readonly pack: string;
  /** The name of the project that defines the schemas, for use in messages. */
  readonly project: string;
  /** One subject per kind of the pack. */
  readonly subjects: readonly Subject<object>[];
  readonly examples: Readonly<Record<'valid' | 'invalid' | 'misspelled', JsonObject>>;
  readonly release?: ReleaseOptions;
}

/** Returns the rules `PACK/fields` and `PACK/unknown-fields`. */
export function createSchemaRules({ pack, project, subjects, examples, release }: SchemaRuleOptions): Rule<object>[] {
  const subject = createUnionSubject(`${pack}-object`, subjects);
  const findViolations = schemaFaults(subject);
  const passing = { object: examples.valid };
  return [
    {
      id: `${pack}/fields`,
      summary: `Fields must have the types, ranges and values that ${project} can use.`,
      why: 'Otherwise the object is rejected when it is applied, or is stored and never takes effect.',
      subject,
      reads: release ? [multiClusterHubs] : [],
      check: (object, at, context) => {
        const findings = findViolations(object, at, context);
        return release ? findings.flatMap((finding) => restrictToRelease(finding, release, context)) : findings;
      },
      examples: { failing: { object: examples.invalid }, passing },
    },
    {
      id: `${pack}/unknown-fields`,
      summary: `A spec should have only fields that ${project} knows.`,
      why: 'The API server rejects or drops any other, so a mistyped setting is lost.',
      subject,
      severity: 'warn',
      filesOnly: true,
      check: unknownKeys(subject),
      examples: { failing: { object: examples.misspelled }, passing },
    },
  ];
}
