import type { ScriptNeed } from '../parsing/rendered.ts';
import type { Check, HeldText, Tally } from './coverage.ts';
import type { Document } from './document.ts';
import type { QualityFlag } from './quality-flags.ts';
import type { Failure } from './reasons.ts';
import type { Signpost } from './signpost.ts';

/** What a data set says of a row. It holds where the text allows it. */
export interface StatedLanguage {
  code: string;
  score: number | null;
}

/** A document's text in both forms, and what it says of itself. `extract/page.ts` makes a Document of it. */
export interface Content extends Check {
  text: string;
  markdown: string;
  /** By default, the name of the format. */
  extractor?: string;
  /** The text is as its author typed it, with any code fences and bullets still in it. */
  isPlain?: boolean;
  /** All of it is source code, which is in no human language. */
  isCode?: boolean;
  title?: string | null;
  author?: string | null;
  /** YYYY-MM-DD. */
  published?: string | null;
  description?: string | null;
  license?: string | null;
  declaredLanguage?: string | null;
  /** The `href` of each `<link rel="canonical">`, and that of `<base>`, as written. */
  canonicalLinks?: string[];
  baseHref?: string;
  extra?: string | null;
  /** What an ingested row says of its origin. */
  provenance?: { fetchedAt: string | null; optOuts: string[]; language?: StatedLanguage };
  /** The Document that a row of one of our exports is. It is taken as it stands. */
  exported?: Document;
  /** The page's meta tags, with lower-case names. */
  metas?: { name: string; content: string }[];
  needsJavaScript?: ScriptNeed;
  /** In the order of their lines. */
  signposts?: Signpost[];
  /** Those that come from how the file was read, and not from its text. */
  flags?: QualityFlag[];
  /** Why the page must not be exported, though it could be read. */
  rejection?: Failure | null;
}

/** What a format reads from a body. One form of the text is enough, and the others are made of it. */
export type Converted = Partial<Content> & {
  /** The words of a file that should be in its text. If they are not, it is flagged `partial`. */
  held?: Tally | HeldText;
} & ({ text: string } | { markdown: string } | { html: string });
