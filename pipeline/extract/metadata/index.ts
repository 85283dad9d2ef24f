import type { Tree } from '../html/tree.ts';
import { findAuthor } from './author.ts';
import { cluesOf } from './clues.ts';
import { stringIn } from './json-ld.ts';
import { findLicense } from './license.ts';
import { findPublished } from './published.ts';
import { type Sources, sourcesOf } from './sources.ts';
import { findTitle } from './title/index.ts';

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
  const { title, heading } = findTitle(sources);
  const clues = cluesOf(tree, heading);
  const description = meta('description', 'og:description', 'twitter:description', 'dc.description');
  return {
    title,
    author: findAuthor(sources, clues),
    published: findPublished(sources, clues),
    description: description ?? stringIn(jsonLd.works[0]?.description) ?? null,
    license: findLicense(sources),
    declaredLanguage: language,
    metas,
  };
}
