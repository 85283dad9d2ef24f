import type { Word } from '../sheet.ts';
import type { Pdfium } from './library.ts';

export type Tags = Pick<Word, 'heading' | 'row'>;

export const UNTAGGED: Tags = { heading: 0, row: null };

/** What a page's tags say of each of its marked contents, by their ids. A table inside another is text in its cell. */
export function tagsOf(pdfium: Pdfium, page: number): Map<number, Tags> {
  const { c } = pdfium;
  const tags = new Map<number, Tags>();
  const visit = (element: number, outer: Tags, outerTable: object | null): void => {
    const type = pdfium.text((buffer, bytes) => c.FPDF_StructElement_GetType(element, buffer, bytes));
    const heading = type === 'Title' ? 1 : Number(/^H([1-6])$/.exec(type)?.[1] ?? outer.heading);
    const table = type === 'Table' ? {} : outerTable;
    const own = { heading, row: outer.row ?? (type === 'TR' && table ? { table } : null) };
    for (let at = 0, count = c.FPDF_StructElement_CountChildren(element); at < count; at++) {
      const child = c.FPDF_StructElement_GetChildAtIndex(element, at);
      if (child) visit(child, own, table);
      else tags.set(c.FPDF_StructElement_GetChildMarkedContentID(element, at), own);
    }
  };
  const tree = c.FPDF_StructTree_GetForPage(page);
  for (let at = 0, count = c.FPDF_StructTree_CountChildren(tree); at < count; at++) {
    const root = c.FPDF_StructTree_GetChildAtIndex(tree, at);
    if (root) visit(root, UNTAGGED, null);
  }
  c.FPDF_StructTree_Close(tree);
  // This stands for what is on another page, and for text that is not marked.
  tags.delete(-1);
  return tags;
}
