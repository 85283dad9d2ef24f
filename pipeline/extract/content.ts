import type { Failure } from '../corpus/records/reasons.ts';

/** What a reader of one kind of page finds in it. `page.ts` makes a Document of it. */
export interface Content {
  text: string;
  markdown: string;
  extractor: string;
  /** The text is as its author typed it, with any code fences and bullets still in it. */
  isPlain?: boolean;
  title?: string | null;
  author?: string | null;
  published?: string | null;
  description?: string | null;
  license?: string | null;
  declaredLanguage?: string | null;
  extra?: string | null;
  /** The page's meta tags, with lower-case names. */
  metas?: { name: string; content: string }[];
  needsJavaScript?: boolean;
  rejection?: Failure | null;
}
