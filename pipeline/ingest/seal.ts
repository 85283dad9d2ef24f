import { availableParallelism } from 'node:os';
import type { RawPage } from '../corpus/records/raw-page.ts';
import type { Executor } from '../corpus/run/units.ts';
import { type Copy, labelled } from '../corpus/warc/copies.ts';
import { pageRecord, pageRecordSync } from '../corpus/warc/write.ts';

/** Less than this is sealed sooner than a thread starts. */
const INLINE_BYTES = 2 ** 20;
/** What a record costs beyond its body, in bytes of a body. */
const RECORD_BYTES = 1024;
/** The main thread cannot read and store fast enough for more than eight. */
const THREADS = Math.min(8, availableParallelism());

export interface Unsealed {
  page: RawPage;
  status: number | null;
  copy?: Copy;
}

/** Many buffers as one, which is far cheaper to hand to another thread. */
interface Packed {
  bytes: Uint8Array<ArrayBuffer>;
  lengths: number[];
}

interface Share {
  heads: { page: Omit<RawPage, 'body'>; status: number | null }[];
  bodies: Packed;
}

function pack(buffers: Buffer[]): Packed {
  const lengths = buffers.map(({ length }) => length);
  const bytes = Buffer.allocUnsafeSlow(lengths.reduce((total, length) => total + length, 0));
  let at = 0;
  for (const buffer of buffers) at += buffer.copy(bytes, at);
  return { bytes, lengths };
}

function unpack({ bytes, lengths }: Packed): Buffer[] {
  let end = 0;
  return lengths.map((length) => {
    end += length;
    return Buffer.from(bytes.buffer, end - length, length);
  });
}

/** A thread's part of `seal`. */
export function sealShare({ heads, bodies }: Share): Packed {
  return pack(unpack(bodies).map((body, at) => pageRecordSync({ body, ...heads[at].page }, heads[at].status)));
}

/** Gives each page's bytes in a segment. */
export async function seal(pages: Unsealed[], executor: Executor): Promise<Buffer[]> {
  const others = pages.filter(({ copy }) => !copy);
  const made = (await compress(others, executor)).values();
  return pages.map(({ page, copy }) => (copy ? labelled(page, copy) : (made.next().value as Buffer)));
}

/** Makes each page a gzip member. The digests and the compression are most of an ingest's work, so threads share it. */
async function compress(pages: Unsealed[], executor: Executor): Promise<Buffer[]> {
  const weight = pages.reduce((total, { page }) => total + page.body.length + RECORD_BYTES, 0);
  if (weight < INLINE_BYTES) return Promise.all(pages.map(({ page, status }) => pageRecord(page, status)));
  const size = Math.ceil(pages.length / THREADS);
  const sealed: Promise<Packed>[] = [];
  for (let start = 0; start < pages.length; start += size) {
    const share = pages.slice(start, start + size);
    const heads = share.map(({ page: { body: _, ...page }, status }) => ({ page, status }));
    const bodies = pack(share.map(({ page }) => page.body));
    sealed.push(executor.runHere('seal', { heads, bodies } satisfies Share, [bodies.bytes.buffer]));
  }
  return (await Promise.all(sealed)).flatMap(unpack);
}
