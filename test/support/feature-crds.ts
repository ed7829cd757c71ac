// CRDs that together cover every feature of a structural schema.
import { createMinimalCrd, type Crd } from './crds.ts';

const [text, integer, number, boolean] = ['string', 'integer', 'number', 'boolean'].map((type) => ({ type }));
const createObjectSchema = (properties: object, keywords: object = {}): object => ({
  type: 'object',
  properties,
  ...keywords,
});
const createListSchema = (items: unknown, keywords: object = {}): object => ({ type: 'array', items, ...keywords });
const createMapSchema = (values: unknown, keywords: object = {}): object => ({
  type: 'object',
  additionalProperties: values,
  ...keywords,
});
const createCelRules = (...entries: (string | object)[]): object => ({
  'x-kubernetes-validations': entries.map((rule) => (typeof rule === 'string' ? { rule } : rule)),
});
const createListMapKeys = (...keys: string[]): object => ({
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': keys,
});
const LIST_TYPE_SET = { 'x-kubernetes-list-type': 'set' };
const PRESERVE_UNKNOWN = { 'x-kubernetes-preserve-unknown-fields': true };
const INT_OR_STRING = { 'x-kubernetes-int-or-string': true };
const shortText = { ...text, maxLength: 40 };
const FORMATS = `bsonobjectid byte cidr date date-time duration email hexcolor hostname ipv4 ipv6 isbn k8s-long-name
  k8s-short-name mac password uri uuid uuid4 made-up`.split(/\s+/);

/** Returns a CRD for `kind` in `acme.dev/v1`, with `spec` as the schema of its spec. */
export function createCrdWithSpec(
  kind: string,
  spec: object,
  subresources: object = {},
  otherProperties: object = {},
): Crd {
  const base = createMinimalCrd('acme.dev/v1', kind);
  const version = { name: 'v1', served: true, storage: true, subresources };
  const schema = { openAPIV3Schema: createObjectSchema({ spec, ...otherProperties }) };
  const versions = [
    { ...version, schema },
    { ...version, name: 'v1alpha1', served: false, storage: false, schema },
  ];
  return { ...base, spec: { ...base.spec, versions } };
}

export const FEATURE_CRDS: readonly Crd[] = [
  createCrdWithSpec(
    'Scalar',
    createObjectSchema(
      {
        size: { ...text, enum: ['small', 'large'] },
        mode: { ...text, enum: ['a', 'b'], default: 'a' },
        maybe: { ...text, nullable: true },
        maybeListed: { ...text, nullable: true, enum: ['a'] },
        word: { ...text, minLength: 2, maxLength: 3 },
        letters: { ...text, pattern: '(?i)^[[:alpha:]]+\\z' },
        inner: { ...text, pattern: '\\pL\\d' },
        count: { ...integer, minimum: 1, maximum: 10, exclusiveMaximum: true },
        small: { ...integer, format: 'int32' },
        even: { ...integer, multipleOf: 2 },
        ratio: { ...number, minimum: 0, exclusiveMinimum: true, multipleOf: 0.1 },
        share: { ...number, minimum: 0.5, maximum: 2.5 },
        replicas: integer,
        on: boolean,
        port: { ...INT_OR_STRING, anyOf: [integer, text], pattern: '^[a-z]+$' },
      },
      { required: ['size', 'mode'] },
    ),
    { status: {}, scale: { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' } },
    { status: createObjectSchema({ replicas: integer, phase: { ...text, enum: ['Up'] } }, { required: ['phase'] }) },
  ),
  createCrdWithSpec(
    'Format',
    createObjectSchema(Object.fromEntries(FORMATS.map((format) => [format, { ...text, format }]))),
  ),
  createCrdWithSpec(
    'Collection',
    createObjectSchema({
      tags: createListSchema(text, { ...LIST_TYPE_SET, minItems: 1, maxItems: 3 }),
      pairs: createListSchema(
        createObjectSchema({ a: text, b: integer }, { 'x-kubernetes-map-type': 'atomic' }),
        LIST_TYPE_SET,
      ),
      ports: createListSchema(
        createObjectSchema(
          { port: integer, protocol: { ...text, default: 'TCP' }, name: text },
          { required: ['port'] },
        ),
        createListMapKeys('port', 'protocol'),
      ),
      filled: createListSchema({ ...integer, default: 1 }),
      holes: createListSchema({ ...text, nullable: true }),
      limits: createMapSchema(integer, { minProperties: 1, maxProperties: 2 }),
      nested: createMapSchema(createObjectSchema({ a: { ...text, default: 'a' } }, { required: ['a'] })),
      anything: createMapSchema(true),
      free: createObjectSchema({ known: createObjectSchema({ a: text }) }, PRESERVE_UNKNOWN),
      raw: PRESERVE_UNKNOWN,
      freeItems: createListSchema(createObjectSchema({ a: text }), PRESERVE_UNKNOWN),
      defaults: createObjectSchema({ inner: createObjectSchema({ a: { ...text, default: 'a' } }, { default: {} }) }),
      resource: { type: 'object', 'x-kubernetes-embedded-resource': true, ...PRESERVE_UNKNOWN },
      closed: createObjectSchema({ spec: createObjectSchema({ a: text }) }, { 'x-kubernetes-embedded-resource': true }),
      one: createObjectSchema({ a: text, b: text }, { oneOf: [{ required: ['a'] }, { required: ['b'] }] }),
      some: createObjectSchema(
        { a: text, b: integer },
        { anyOf: [{ required: ['a'] }, { properties: { b: { minimum: 2 } } }] },
      ),
      never: { ...text, not: { enum: ['a'] }, allOf: [{ maxLength: 5 }, { minLength: 1 }] },
    }),
    {},
    {
      status: createObjectSchema({ phase: { ...text, enum: ['Up'] } }),
      metadata: createObjectSchema({ name: { ...text, maxLength: 12 } }),
    },
  ),
  createCrdWithSpec(
    'Rule',
    createObjectSchema({
      range: createObjectSchema(
        { min: integer, max: { ...integer, default: 5 } },
        createCelRules('self.min <= self.max'),
      ),
      union: createObjectSchema(
        { type: { ...text, enum: ['A', 'B'] }, a: text, message: { ...text, nullable: true } },
        createCelRules(
          { rule: "has(self.type) && self.type == 'A' ? has(self.a) : !has(self.a)", message: 'a goes with A' },
          '!has(self.message)',
        ),
      ),
      escaped: createObjectSchema(
        { 'a-b': integer, namespace: shortText },
        createCelRules('!has(self.a__dash__b) || self.a__dash__b > 1', "self.?__namespace__.orValue('') != 'a'"),
      ),
      names: createListSchema(shortText, { maxItems: 5, ...createCelRules('self.all(x, self.exists_one(y, x == y))') }),
      sets: createObjectSchema(
        { a: createListSchema(integer, { ...LIST_TYPE_SET, maxItems: 3 }) },
        createCelRules('!has(self.a) || self.a != [2, 1]'),
      ),
      labels: createMapSchema(shortText, {
        maxProperties: 5,
        ...createCelRules("'a' in self && self.all(key, size(self[key]) > 0)"),
      }),
      slug: { ...shortText, ...createCelRules("self.matches('^[a-z]+$') && !self.startsWith('x')") },
      ratio: { ...number, ...createCelRules('self * 2.0 < 5.0') },
      either: { ...INT_OR_STRING, ...createCelRules("self == 1 || self == 'a'") },
      fixed: { ...shortText, ...createCelRules('self == oldSelf') },
      once: { ...shortText, ...createCelRules({ rule: "oldSelf.hasValue() || self != 'a'", optionalOldSelf: true }) },
      wait: { ...shortText, format: 'duration', ...createCelRules("self < duration('1h')") },
      address: { ...shortText, ...createCelRules('isIP(self)') },
    }),
  ),
];
