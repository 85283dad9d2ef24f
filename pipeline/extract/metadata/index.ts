import type { Tree } from '../html/tree.ts';
import { findDate } from './calendar.ts';
import { stringIn } from './json-ld.ts';
import { findLicense } from './license.ts';
import { type Sources, sourcesOf } from './sources.ts';
import { findTitle } from './title.ts';

export interface Metadata {
  title: string | null;
  author: string | null;
  published: string | null;
  description: string | null;
  license: string | null;
  declaredLanguage: string | null;
  metas: Sources['metas'];
}

export function readMetadata(tree: Tree, url: string): Metadata {
  const sources = sourcesOf(tree, url);
  const { meta, metas, jsonLd, language } = sources;
  const { title } = findTitle(sources);
  const description = meta('description', 'og:description', 'twitter:description', 'dc.description');
  return {
    title,
    author: jsonLd.namesIn(jsonLd.works[0]?.author).join(', ') || (meta('author') ?? null),
    published: findDate(stringIn(jsonLd.works[0]?.datePublished) ?? meta('article:published_time') ?? '', language),
    description: description ?? stringIn(jsonLd.works[0]?.description) ?? null,
    license: findLicense(sources),
    declaredLanguage: language,
    metas,
  };
}
