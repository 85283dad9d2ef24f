import { promisify } from 'node:util';
import { brotliDecompress, gunzip, inflate, inflateRaw, type ZlibOptions } from 'node:zlib';
import { messageOf } from '../corpus/errors.ts';
import type { Failure } from '../corpus/records/reasons.ts';

type Decoder = (body: Buffer, options: ZlibOptions) => Promise<Buffer>;

const DECODERS = new Map<string, Decoder>([
  ['gzip', promisify(gunzip)],
  ['x-gzip', promisify(gunzip)],
  ['br', promisify(brotliDecompress)],
  // Servers send both the zlib format that the name means, and the bare stream.
  ['deflate', (body, options) => promisify((body[0] & 0x0f) === 8 ? inflate : inflateRaw)(body, options)],
]);

/** Real codings that Node 20 cannot undo. Any other word in the header is a server's slip, which browsers ignore. */
const UNSUPPORTED = new Set(['zstd', 'compress', 'x-compress', 'dcb', 'dcz']);

export function tooLarge(maxBytes: number): Failure {
  return { reason: 'too-large', detail: `over the limit of ${maxBytes} bytes (--max-bytes)` };
}

/** Undoes a Content-Encoding, giving up as soon as the result passes `maxBytes`. */
export async function decodeContent(
  body: Buffer,
  encoding: string | undefined,
  maxBytes: number,
): Promise<Buffer | Failure> {
  let decoded = body;
  for (const coding of body.length > 0 && encoding
    ? encoding
        .toLowerCase()
        .split(/\s*,\s*/)
        .reverse()
    : []) {
    if (UNSUPPORTED.has(coding)) return { reason: 'unsupported-type', detail: `Content-Encoding ${coding}` };
    try {
      decoded = (await DECODERS.get(coding)?.(decoded, { maxOutputLength: maxBytes, chunkSize: 1 << 16 })) ?? decoded;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') return tooLarge(maxBytes);
      return { reason: 'network-error', detail: `broken ${coding} stream (${messageOf(error)})` };
    }
  }
  return decoded;
}
