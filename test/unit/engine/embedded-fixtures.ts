import type { Kind } from '../../../src/core/kind.ts';
import type { Pack } from '../../../src/core/pack.ts';
import type { Rule } from '../../../src/core/rule.ts';
import type { Enforcement } from '../../../src/engine/enforcement.ts';
import { Engine } from '../../../src/engine/engine.ts';
import { createRule, limitsPack, specSubject, createWidget, WIDGET } from './fixtures.ts';

/** Embeds the objects in `items`. Those with `partial: true` may omit fields. */
const CRATE: Kind = {
  ...WIDGET,
  kind: 'Crate',
  plural: 'crates',
  embeds: { format: 'manifests', path: ['items'], configsPath: ['configs'] },
};

export const createCrate = (...items: object[]) => ({
  ...createWidget({}),
  kind: 'Crate',
  items,
  configs: items.flatMap(({ partial, metadata }: any) =>
    partial
      ? { resourceIdentifier: { group: WIDGET.group, name: metadata.name }, updateStrategy: { type: 'CreateOnly' } }
      : [],
  ),
});

const cratePack: Pack = {
  name: 'crates',
  rules: [createRule('crate', { subject: { ...specSubject, kinds: [CRATE] }, check: () => [] })],
  controllers: ['packer'],
  platformAccounts: ['packer'],
};

export const createEngineWithCrates = (rules: Rule[], pack: Partial<Pack> = {}, enforcement: Enforcement = {}) =>
  new Engine([{ name: 'test', rules, ...pack }, cratePack, limitsPack], enforcement);
