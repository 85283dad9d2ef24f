import type { RawPage } from '../../corpus/records/raw-page.ts';
import type { Failure } from '../../corpus/records/reasons.ts';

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
