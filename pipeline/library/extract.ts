import { UsageError } from '../corpus/errors.ts';
import { parseTypedUrl } from '../corpus/urls/normalize.ts';
import { formatsWith, storedKind } from '../formats/detect.ts';
import type { FormatTraits } from '../formats/format.ts';
import { withChunks } from '../read/chunks.ts';
import { convert } from '../read/convert.ts';
import { type Page, pageError } from '../read/page.ts';
import { tooLarge } from '../web/client/content-encoding.ts';
import { libraryOptions, ownSignal } from './options.ts';
import type { ExtractOptions } from './types.ts';

/** A fragment of HTML starts with nothing to know it by, so whatever is text and no other format counts as one. */
function guessType(url: string, body: Buffer, formats: FormatTraits[]): string | undefined {
  const isUtf16 = /^(fffe|feff)/.test(body.toString('hex', 0, 2));
  const isText = isUtf16 || !body.subarray(0, 1024).includes(0);
  return isText && typeof storedKind(url, undefined, body, formats) !== 'string' ? 'text/html' : undefined;
}

export async function extract(content: string | Uint8Array | ArrayBuffer, request: ExtractOptions): Promise<Page> {
  const { url: typed, contentType, signal, ...given } = request ?? {};
  const url = typed && (parseTypedUrl(String(typed)) ?? (URL.canParse(typed) && new URL(typed).href));
  if (!url) throw new UsageError('extract needs the url of the page, such as {url: "https://example.com/a"}.');
  const options = await libraryOptions(given);
  const formats = formatsWith(options.plugins);

  const isText = typeof content === 'string';
  if (!isText && !ArrayBuffer.isView(content) && content?.byteLength === undefined)
    throw new UsageError('extract needs the page as a string or as bytes.');
  const body = isText ? Buffer.from(content) : Buffer.from(new Uint8Array(content).buffer);
  if (body.length > options.maxBytes) throw pageError(url, tooLarge(options.maxBytes));
  // A string is decoded already, whatever its <meta> says.
  const type = isText
    ? `${(contentType ?? 'text/html').split(';', 1)[0]}; charset=utf-8`
    : (contentType ?? guessType(url, body, formats));
  const kind = storedKind(url, type, body, formats);
  if (typeof kind !== 'string') throw pageError(url, kind);
  const headers: Record<string, string> = type ? { 'content-type': type } : {};
  const own = ownSignal(signal);
  return withChunks(
    await convert({ url, kind, headers, body, status: null, fetchedAt: null }, options, own),
    options,
    own,
  );
}
