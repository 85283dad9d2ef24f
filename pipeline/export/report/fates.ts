import { readJsonLines, readLines } from '../../corpus/files/lines.ts';
import { type PageEntry, readPageList } from '../../corpus/records/page-list.ts';
import type { Drop, ReasonCounts } from '../../corpus/records/reasons.ts';
import type { Run } from '../../corpus/run/context.ts';

/** What became of one URL. Without a drop, it is exported. */
export interface Fate {
  page: PageEntry;
  drop: Drop | null;
}

/** One stage's drops. They are in the order of the page list, so only the next few need be in memory. */
class DropCursor {
  readonly #batches: AsyncGenerator<Drop[]>;
  #batch: Drop[] = [];
  #at = 0;
  #ended = false;

  constructor(path: string) {
    this.#batches = readJsonLines<Drop>(path);
  }

  /** Makes sure that the next `count` drops are at hand, if there are so many. */
  async readAhead(count: number): Promise<void> {
    while (!this.#ended && this.#batch.length - this.#at < count) {
      const { done, value } = await this.#batches.next();
      this.#ended = done === true;
      this.#batch = this.#batch.slice(this.#at).concat(value ?? []);
      this.#at = 0;
    }
  }

  take(url: string): Drop | null {
    return this.#batch[this.#at]?.url === url ? this.#batch[this.#at++] : null;
  }

  async close(): Promise<void> {
    await this.#batches.return(undefined);
  }
}

async function forgottenUrls({ layout }: Run): Promise<Set<string>> {
  const urls = new Set<string>();
  for await (const lines of readLines(layout.filterDrops))
    for (const line of lines) if (line.includes('"reason":"forgotten"')) urls.add(JSON.parse(line.toString()).url);
  return urls;
}

/** Every known URL with its fate, in batches. No detail names a forgotten page. */
export async function* readFates(run: Run, counts: ReasonCounts): AsyncGenerator<Fate[]> {
  const { layout, signal } = run;
  const forgotten = counts.forgotten ? await forgottenUrls(run) : new Set<string>();
  const filtered = new DropCursor(layout.filterDrops);
  const deduplicated = new DropCursor(layout.dedupDrops);
  const fateOf = (page: PageEntry): Fate => {
    const drop = filtered.take(page.url) ?? deduplicated.take(page.url);
    if (page.target === undefined || !forgotten.has(page.target)) return { page, drop };
    return { page: { ...page, detail: undefined }, drop: drop && { ...drop, detail: null } };
  };
  try {
    for await (const pages of readPageList(layout)) {
      signal.throwIfAborted();
      await filtered.readAhead(pages.length);
      await deduplicated.readAhead(pages.length);
      yield pages.map(fateOf);
    }
  } finally {
    await filtered.close();
    await deduplicated.close();
  }
}
