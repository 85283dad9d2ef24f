// What speaks for or against each candidate. `weights.json` says by how much.

import type { Element } from '../../html/tree.ts';
import type { Sources } from '../sources.ts';
import { type Candidate, SEPARATOR } from './candidates.ts';

export type Features = Record<string, number>;

/** In scripts without spaces, each character stands for a word. */
const WORD = /[\u0E00-\u0EFF\u3040-\u9FFF]|[\p{L}\p{N}]+/gu;
const POST_TITLE = /(entry|post|article|page|product|topic|thread)[-_]*(title|name|head)|headline/i;
/** As in "1. Overview". */
const SECTION_NUMBER = /^\d+(\.\d+)*\.? /;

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
  const { tree, url, meta, jsonLd, isSiteName, resemblesSite } = sources;
  const from = (place: string) => candidates.filter(({ places }) => places.has(place));
  const headlines = from('h1');
  const path = url.replace(/^\w+:\/\/[^/]*|\.\w+$|[?#].*/g, '');
  const others = {
    title: wordsOf(from('title')[0]?.title),
    og: wordsOf(from('og')[0]?.title),
    h1: wordsOf(headlines[0]?.title),
    address: wordsOf(path.split('/').findLast((part) => /\p{L}/u.test(part))),
  };
  const isArticle = meta('og:type') === 'article' || Boolean(jsonLd.works[0]?.headline);
  const page = path.length <= 1 ? 'home page' : isArticle ? 'article' : 'other page';
  const stated = wordsOf(`${tree.title} ${meta('og:title')}`);
  return candidates.map((candidate) => {
    const { title, heading, places } = candidate;
    const words = wordsOf(title);
    const features: Features = { words: Math.log(words.size + 1), 'one word': Number(words.size === 1) };
    for (const place of places) features[place] = 1;
    const kind = !heading ? 'stated' : places.has('lower heading') && !places.has('h1') ? 'lower heading' : 'h1';
    for (const [name, other] of Object.entries(others)) {
      features[`${kind}: is in ${name}`] = shareIn(words, other);
      features[`${kind}: has ${name}`] = shareIn(other, words);
    }
    const shared = shareIn(words, others.title);
    const covered = shareIn(others.title, words);
    const likeness = Math.floor((8 * shared * covered) / (shared + covered || 1)) / 4;
    const traits: Record<string, boolean> = {
      [page]: true,
      [`${likeness} like title`]: true,
      [`${likeness} like title, ${page}`]: true,
      'within title': shared === 1 && covered < 1,
      'around title': covered === 1 && shared < 1,
      'has a number': /\d/.test(title),
      'has a colon': title.includes(':'),
      'ends as a sentence': /[.!]$/.test(title),
      asks: title.endsWith('?'),
      speaks: words.has('you') || words.has('your') || words.has('we') || words.has('our'),
      'lower case': (title.match(/ \p{Ll}\S{3}/gu)?.length ?? 0) > 1,
      short: words.size <= 3,
      long: words.size > 12,
      'has a bar': /[|｜]/.test(title),
      'has a separator': SEPARATOR.test(title),
      'resembles the site': resemblesSite(title),
      'is the site': isSiteName(title),
      'many h1': headlines.length > 2,
    };
    if (heading) {
      const { class: names, id, itemprop } = heading.attributes;
      Object.assign(traits, {
        [regionOf(heading)]: true,
        first: candidate === (kind === 'h1' ? headlines[0] : from('lower heading')[0]),
        'named so': POST_TITLE.test(`${names} ${id} ${itemprop} ${heading.parent?.attributes.class}`),
        'not stated': shareIn(words, stated) === 0 && stated.size > 0,
        'title is the site': resemblesSite(from('title')[0]?.title ?? ''),
        'no h1': headlines.length === 0,
      });
    }
    for (const [trait, holds] of Object.entries(traits)) if (holds) features[`${kind}: ${trait}`] = 1;
    return features;
  });
}

/** Whether a heading is that of a numbered section, and not the one that the stated title names. */
export function isSection({ title, heading }: Candidate, { tree }: Sources): boolean {
  if (!heading || !tree.title || !SECTION_NUMBER.test(title) || !/^\d+\./.test(title)) return false;
  return (
    shareIn(wordsOf(title), wordsOf(tree.title)) < 1 &&
    shareIn(wordsOf(tree.title.split(SEPARATOR)[0]), wordsOf(title)) < 1
  );
}
