// What a search may be asked, by the library, the command, HTTP and MCP alike.

import * as z from 'zod';
import { UsageError } from '../corpus/errors.ts';
import { isoCode } from '../corpus/records/language-codes.ts';
import { globMatcher } from '../corpus/urls/globs.ts';
import { requireKnownValues } from '../options/known-values.ts';
import type { DocumentRow } from './schema.ts';

export const SEARCH_LIMITS = { characters: 16_000, hits: 1000 };

const names = z.union([z.string(), z.array(z.string())]);

export const FILTERS = {
  source: names.nullish().describe('Only from this source'),
  language: names.nullish().describe('Only in this language, as an ISO 639 code such as en'),
  url: names.nullish().describe('Only from pages whose URL matches this glob, such as /docs/**'),
  since: z.string().nullish().describe('Only from pages that were published on this day or later, as YYYY-MM-DD'),
};

export const searchRequest = z.strictObject({
  query: z
    .string()
    .trim()
    .min(1, 'give some words')
    .max(SEARCH_LIMITS.characters, `over the limit of ${SEARCH_LIMITS.characters} characters`)
    .describe('A question or some keywords. Words in double quotes must occur as a phrase'),
  limit: z.number().int().min(1).max(SEARCH_LIMITS.hits).nullish().describe('The most hits to give; 10 without it'),
  ...FILTERS,
});

export interface Request {
  query: string;
  limit: number;
  admits(document: DocumentRow): boolean;
}

/** A year or a month stands for its first day, and a time for its day. */
function dayOf(typed: string): string {
  const [, year, month = '1', day = '1'] =
    /^(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?)(?:[T ]\d.*)?)?)?$/.exec(typed.trim()) ?? [];
  const date = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
  if (z.iso.date().safeParse(date).success) return date;
  throw new UsageError(`The filter "since" needs a date as YYYY-MM-DD, not "${typed}".`);
}

/** An address without a wildcard stands for its page and for all under it. Its scheme may be left out. */
function urlMatcher(typed: string[]): (url: string) => boolean {
  const globs = typed.flatMap((glob) => {
    const bare = glob.replace(/^file:/, '');
    return /[*{[]/.test(bare) ? bare : [bare, bare.replace(/#.*/, ''), `${bare.replace(/\/$/, '')}/**`];
  });
  const matching = globMatcher(globs.filter(Boolean));
  return (url) => globs.length === 0 || (matching(url) ?? matching(url.replace(/^https?:\/\//, 'file:'))) !== undefined;
}

export function parseRequest(given: unknown): Request {
  const { data, error } = searchRequest.safeParse(given);
  if (error) throw new UsageError(`${error.issues[0].path.join('.') || 'The request'}: ${error.issues[0].message}.`);
  // Programs and models send an empty string for a filter that they do not mean.
  const listOf = (value: typeof data.source): string[] =>
    [value ?? []]
      .flat()
      .map((own) => own.trim())
      .filter(Boolean);
  const sources = listOf(data.source).map((name) => name.toLowerCase().replace(/^\.\/|\/$/g, ''));
  const typed = listOf(data.language).flatMap((own) => own.toLowerCase().split(/[\s,;]+/));
  const codes = typed.map((own) => own.replace(/[-_].*/, ''));
  requireKnownValues({ language: codes });
  const languages = codes.map(isoCode);
  const matchesUrl = urlMatcher(listOf(data.url));
  const since = data.since ? dayOf(data.since) : null;
  return {
    query: data.query,
    limit: data.limit ?? 10,
    admits: ({ source, language, url, published }) =>
      (sources.length === 0 || sources.includes(source.toLowerCase())) &&
      (languages.length === 0 || languages.includes(language)) &&
      (since === null || (published !== null && published >= since)) &&
      matchesUrl(url),
  };
}
