/** What the source says about a row of a table. */
export interface RowMarks {
  /** A character for each column: `^` if the cell above covers it, `<` if the one to its left does, and else `.`. */
  merged?: string;
  /** All its cells are headings. */
  isHeader?: boolean;
}

/** What the source says about one line of a Document's Markdown, and the Markdown itself cannot. */
export interface Signpost {
  /** Counted from 0. */
  line: number;
  /** It holds only after so many letters of the block that starts there. */
  after?: number;
  /** The fragment that leads to the text from here on, without its `#`. Null if none does. */
  anchor?: string | null;
  /**
   * - `aside`: a heading of a box, such as "Note", which is no heading of the text after the box.
   * - `term`: what the next block defines, or a title that is no heading element.
   * - `cell`: a cell of a table that is written as paragraphs.
   * - `link`: nothing but links. With `contents`, they lead to other places on the page.
   * - `languages`: a menu of the page's translations.
   */
  role?: 'aside' | 'term' | 'cell' | 'link' | 'contents' | 'languages';
  /** The sections of this level and below have ended, though no heading follows. */
  closes?: number;
  /** The name of a slide that starts here and has no title. */
  slide?: string;
  /** The marks of a table's first row are at the table's first line, even if that is an empty header. */
  row?: RowMarks;
}

export const countLetters = (text: string): number => text.replace(/\P{L}+/gu, '').length;
