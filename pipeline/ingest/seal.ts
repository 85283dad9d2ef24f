import { availableParallelism } from 'node:os';
import type { Piscina } from 'piscina';
import { builtFile } from '../corpus/built.ts';
import type { RawPage } from '../corpus/records/raw-page.ts';
import { pageRecord } from '../corpus/warc/write.ts';

/** Less than this is sealed sooner than a thread starts. */
const INLINE_BYTES = 2 ** 20;
/** What a record costs beyond its body, in bytes of a body. */
const RECORD_BYTES = 1024;
/** The main thread cannot read and store fast enough for more. */
const MOST_THREADS = 8;

export interface Unsealed {
  page: RawPage;
  status: number | null;
}

/** Many buffers as one, which is far cheaper to hand to another thread. */
export interface Packed {
  bytes: Uint8Array<ArrayBuffer>;
  lengths: number[];
}

export interface SealTask {
  heads: { page: Omit<RawPage, 'body'>; status: number | null }[];
  bodies: Packed;
}

export function pack(buffers: Buffer[]): Packed {
  const lengths = buffers.map(({ length }) => length);
  const bytes = Buffer.allocUnsafeSlow(lengths.reduce((total, length) => total + length, 0));
  let at = 0;
  for (const buffer of buffers) at += buffer.copy(bytes, at);
  return { bytes, lengths };
}

export function unpack({ bytes, lengths }: Packed): Buffer[] {
  let end = 0;
  return lengths.map((length) => {
    end += length;
    return Buffer.from(bytes.buffer, end - length, length);
  });
}

/** Seals pages as the records of a segment. The digests and the compression are most of an ingest's work, so threads share it. */
export class Sealer {
  readonly #threads = Math.min(MOST_THREADS, availableParallelism());
  #pool: Piscina<SealTask, Packed> | undefined;

  /** A gzip member for each page. */
  async seal(pages: Unsealed[]): Promise<Buffer[]> {
    const weight = pages.reduce((total, { page }) => total + page.body.length + RECORD_BYTES, 0);
    if (weight < INLINE_BYTES) return Promise.all(pages.map(({ page, status }) => pageRecord(page, status)));
    this.#pool ??= new (await import('piscina')).Piscina({
      filename: builtFile('ingest/seal-thread.js'),
      minThreads: this.#threads,
      maxThreads: this.#threads,
      resourceLimits: { maxYoungGenerationSizeMb: 6 },
      execArgv: [],
      recordTiming: false,
    });
    const size = Math.ceil(pages.length / this.#threads);
    const sealed: Promise<Packed>[] = [];
    for (let start = 0; start < pages.length; start += size) {
      const share = pages.slice(start, start + size);
      const heads = share.map(({ page: { url, recordId, fetchedAt, kind, headers }, status }) => ({
        page: { url, recordId, fetchedAt, kind, headers },
        status,
      }));
      const bodies = pack(share.map(({ page }) => page.body));
      sealed.push(this.#pool.run({ heads, bodies }, { transferList: [bodies.bytes.buffer] }));
    }
    return (await Promise.all(sealed)).flatMap(unpack);
  }

  async close(): Promise<void> {
    await this.#pool?.destroy();
  }
}
