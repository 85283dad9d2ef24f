import { isUtf8 } from 'node:buffer';
import { decodeText } from '../../corpus/records/raw-page.ts';

export const NOT_UTF8 = 'not UTF-8, and nothing names its encoding; save it as UTF-8';

const UTF16_MARKS = new Map([
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
]);

/** Whether a file is in an encoding that it does not name. One stray byte in sound UTF-8 is not that. */
export function isGarbled(body: Buffer, contentType: string): boolean {
  if (isUtf8(body)) return false;
  const text = decodeText(body, contentType);
  let balance = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code > 0x7f) balance += code === 0xfffd ? 1 : -1;
  }
  return balance > 0;
}

/** The same stream, but as UTF-8 if it starts with the mark of UTF-16, which is what PowerShell's `>` writes. */
export async function* withoutUtf16(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let decoder: InstanceType<typeof TextDecoder> | null | undefined;
  for await (const chunk of chunks) {
    if (decoder === undefined) {
      const label = UTF16_MARKS.get(chunk.toString('hex', 0, 2));
      decoder = label ? new TextDecoder(label) : null;
    }
    yield decoder ? Buffer.from(decoder.decode(chunk, { stream: true })) : chunk;
  }
}
