import type { ScriptNeed } from '../corpus/parsing/rendered.ts';
import type { Document } from '../corpus/records/document.ts';
import type { Failure, Reason } from '../corpus/records/reasons.ts';
import type { FilterOptionName, Options } from '../options/declarations.ts';

/** What a filter is shown of one page. */
export interface FilterInput extends Pick<Document, 'url' | 'language' | 'quality_flags'> {
  /** The length of the text. */
  characters: number;
  needsJavaScript: ScriptNeed;
  /** Why extraction found the page unfit. */
  rejection: Failure | null;
  /** The Document with its text. It is read from disk when first asked for, so use the fields above where they do. */
  readonly document: Readonly<Document>;
}

export interface Judgement {
  /** Why the page is dropped, in words. Without it, the page stays. */
  drop?: string | false;
  /** By default `filtered`, and then the filter's name is put before the words. */
  reason?: Reason;
  /** They go into the Document's `scores`, each keyed `FILTER.NAME`. */
  scores?: Record<string, number>;
}

export type FilterValues = Pick<Options, FilterOptionName> & { keepsShortPages?: boolean };

export type Judge = (page: FilterInput) => Judgement | undefined | Promise<Judgement | undefined>;

/** Decides on one page at a time. Every command loads the list of filters, so one imports what is heavy as it judges. */
export interface Filter {
  name: string;
  /** For the docs. It ends the sentence "It drops a page that …". */
  drops: string;
  /** Gives null if these values turn the filter off. */
  prepare(values: FilterValues): Judge | null;
}
