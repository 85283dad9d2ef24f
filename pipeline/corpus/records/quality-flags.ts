/** What a Document's `quality_flags` may hold, in the order they are listed there. docs/filters.md has the rules. */
export const QUALITY_FLAGS = [
  'few-words',
  'many-words',
  'word-length',
  'symbols',
  'non-alphabetic',
  'no-stop-words',
  'bullet-lines',
  'ellipsis-lines',
  'short-lines',
  'unpunctuated-lines',
  'repeated-lines',
  'repeated-phrases',
  'placeholder',
  'garbled',
  'unread-pages',
  'ocr',
  'partial',
  'listing',
] as const;

export type QualityFlag = (typeof QUALITY_FLAGS)[number];
