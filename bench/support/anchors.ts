// Checks the citations of a page's chunks against the page. It is read with another parser, so that the two share no tree.
import { selectAll } from 'css-select';
import { DomUtils, parseDocument } from 'htmlparser2';
import type { Chunk } from '../../pipeline/index.ts';

type Element = ReturnType<typeof DomUtils.findAll>[number];

export interface Citations {
  cited: number;
  /** The page has no such anchor. */
  unknown: Chunk[];
  /** The anchor leads to a place under none of the chunk's headings. */
  elsewhere: Chunk[];
  /** It does not lead into the chunk's own section, though that has an anchor. */
  missing: Chunk[];
}

const lettersOf = (text: string): string => text.replace(/[^\p{L}\p{N}]+/gu, '').slice(0, 40);
/** DocBook's notes and tips have headings, and are no sections. */
const isHeading = ({ name, parent }: Element): boolean =>
  /^h[1-6]$/.test(name) && !/^(?:note|tip|caution|warning|important)$/.test((parent as Element).attribs?.class);
const anchorOf = ({ name, attribs }: Element): string | undefined =>
  attribs.id || (name === 'a' && attribs.name) || undefined;

export function checkCitations(html: string, chunks: Chunk[], sections: string): Citations {
  const page = parseDocument(html, { withStartIndices: true, withEndIndices: true });
  const elements = DomUtils.findAll(() => true, page.children);
  const targets = new Map(
    elements
      .toReversed()
      .flatMap((element) => [element.attribs.id, element.attribs.name].map((name) => [name, element] as const)),
  );
  const headings = elements
    .filter(isHeading)
    .map((element) => ({ element, title: lettersOf(DomUtils.textContent(element)) }));
  const isTextless = (from: number, to: number): boolean =>
    !/[\p{L}\p{N}]/u.test(html.slice(from, to).replace(/<[^>]*>|&\w+;/g, ''));
  /** The title of the heading that an anchor opens, or else of the last one above it. */
  const titlesAt = (target: Element): string[] => {
    const start = target.startIndex ?? 0;
    const next = headings.findIndex(({ element }) => (element.startIndex ?? 0) >= start);
    if (next >= 0 && isTextless(start, headings[next].element.startIndex ?? 0)) return [headings[next].title];
    return headings
      .slice(0, next < 0 ? undefined : next)
      .map(({ title }) => title)
      .slice(-1);
  };
  const anchored = new Set(
    (selectAll(sections, page) as unknown as Element[]).filter(anchorOf).map((target) => titlesAt(target).at(-1)),
  );
  const isUnique = (title: string): boolean => headings.filter((heading) => heading.title === title).length === 1;

  const result: Citations = { cited: 0, unknown: [], elsewhere: [], missing: [] };
  for (const chunk of chunks) {
    const anchor = decodeURIComponent(new URL(chunk.url).hash.slice(1));
    const target = anchor ? targets.get(anchor) : undefined;
    const path = chunk.headings.map(lettersOf);
    const titles = target ? titlesAt(target) : [];
    const own = path.at(-1) ?? '';
    if (anchor) result.cited++;
    if (anchor && !target) result.unknown.push(chunk);
    else if (path.length > 0 && titles.length > 0 && !titles.some((title) => path.includes(title)))
      result.elsewhere.push(chunk);
    else if (anchored.has(own) && isUnique(own) && !titles.includes(own)) result.missing.push(chunk);
  }
  return result;
}
