// A deck is large for its videos and pictures, which are never read. So a local file need not be refused for them.

import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import yauzl from 'yauzl';
import { ZipFile } from 'yazl';
import { entriesToRead } from './package.ts';

const OFFICE_PART = /^(?:\[Content_Types\]\.xml|content\.xml|META-INF\/container\.xml)$/i;
/** The same file must give the same bytes. An archive states its times without a zone. */
const NO_TIME = { mtime: new Date(2000, 0, 1), forceDosTimestamp: true };

async function repacked(zip: yauzl.ZipFile, maxBytes: number): Promise<Buffer | null> {
  const entries = await entriesToRead(zip);
  if (!entries.some(({ fileName }) => OFFICE_PART.test(fileName))) return null;
  if (entries.reduce((sum, { compressedSize }) => sum + compressedSize, 0) > maxBytes) return null;
  const copy = new ZipFile();
  const streamOf = promisify<yauzl.Entry, NodeJS.ReadableStream>(zip.openReadStream).bind(zip);
  for (const entry of entries) {
    const compress = entry.fileName !== 'mimetype';
    copy.addBuffer(await buffer(await streamOf(entry)), entry.fileName, { ...NO_TIME, compress });
  }
  copy.end();
  const bytes = await buffer(copy.outputStream);
  return bytes.length > maxBytes ? null : bytes;
}

/** An office file with only the parts that are read. Null if it is no such archive, or is too large even so. */
export async function withoutMedia(path: string, maxBytes: number): Promise<Buffer | null> {
  let zip: yauzl.ZipFile | undefined;
  try {
    zip = await promisify<string, yauzl.Options, yauzl.ZipFile>(yauzl.open)(path, {
      lazyEntries: true,
      autoClose: false,
    });
    return await repacked(zip, maxBytes);
  } catch {
    return null;
  } finally {
    zip?.close();
  }
}
