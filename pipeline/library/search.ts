import { parseValue } from '../options/resolve.ts';
import type { SearcherOptions } from '../search/index.ts';
import { Searcher } from '../search/index.ts';
import type { OpenSearchOptions, Search } from './types.ts';

export function searcherOptions(corpus: string, options: OpenSearchOptions): SearcherOptions {
  const {
    signal = new AbortController().signal,
    onEvent = () => {},
    embed = process.env.CORPUSMILL_EMBED_URL || null,
  } = options;
  return { corpus, signal, emit: onEvent, embed: parseValue('embed', embed, 'embed') as string | null };
}

export async function openSearch(corpus: string, options: OpenSearchOptions): Promise<Search> {
  const searcher = new Searcher(searcherOptions(corpus, options));
  await searcher.reader();
  return {
    search: async (query, filters) => (await searcher.search({ ...filters, query })).hits,
    close: () => searcher.close(),
  };
}
