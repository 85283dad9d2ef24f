import type { Sheet } from './sheet.ts';

export interface Bookmark {
  title: string;
  /** From 1. */
  level: number;
  page: number;
}

/** An open file, in one library of the chain. Pages count from 1. */
export interface Reader {
  readonly pages: number;
  /** What the file says of itself. */
  info(): Promise<Partial<Record<'Title' | 'Author' | 'Subject' | 'Language', unknown>>>;
  /** The outline. */
  bookmarks(): Bookmark[];
  sheet(page: number): Promise<Sheet>;
  /** A page as an image file, turned clockwise by so many quarters. Only PDFium turns it. */
  draw(page: number, dpi: number, quarters?: number): Promise<Uint8Array>;
  close(): Promise<void>;
}
