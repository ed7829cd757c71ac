import { stringAt } from '../core/json.ts';
import { resolveTokens } from '../core/unknown-fields.ts';
import type { Source } from '../lang/yaml/source.ts';
import { readDocuments, type SkippedText, type UnparsableDocument } from './documents.ts';
import { Excerpts } from './excerpts.ts';
import type { KindRecognizer } from './kind-recognizer.ts';
import type { Layout } from './layout.ts';
import { getFragmentLocation, Locator } from './locator.ts';
import type { SkipCause } from './skip-reasons.ts';
import { extractSourceObjects, isManifest, type SourceObject } from './source-objects.ts';
import type { Placeholders } from './unknown/placeholders.ts';

const NOT_A_MANIFEST_MESSAGE =
  'this is not an object with an apiVersion and a kind; the command that printed it may have failed';

/** Parses a set of files and their context, one document at a time. */
export class SourceReader {
  readonly layout: Layout;
  readonly kinds: KindRecognizer;
  readonly placeholders: Placeholders;

  constructor(layout: Layout, kinds: KindRecognizer, placeholders: Placeholders) {
    this.layout = layout;
    this.kinds = kinds;
    this.placeholders = placeholders;
  }

  /**
   * Yields the objects, skipped texts and unparsable documents of `source`.
   * @param textFilter A fast prefilter. Documents that fail it are skipped.
   */
  *readObjects(
    source: Source,
    textFilter?: (text: string) => boolean,
  ): Generator<SourceObject | SkippedText | UnparsableDocument> {
    const { kinds } = this;
    const role = this.layout.getRole(source);
    let templateExcerpts: Excerpts | undefined;
    for (const document of readDocuments(source, role, kinds, textFilter)) {
      if (document.is !== 'document') {
        yield document;
        continue;
      }
      const { fragment, parsed } = document;
      if (source.origin === 'piped' && !fragment.isCertain && !isManifest(parsed.value, kinds)) {
        const { text } = fragment;
        const location = getFragmentLocation(fragment, text.search(/\S/));
        yield { is: 'broken', message: NOT_A_MANIFEST_MESSAGE, location, text };
      }
      const excerpts = fragment.isCertain
        ? (templateExcerpts ??= new Excerpts(source, source.text))
        : new Excerpts(source, fragment.text);
      for (const input of extractSourceObjects(parsed.value, new Locator(fragment, parsed, excerpts), role.applyMode)) {
        const cause = this.#getSkipCause(input);
        yield cause ? { is: 'skip', cause } : input;
      }
    }
  }

  #getSkipCause({ object, locator }: SourceObject): SkipCause | undefined {
    const { kinds, placeholders } = this;
    if (object.$patch !== undefined) return kinds.recognize(object) && 'patch';
    const [apiVersion, kind] = [stringAt(object, 'apiVersion'), stringAt(object, 'kind')];
    const type = { kind, group: apiVersion.split('/')[0] };
    const printedFields = resolveTokens(type, 'placeholder', locator.document.tokens);
    const isUnknown = (key: keyof typeof type): boolean =>
      placeholders.hasPlaceholder(type[key]) || printedFields.covers([key]);
    if (!isUnknown('kind') && !isUnknown('group')) return undefined;
    const mayBeCovered = isUnknown('kind') ? kinds.recognize({ apiVersion, metadata: {} }) : kinds.findByName(kind)[0];
    return mayBeCovered && 'type';
  }
}
