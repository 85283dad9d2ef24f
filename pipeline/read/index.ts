import { layoutOf } from '../corpus/files/layout.ts';
import type { Reason } from '../corpus/records/reasons.ts';
import { bindHeaders } from '../web/headers.ts';
import { optionsOver } from './corpus-options.ts';
import { type Page, PageError } from './page.ts';
import { LOCAL_SCOPE, Reader, webUrl } from './reader.ts';

export interface ReadRequest {
  /** Without one, no archive is used. */
  corpus: string | undefined;
  options: Readonly<Record<string, unknown>>;
  unset: readonly string[];
  maxAge: number | undefined;
  signal: AbortSignal;
  notice(message: string): void;
}

/** The `read` command. It takes no lock, so it works beside a crawl. */
export async function readOne(
  typed: string,
  { corpus, maxAge, signal, notice, ...request }: ReadRequest,
): Promise<Page | { error: { reason: Reason; message: string } }> {
  const url = webUrl(typed);
  const options = optionsOver(corpus, request.options, request.unset);
  const shelf = corpus === undefined ? undefined : { folder: layoutOf(corpus).archive, scope: LOCAL_SCOPE };
  const reader = new Reader(options, bindHeaders(options.header, [url]), notice);
  try {
    return await reader.read(url, { shelf, maxAge, signal });
  } catch (error) {
    if (!(error instanceof PageError)) throw error;
    return { error: { reason: error.reason, message: error.message } };
  } finally {
    await reader.close();
  }
}
