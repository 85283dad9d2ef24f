import type { RawPage } from '../../corpus/records/raw-page.ts';
import type { Failure } from '../../corpus/records/reasons.ts';
import type { FormatTraits } from '../../formats/format.ts';

/** One page that a file holds, or one place in it that gave none. */
export type Item = { url: string } & (
  | (Pick<RawPage, 'kind' | 'headers' | 'body'> & { status: number | null; fetchedAt?: string })
  | { target: string }
  | { failure: Failure }
);

export interface SourceFile {
  path: string;
  url: string;
  size: number;
}

export interface IngestRules {
  maxBytes: number;
  formats: readonly FormatTraits[];
  readsImages: boolean;
}

/** A bad record is an item with a failure that names its position. The records after it are still read. */
export type ContainerReader = (file: SourceFile, gzip: boolean, rules: IngestRules) => AsyncGenerator<Item>;
