// A slide's comments lie among the tags that later versions of PowerPoint added, where anydoc does not look.

import { marked } from '../marks.ts';
import { CONTAINER, type PptRecord, RECORD, recordsIn, stringIn, within } from './ppt-records.ts';

const [AUTHOR, TEXT] = [0, 1];
/** The kind of a text that is neither a title nor a body. */
const OTHER_TEXT = 4;

/** Each after its author's name. */
export function commentsOn(slide: PptRecord): string[] {
  const tags = within(slide).filter(({ type }) => type === RECORD.tagData);
  const comments = tags.flatMap(({ data }) => recordsIn(data)).filter(({ type }) => type === RECORD.comment);
  return comments.flatMap((comment) => {
    const [author, text] = [AUTHOR, TEXT].map((instance) => stringIn(comment, instance)?.replace(/\s+/g, ' ').trim());
    if (!text) return [];
    return author ? `${author}: ${text}` : text;
  });
}

/** Gives a slide one more box, after its others. */
export function addComments(slide: PptRecord, comments: string[]): void {
  const atom = (type: number, data: Buffer): PptRecord => ({ type, head: 0, data });
  const container = (type: number, ...children: PptRecord[]): PptRecord => ({
    type,
    head: CONTAINER,
    data: Buffer.alloc(0),
    children,
  });
  const text = Buffer.from(comments.map((comment) => marked('comment', comment)).join(''), 'utf16le');
  const box = container(
    RECORD.textBox,
    atom(RECORD.textKind, Buffer.of(OTHER_TEXT, 0, 0, 0)),
    atom(RECORD.wideText, text),
  );
  within(slide)
    .find(({ type }) => type === RECORD.group)
    ?.children?.push(container(RECORD.shape, box));
}
