// Node's gunzip takes a zero byte after a member for the end of the file, and says nothing. But zeros may only pad one
// part of a file, or be a hole in it. So it is started again after them, and fails there unless a member follows.

import { createReadStream } from 'node:fs';
import { createGunzip } from 'node:zlib';

/** Gives the number of bytes that it has taken, if it ends before the file does. */
async function* inflateFrom(path: string, start: number, chunkSize: number): AsyncGenerator<Buffer, number | null> {
  const file = createReadStream(path, { start, highWaterMark: chunkSize });
  const gunzip = createGunzip({ chunkSize });
  let given = 0;
  // A pipe would go on to the next chunk, which may begin in the middle of a member.
  file.on('data', (chunk) => {
    file.pause();
    given += chunk.length;
    gunzip.write(chunk, () => gunzip.bytesWritten === given && file.resume());
  });
  file.on('end', () => gunzip.end()).on('error', (error) => gunzip.destroy(error));
  try {
    yield* gunzip;
    return gunzip.bytesWritten < given ? gunzip.bytesWritten : null;
  } finally {
    file.destroy();
  }
}

async function afterZeros(path: string, start: number): Promise<number | null> {
  let offset = start;
  for await (const chunk of createReadStream(path, { start }) as AsyncIterable<Buffer>) {
    const at = chunk.findIndex((byte) => byte !== 0);
    if (at >= 0) return offset + at;
    offset += chunk.length;
  }
  return null;
}

export async function* gunzipFile(path: string, chunkSize: number): AsyncGenerator<Buffer> {
  for (let start: number | null = 0; start !== null; ) {
    const taken: number | null = yield* inflateFrom(path, start, chunkSize);
    start = taken === null ? null : await afterZeros(path, start + taken);
  }
}
