import type { RawPage } from '../corpus/records/raw-page.ts';
import type { Failure } from '../corpus/records/reasons.ts';
import type { Notify } from '../corpus/run/notices.ts';
import { publishedUrl } from '../corpus/urls/credentials.ts';
import type { Copy } from '../corpus/warc/copies.ts';
import type { SiteFileRow } from '../crawl/state/schema.ts';
import type { FormatTraits } from '../formats/format.ts';
import type { ColumnMap } from '../rows/columns.ts';
import type { Revisit } from './warc-revisits.ts';

/** What a file has for a URL: a page, a redirect, or the reason why it has neither. */
export type Answer =
  | (Pick<RawPage, 'kind' | 'headers' | 'body' | 'origin'> & { status: number | null; fetchedAt?: string; copy?: Copy })
  | { target: string }
  | { failure: Failure };

/** One page that a file holds, or one place in it that gave none. */
export type Item = Answer & {
  url: string;
  /** Where it lies in a container, as a query: `line=3`. */
  place?: string;
  /** Its `rankOf`, if it has a date or is a conversion. */
  rank?: string;
  /** The URL that earlier releases gave it. A corpus that has it there keeps it there, and so keeps its id. */
  formerUrl?: string;
  /** It lists its opt-outs, so that having none is known. */
  statesOptOuts?: boolean;
  /** The URL of the member of its file that it is from, if it is from one. */
  member?: string;
  /** That member, or else its file, cannot be read any further. */
  breaksOff?: boolean;
  /** Its failure may be the machine's, so its page and members stay, and the next run reads its file again. */
  mayPass?: boolean;
  /** It has the body of another capture. Its failure holds only if that is not found. */
  revisit?: Revisit;
};

/** A row or record is known by its URL without credentials, as a crawled page is. */
export function published(item: Item): Item {
  return Object.assign(item, {
    url: publishedUrl(item.url),
    formerUrl: item.formerUrl && publishedUrl(item.formerUrl),
  });
}

export interface SourceFile {
  path: string;
  url: string;
  size: number;
}

export interface IngestRules {
  maxBytes: number;
  formats: readonly FormatTraits[];
  readsImages: boolean;
  readsSource?: boolean;
  columns?: ColumnMap;
  /** For a text file or table that would be refused without it. */
  encoding?: string | null;
  warn?: Notify;
  signal?: AbortSignal;
}

/** A bad record is an item with a failure that names its position. The records after it are still read. */
export type ContainerReader = (
  file: SourceFile,
  rules: IngestRules,
) => AsyncGenerator<Item | { siteFile: SiteFileRow }>;
