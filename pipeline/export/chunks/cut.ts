import { hostOf } from '../../catalog/facets.ts';
import { splitFrontMatter } from '../../corpus/parsing/front-matter.ts';
import { type Chunk, chunkId } from '../../corpus/records/chunk.ts';
import { type Document, sha256 } from '../../corpus/records/document.ts';
import type { Signpost } from '../../corpus/records/signpost.ts';
import type { CountTokens } from '../../corpus/tokens/load.ts';
import { pack, piecesOf } from './pack.ts';
import { CUTS, markdownOf, type Piece } from './pieces.ts';
import { citationOf, placeAtoms } from './sections.ts';
import { type Shown, shownOf } from './shown/index.ts';
import { type Limits, Splitter } from './split.ts';

export interface ChunkSize {
  chunk: number;
  chunkOverlap: number;
}

export type Chunkable = Pick<Document, 'id' | 'url' | 'title' | 'language' | 'markdown' | 'published' | 'content_type'>;

/** Every chunk repeats the title, so one that is as long as a text would make the export grow with its square. */
const MAX_TITLE = 1000;
/** More lines and sentences than these would not fit a thread's memory. Such a text is cut without regard to blocks. */
const MOST_PARTS = 500_000;
/** Split into fewer tokens, a text would fall into letters. */
const LEAST_SPLIT = 8;

function hasTooManyParts(markdown: string): boolean {
  let parts = 0;
  if (markdown.length > MOST_PARTS) for (const _ of markdown.matchAll(/\n|[.!?] |[。！？]/g)) parts++;
  return parts > MOST_PARTS;
}

/** As much of the end of the chunk before as the overlap and the size of a chunk allow. */
function overlapOf(before: Piece[], own: Piece[], overlap: number, { count, most }: Limits): Piece[] {
  const tail: Piece[] = [];
  const fits = (piece: Piece): boolean =>
    !piece.heading &&
    count(markdownOf([piece, ...tail])) <= overlap &&
    count(markdownOf([piece, ...tail, ...own])) <= most;
  const left = [...before];
  while (left.length > 0 && fits(left[left.length - 1])) tail.unshift(left.pop() as Piece);
  const last = left.at(-1);
  if (last?.isProse && !last.heading) {
    const prose = Math.max(LEAST_SPLIT, Math.min(overlap, count(last.text) - 1));
    const splitter = new Splitter({ count, most: prose, prose });
    splitter.addText(last);
    const parts = splitter.finish().flatMap(({ pieces }) => pieces);
    while (parts.length > 1 && fits(parts[parts.length - 1])) tail.unshift(parts.pop() as Piece);
  }
  // It starts with a sentence if one fits, and else with a word.
  const starts = [CUTS.label, CUTS.word].map((worst) => tail.findIndex(({ cut }) => cut >= worst));
  return tail.slice(starts.find((at) => at >= 0));
}

/** A Document's chunks, in reading order. */
export function cutDocument(
  document: Chunkable,
  signposts: readonly Signpost[],
  { chunk, chunkOverlap }: ChunkSize,
  count: CountTokens,
): Chunk[] {
  const { markdown, content_type: type, language } = document;
  const limits = { count, most: chunk, prose: chunk - chunkOverlap };
  const { body } = splitFrontMatter(markdown);
  const isHuge = hasTooManyParts(body);
  // Markdown with signposts is extraction's own, and holds only what is shown.
  let shown: Shown = { lines: [], signposts };
  if (!isHuge) shown = signposts.length > 0 ? { lines: body.split('\n'), signposts } : shownOf(body, type);
  const splitter = new Splitter(limits, shown.signposts);
  const start = { frames: [], glue: '', cut: CUTS.block, line: 0 };
  if (isHuge) splitter.addText({ ...start, text: body }, false);
  else splitter.addBlocks(shown.lines, start);
  const kind = {
    isPaged: type === 'application/pdf',
    isSlides: /presentation|powerpoint|spreadsheet|excel/.test(type),
  };
  const packed = pack(placeAtoms(splitter.finish(), shown.signposts, kind), limits);

  const title = document.title?.slice(0, MAX_TITLE).toWellFormed() ?? null;
  const equals = new Map<string, number>();
  return packed.map(({ atoms, tokens }, at): Chunk => {
    const [{ opens }] = atoms;
    const { anchor, headings } = citationOf(atoms);
    const own = piecesOf(atoms);
    const continues = chunkOverlap > 0 && at > 0 && opens === undefined;
    const tail = continues ? overlapOf(piecesOf(packed[at - 1].atoms), own, chunkOverlap, limits) : [];
    const text = markdownOf([...tail, ...own]);
    const number = equals.get(text) ?? 0;
    equals.set(text, number + 1);
    return {
      id: chunkId(document.id, sha256(`${document.id} ${number} ${text}`).slice(0, 16)),
      document_id: document.id,
      title,
      language,
      url: anchor === null ? document.url : `${document.url}#${anchor}`,
      headings,
      text,
      token_count: tail.length > 0 ? count(text) : tokens,
      source: hostOf(document.url),
      published: document.published,
      content_type: type,
    };
  });
}
