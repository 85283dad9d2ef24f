import { type Element, textOf } from '../html/tree.ts';
import { stringIn } from './json-ld.ts';
import { type Sources, squashed } from './sources.ts';

export function findTitle(sources: Sources): { title: string | null; heading: Element | null } {
  const { tree, meta, jsonLd, isSiteName } = sources;
  const stated = [meta('og:title', 'twitter:title'), stringIn(jsonLd.works[0]?.headline), tree.title].filter(
    (title) => !!title,
  ) as string[];
  const headings = tree.elements.filter(({ name }) => name === 'h1').slice(0, 10);
  const heading = headings.find((each) => {
    const text = textOf(each);
    return text && !isSiteName(text) && stated.some((title) => squashed(title).includes(squashed(text)));
  });
  if (heading) return { title: textOf(heading), heading };
  const parts = stated[0]?.split(/ [-–—|·»] /).filter((part) => !isSiteName(part));
  return { title: parts?.[0] ?? stated[0] ?? (headings[0] ? textOf(headings[0]) : null), heading: headings[0] ?? null };
}
