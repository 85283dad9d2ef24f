import type { Tree } from '../html/tree.ts';
import { type JsonLd, readJsonLd } from './json-ld.ts';

/** Where a page speaks about itself. */
export interface Sources {
  tree: Tree;
  url: string;
  /** With lower-case names, from `name`, `property` or `http-equiv`. */
  metas: { name: string; content: string }[];
  /** The content of the first of these meta tags that the page has. */
  meta(...names: string[]): string | undefined;
  jsonLd: JsonLd;
  language: string | null;
  /** Whether a text is the name of the site. */
  isSiteName(text: string): boolean;
  /** Whether it is that, or a little more or less: "Example Blog" on example.com. */
  resemblesSite(text: string): boolean;
}

/** Letters and digits alone, for comparing names. */
export function squashed(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
}

function hostNames(url: string): string[] {
  const labels = (/^https?:\/\/(?:www\.)?([^/:]+)/.exec(url)?.[1] ?? '').split('.');
  const name = labels.at(/^(co|com|org|ac|gov|net)$/.test(labels.at(-2) ?? '') ? -3 : -2) ?? '';
  return [name, labels.join(''), labels.slice(labels.lastIndexOf(name)).join('')];
}

export function sourcesOf(tree: Tree, url: string): Sources {
  const metas: Sources['metas'] = [];
  const first = new Map<string, string>();
  for (const { attributes } of tree.metas) {
    const content = attributes.other('content')?.trim();
    if (!content) continue;
    for (const written of new Set([
      attributes.other('name'),
      attributes.other('property'),
      attributes.other('http-equiv'),
    ])) {
      const name = written?.trim().toLowerCase();
      if (!name) continue;
      metas.push({ name, content });
      if (!first.has(name)) first.set(name, content);
    }
  }
  const meta = (...names: string[]) => first.get(names.find((name) => first.has(name)) ?? '');
  const jsonLd = readJsonLd(tree.jsonLd);
  const stated = [meta('og:site_name') ?? '', meta('application-name') ?? '', ...jsonLd.siteNames.slice(0, 8)];
  const siteNames = new Set([...stated, ...hostNames(url)].map(squashed).filter(Boolean));
  const root = tree.elements.find(({ name }) => name === 'html')?.attributes;
  const language =
    root?.other('lang') || root?.other('xml:lang') || meta('content-language', 'og:locale', 'dc.language') || null;
  const isSiteName = (text: string) => siteNames.has(squashed(text));
  const resemblesSite = (text: string) => {
    const letters = squashed(text);
    const within = (part: string, text: string) => part.length > 3 && text.includes(part);
    return isSiteName(text) || [...siteNames].some((name) => within(name, letters) || within(letters, name));
  };
  return { tree, url, metas, meta, jsonLd, language, isSiteName, resemblesSite };
}
