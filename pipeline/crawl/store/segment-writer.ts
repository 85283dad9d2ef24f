import { existsSync } from 'node:fs';
import { type FileHandle, mkdir, open, rm } from 'node:fs/promises';
import { renameDurably, sweep, syncFolder, writeAtomic } from '../../corpus/files/atomic.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import { readBytes } from '../../corpus/files/lines.ts';
import { listSegments, segmentBytes, segmentPath } from '../../corpus/warc/segments.ts';
import type { State } from '../state/state.ts';

function openPath(layout: Layout, id: number): string {
  return `${segmentPath(layout, id)}.open`;
}

/** Appends records to the open raw segment. They count once a transaction has called `commit`. */
export class SegmentWriter {
  readonly #layout: Layout;
  readonly #state: State;
  #current: { id: number; file: FileHandle; bytes: number } | null = null;
  #runBytes = 0;

  constructor(layout: Layout, state: State) {
    this.#layout = layout;
    this.#state = state;
  }

  /** How many more bytes the open segment should take. */
  get room(): number {
    return segmentBytes(this.#runBytes) - (this.#current?.bytes ?? 0);
  }

  /** Puts gzip members on disk for good, and gives their segment. */
  async append(members: Buffer[]): Promise<number> {
    this.#current ??= await this.#open();
    const bytes = Buffer.concat(members);
    await this.#current.file.appendFile(bytes);
    await this.#current.file.datasync();
    this.#current.bytes += bytes.length;
    this.#runBytes += bytes.length;
    return this.#current.id;
  }

  async commit(transaction: State): Promise<void> {
    if (!this.#current) return;
    const { id, bytes } = this.#current;
    const { numUpdatedRows } = await transaction.db
      .updateTable('segments')
      .set({ bytes })
      .where('id', '=', id)
      .where('closed', '=', 0)
      .executeTakeFirstOrThrow();
    if (numUpdatedRows === 0n) throw new Error(`Raw segment ${id} was taken over by another process.`);
  }

  /** Only after a commit: all of the file must count. */
  async close(): Promise<void> {
    if (!this.#current) return;
    const { id } = this.#current;
    await this.abandon();
    await renameDurably(openPath(this.#layout, id), segmentPath(this.#layout, id));
    await this.#state.db.updateTable('segments').set({ closed: 1 }).where('id', '=', id).execute();
  }

  /** Leaves the segment for `recoverSegments`. */
  async abandon(): Promise<void> {
    await this.#current?.file.close();
    this.#current = null;
  }

  async #open(): Promise<{ id: number; file: FileHandle; bytes: number }> {
    const id = await this.#state.transaction(async ({ db }) => {
      const { last } = await db
        .selectFrom('segments')
        .select((eb) => eb.fn.max('id').as('last'))
        .executeTakeFirstOrThrow();
      // A database that was rebuilt, or restored from a backup, does not know every segment.
      const next = Math.max(last ?? 0, listSegments(this.#layout).at(-1)?.id ?? 0) + 1;
      await db.insertInto('segments').values({ id: next, bytes: 0, closed: 0 }).execute();
      return next;
    });
    await mkdir(this.#layout.raw, { recursive: true });
    const file = await open(openPath(this.#layout, id), 'w');
    syncFolder(this.#layout.raw);
    return { id, file, bytes: 0 };
  }
}

/** Closes the segments that a killed run left open, each at its last commit. */
export async function recoverSegments(layout: Layout, state: State): Promise<void> {
  await state.db.updateTable('segments').set({ closed: 1 }).where('closed', '=', 0).execute();
  for (const { id, bytes } of await state.db.selectFrom('segments').selectAll().execute()) {
    const path = openPath(layout, id);
    if (!existsSync(path)) continue;
    // The committed part is copied, not truncated: a worker that was only frozen may yet append to the old file.
    const copy = async (output: { write(data: Buffer): void }): Promise<void> => {
      let left = bytes;
      for await (const chunk of readBytes(path)) {
        output.write(chunk.subarray(0, Math.max(0, left)));
        left -= chunk.length;
      }
    };
    if (bytes > 0) await writeAtomic(segmentPath(layout, id), copy, { compress: false });
    await rm(path);
  }
  // Open segments that are left belong to a database that was lost. Nothing points into them, and `forget` would not reach them.
  sweep(layout.raw, (name) => name.endsWith('.warc.gz.open'));
}
