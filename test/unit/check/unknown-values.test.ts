// No rule may report a violation for a value of a valid object that a placeholder, a patch or `musthave` leaves
// unknown.
import { describe, expect, test } from 'vitest';
import { FieldSet } from '../../../src/core/field-set.ts';
import { Placeholders } from '../../../src/render/unknown/placeholders.ts';
import { KindRecognizer } from '../../../src/render/kind-recognizer.ts';
import { StaticState } from '../../../src/cluster/static-state.ts';
import { Draft, valueAt, type JsonObject, type Segment } from '../../../src/core/json.ts';
import { getGroupVersionKind, metaOf } from '../../../src/core/object.ts';
import { Engine } from '../../../src/engine/engine.ts';
import { UnknownFields } from '../../../src/core/unknown-fields.ts';
import { loadObjectPacks } from '../../support/object-packs.ts';

const packs = await loadObjectPacks();
const engine = new Engine(packs);
const kinds = new KindRecognizer(engine.listFileKinds());
const placeholders = new Placeholders();

/** The limit comes from the platform's default `systemType`, which applies when a policy creates the object. */
const EXCEPTION = 'systemType => machine-api/powervs-size';

function listFields(value: unknown, path: Segment[] = []): Segment[][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => {
    const field = [...path, Array.isArray(value) ? Number(key) : key];
    return [field, ...listFields(child, field)];
  });
}

const examples = packs
  .flatMap((pack) => pack.rules)
  .map(({ id, examples }) => ({ id, ...examples!.passing }))
  .filter(({ object }) => object && kinds.recognize(object));

describe.each(examples)('the passing example of $id', ({ object, oldObject, state = [] }) => {
  const type = kinds.recognize(object!)!;
  const fields = listFields(object).filter(([key]) => key !== 'apiVersion' && key !== 'kind');

  async function getFindings(edited: JsonObject, old?: JsonObject, applyMode?: 'partial', patchedField?: Segment[]) {
    const rawNamespace = metaOf(edited).namespace;
    const isKnown = rawNamespace !== '' && !placeholders.hasPlaceholder(rawNamespace);
    const namespace = type.covered.namespaced === false ? '' : isKnown ? rawNamespace : undefined;
    const clusterState = new StaticState(state);
    const { findings } = await engine.validateManifest(
      {
        source: 'file',
        operation: old && !applyMode ? 'UPDATE' : 'CREATE',
        ...getGroupVersionKind(object),
        namespace,
        object: edited,
        oldObject: old,
        embedded: applyMode !== undefined,
        partial: applyMode === 'partial',
        unknownFields: new UnknownFields({
          findFields: () => placeholders.findFields(edited),
          syntax: { isPlaceholder: placeholders.hasPlaceholder },
          isPatchedInAllBuilds: patchedField && ((predicate) => predicate(new FieldSet([patchedField]))),
        }),
        oldUnknownFields: new UnknownFields({ findFields: () => placeholders.findFields(old) }),
      },
      { files: { sourceState: clusterState, contextState: clusterState, hasContextDifferences: false } },
    );
    return findings;
  }

  /** Returns `field => rule` for each field whose edit causes a finding from a rule that reported none before. */
  async function collectNewFindings(editField: (draft: Draft, field: Segment[]) => void, mode?: 'partial' | 'patched') {
    const validateObject = (edited: JsonObject, field?: Segment[]) =>
      mode === 'partial'
        ? getFindings(edited, undefined, mode)
        : getFindings(edited, oldObject, undefined, mode && field);
    const baselineRules = (await validateObject(object!)).map(({ rule }) => rule);
    const found = [];
    for (const field of fields) {
      const draft = new Draft(object);
      editField(draft, field);
      for (const finding of await validateObject(draft.root as JsonObject, field)) {
        if (baselineRules.includes(finding.rule)) continue;
        found.push(`${field.join('.')} => ${finding.rule}`);
      }
    }
    return found.filter((line) => !(mode === 'partial' && line.endsWith(EXCEPTION)));
  }

  test('may have a placeholder for any value', async () => {
    expect(await collectNewFindings((draft, field) => draft.set(field, '${SOME_VALUE}'))).toEqual([]);
  });

  test('may have a placeholder for any key', async () => {
    const replaceKey = (draft: Draft, field: Segment[]) => {
      if (typeof field.at(-1) === 'number') return;
      draft.delete(field);
      draft.set([...field.slice(0, -1), '${KEY}'], '${VALUE}');
    };
    expect(await collectNewFindings(replaceKey)).toEqual([]);
  });

  test('may omit any field that a patch sets', async () => {
    const removeField = (draft: Draft, field: Segment[]) => typeof field.at(-1) === 'string' && draft.delete(field);
    expect(await collectNewFindings(removeField, 'patched')).toEqual([]);
  });

  test('has no additional findings when --old contains it', async () => {
    const rules = (await getFindings(object!)).map(({ rule }) => rule);
    expect((await getFindings(object!, object)).filter(({ rule }) => !rules.includes(rule))).toEqual([]);
  });

  test('may omit any field under musthave', async () => {
    const removeField = (draft: Draft, field: Segment[]) => {
      const list = valueAt(object, ...field.slice(0, -1));
      if (!Array.isArray(list)) return draft.delete(field);
      draft.set(
        field.slice(0, -1),
        list.filter((_, index) => index !== field.at(-1)),
      );
    };
    expect(await collectNewFindings(removeField, 'partial')).toEqual([]);
  });
});
