// What speaks for or against each candidate. `weights.json` says by how much.

import type { Element } from '../../html/tree.ts';
import type { Sources } from '../sources.ts';
import { type Candidate, isNamedTitle, SEPARATOR } from './candidates.ts';

export interface Features {
  /** Each kind of candidate has weights of its own. */
  kind: 'h1' | 'lower heading' | 'stated';
  values: Record<string, number | boolean>;
  /** Further features, whose value is 1. */
  tags: string[];
}

/** In scripts without spaces, each character stands for a word. */
const WORD = /[\u0E00-\u0EFF\u3040-\u9FFF]|[\p{L}\p{N}]+/gu;

const wordsOf = (text: string | null | undefined): Set<string> =>
  new Set(text?.slice(0, 300).toLowerCase().match(WORD));

/** The share of the words of `a` that `b` has too. */
function shareIn(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const word of a) if (b.has(word)) shared++;
  return shared / (a.size || 1);
}

function regionOf({ parent }: Element): string {
  for (let outer = parent; outer; outer = outer.parent) {
    if (/^(nav|aside|footer|dialog|noscript)$/.test(outer.name) || outer.attributes.role === 'dialog')
      return 'in furniture';
    if (outer.name === 'article' || outer.name === 'main') return `in ${outer.name}`;
  }
  return 'in no region';
}

export function featuresOf(candidates: Candidate[], sources: Sources): Features[] {
  const { url, meta, jsonLd, isSiteName, resemblesSite } = sources;
  const from = (place: string) => candidates.filter(({ places }) => places.has(place));
  const headlines = from('h1');
  const path = url.replace(/^\w+:\/\/[^/]*|\.\w+$|[?#].*/g, '');
  const inTitle = wordsOf(from('title')[0]?.title);
  const inOg = wordsOf(from('og')[0]?.title);
  const inH1 = wordsOf(headlines[0]?.title);
  const inAddress = wordsOf(path.split('/').findLast((part) => /\p{L}/u.test(part)));
  const isArticle = meta('og:type') === 'article' || Boolean(jsonLd.works[0]?.headline);
  const page = path.length <= 1 ? 'home page' : isArticle ? 'article' : 'other page';
  const isTitleTheSite = resemblesSite(from('title')[0]?.title ?? '');
  return candidates.map((candidate): Features => {
    const { title, heading, places } = candidate;
    const words = wordsOf(title);
    const kind = !heading ? 'stated' : places.has('lower heading') && !places.has('h1') ? 'lower heading' : 'h1';
    const shared = shareIn(words, inTitle);
    const covered = shareIn(inTitle, words);
    const likeness = `${Math.floor((8 * shared * covered) / (shared + covered || 1)) / 4} like title`;
    const values = {
      words: Math.log(words.size + 1),
      'one word': words.size === 1,
      short: words.size <= 3,
      long: words.size > 12,
      'is in title': shared,
      'has title': covered,
      'within title': shared === 1 && covered < 1,
      'around title': covered === 1 && shared < 1,
      'is in og': shareIn(words, inOg),
      'has og': shareIn(inOg, words),
      'is in h1': shareIn(words, inH1),
      'has h1': shareIn(inH1, words),
      'is in address': shareIn(words, inAddress),
      'has address': shareIn(inAddress, words),
      'has a number': /\d/.test(title),
      'has a colon': title.includes(':'),
      'has a bar': /[|｜]/.test(title),
      'has a separator': SEPARATOR.test(title),
      'ends as a sentence': /[.!]$/.test(title),
      asks: title.endsWith('?'),
      speaks: words.has('you') || words.has('your') || words.has('we') || words.has('our'),
      'lower case': (title.match(/ [a-z]\S{3}/g)?.length ?? 0) > 1,
      'resembles the site': resemblesSite(title),
      'is the site': isSiteName(title),
      'title is the site': isTitleTheSite,
      'no h1': headlines.length === 0,
      'many h1': headlines.length > 2,
      'first h1': candidate === headlines[0],
      'named so': heading !== null && isNamedTitle(heading),
      'not stated': shared + shareIn(words, inOg) === 0 && inTitle.size > 0,
    };
    return {
      kind,
      values,
      tags: [...places, page, likeness, `${likeness}, ${page}`, ...(heading ? [regionOf(heading)] : [])],
    };
  });
}
