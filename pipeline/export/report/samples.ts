import type { Catalog } from '../../catalog/catalog.ts';
import type { Document } from '../../corpus/records/document.ts';
import { addressOf, label, startOf } from './bounds.ts';
import type { Excerpt, Passage } from './data.ts';

const SAMPLED = 150;
const SHORTEST = 25;
const EXCERPT_CHARACTERS = 3000;

export function passageOf({ url, title }: Document, text: string, characters: number): Passage {
  return {
    url: addressOf(url),
    title: title && label(title),
    text: startOf(text, characters),
    cut: text.length > characters,
  };
}

function excerptOf(document: Document): Excerpt {
  const { id, word_count, language, extractor, quality_flags, text } = document;
  return { ...passageOf(document, text, EXCERPT_CHARACTERS), id, word_count, language, extractor, quality_flags };
}

/** An id is a hash, so the lowest ids are a uniform sample, which stays much the same from night to night. */
export function samplesOf(catalog: Catalog): Record<'sample' | 'shortest', Excerpt[]> {
  const reader = catalog.reader();
  const first = (order: string, count: number): Excerpt[] => {
    const rows = `select cited from documents_log where position in (
      select position from documents_log where facets is not null order by ${order} limit ${count}) order by ${order}`;
    return catalog.all<{ cited: number }>(rows).map(({ cited }) => excerptOf(reader.document(cited)));
  };
  return { sample: first('id', SAMPLED), shortest: first('words, id', SHORTEST) };
}
