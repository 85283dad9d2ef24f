import type { Options } from '../../options/declarations.ts';
import type { Command } from '../command.ts';

export const search: Command = {
  name: 'search',
  summary: 'Print the passages that best match a question. Words in double quotes must occur as a phrase',
  operands: { name: 'QUERY', least: 1, most: Number.POSITIVE_INFINITY },
  groups: ['search'],
  own: {
    limit: { help: 'Print at most this many hits', default: 10 },
    source: { help: 'Search only this source' },
    language: { help: 'Search only the documents in these languages' },
    embed: { help: "Also search by meaning, with the endpoint that made the corpus's vectors" },
  },
  example: "corpusmill search 'How do I open the sluice?' --limit 3",
  async run({ operands, flags: { url, since }, session }) {
    const [{ Searcher }, { pathOf, snippetOf }] = await Promise.all([
      import('../../search/index.ts'),
      import('../../search/snippet.ts'),
    ]);
    const { embed, limit, source, language } = session.options as Partial<Options>;
    const searcher = new Searcher({ ...session, emit: session.onEvent, embed });
    try {
      const { hits, query } = await searcher.search({ query: operands.join(' '), limit, source, language, url, since });
      const lines = hits.flatMap((hit, at) => {
        const [first, ...rest] = [pathOf(hit), hit.url, snippetOf(hit, query)].filter(Boolean);
        return [...(at > 0 ? [''] : []), `${at + 1}. ${first}`, ...rest.map((line) => `   ${line}`)];
      });
      if (hits.length === 0) {
        const isFiltered = [source, language, url, since].some(Boolean);
        const others = isFiltered ? (await searcher.search({ query: operands.join(' '), limit: 1 })).hits : [];
        lines.push(`No passage matches.${others.length > 0 ? ' Without the filters, some do.' : ''}`);
      }
      if (hits.length === 0 && source) {
        const names = (await searcher.reader()).sources().map((own) => own.source);
        lines.push(`The sources are: ${names.slice(0, 20).join(', ')}${names.length > 20 ? ', …' : '.'}`);
      }
      // Right-to-left pages are full of these invisible marks, which would be printed as U+FFFD.
      return { result: { hits }, lines: lines.map((line) => line.replace(/[\u202a-\u202e\u2066-\u2069]/g, '')) };
    } finally {
      await searcher.close();
    }
  },
};
