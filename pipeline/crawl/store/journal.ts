import type { Layout } from '../../corpus/files/layout.ts';
import type { State } from '../state/state.ts';
import { SegmentWriter } from './segment-writer.ts';

const COMMIT_EVERY_MS = 500;
const MAX_ENTRIES = 2048;

/** Writes a batch of entries to the state. `segment` holds their records. */
export type Apply<Entry> = (transaction: State, entries: Entry[], segment: number | null) => Promise<void>;

/**
 * Commits results in batches: first the records to the raw segment, then, in one transaction, the state that
 * points to them. A kill loses the open batch and nothing else. After one failed commit, all later ones fail.
 */
export class Journal<Entry> {
  readonly #state: State;
  readonly #segments: SegmentWriter;
  readonly #apply: Apply<Entry>;
  readonly #timer: NodeJS.Timeout;
  #entries: Entry[] = [];
  #members: Buffer[] = [];
  #bytes = 0;
  #last: Promise<void> = Promise.resolve();
  #waiting: Promise<void> | null = null;

  constructor(layout: Layout, state: State, apply: Apply<Entry>, onError: (error: unknown) => void = () => {}) {
    this.#state = state;
    this.#segments = new SegmentWriter(layout, state);
    this.#apply = apply;
    this.#timer = setInterval(() => this.flush().catch(onError), COMMIT_EVERY_MS);
  }

  /** Waits only when the batch is full. */
  async add(entry: Entry, member: Buffer | null): Promise<void> {
    this.#entries.push(entry);
    if (member) this.#members.push(member);
    this.#bytes += member?.length ?? 0;
    if (this.#entries.length >= MAX_ENTRIES || this.#bytes >= Math.max(this.#segments.room, 2 ** 18))
      await this.flush();
  }

  /** Resolves when all that was added before is committed. Callers share a commit that has not begun. */
  flush(): Promise<void> {
    if (this.#entries.length === 0) return this.#last;
    this.#waiting ??= this.#last.then(() => this.#commit());
    this.#last = this.#waiting;
    return this.#last;
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    try {
      await this.flush();
      await this.#segments.close();
    } finally {
      await this.#segments.abandon();
    }
  }

  async #commit(): Promise<void> {
    const entries = this.#entries;
    const members = this.#members;
    this.#entries = [];
    this.#members = [];
    this.#bytes = 0;
    this.#waiting = null;
    const segment = members.length > 0 ? await this.#segments.append(members) : null;
    await this.#state.transaction(async (transaction) => {
      if (segment !== null) await this.#segments.commit(transaction);
      await this.#apply(transaction, entries, segment);
    });
    if (this.#segments.room <= 0) await this.#segments.close();
  }
}
