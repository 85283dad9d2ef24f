import type { RawPage } from '../../corpus/records/raw-page.ts';
import { newRecordId, pageRecord } from '../../corpus/warc/write.ts';
import type { CrawlRun } from '../context.ts';
import type { Counters } from '../counters.ts';
import { afterOutcome, blankPage, NO_LINKS, NO_VALIDATORS, type PageOutcome } from '../state/lifecycle.ts';
import type { FileRow, PageRow } from '../state/schema.ts';
import type { State } from '../state/state.ts';
import { Journal } from '../store/journal.ts';
import { bodyHash } from '../store/version-hashes.ts';
import type { Item } from './item.ts';

const BATCH = { items: 512, bytes: 2 ** 22 };

/** Starts the `meta` name of a file that holds a URL which another file took over. */
export const SUPERSEDED = 'superseded ';

/** Where an item comes from: its file, the ingest that read the file, and the path that was ingested. */
export type Provenance = Pick<PageRow, 'source' | 'reading'> & { root: string };

type Entry = { file: FileRow } | { url: string; outcome: PageOutcome; from: Provenance };

/** Stores what files hold, where it differs from what the corpus has. */
export class IngestWriter {
  /** Pages that a later row or record of the same file replaced, and the first of them. */
  readonly repeats = { count: 0, example: '' };
  readonly #run: CrawlRun;
  readonly #state: State;
  readonly #counters: Counters;
  readonly #journal: Journal<Entry>;
  #batch: ({ file: FileRow } | { item: Item; from: Provenance })[] = [];
  #bytes = 0;

  constructor(run: CrawlRun, state: State, runNumber: number, counters: Counters) {
    this.#run = run;
    this.#state = state;
    this.#counters = counters;
    this.#journal = new Journal<Entry>(run.layout, state, (transaction, entries, segment) =>
      this.#apply(transaction, entries, runNumber, segment),
    );
  }

  /** A file's row goes after its items, so it is committed only when they all are. */
  async add(entry: { file: FileRow } | { item: Item; from: Provenance }): Promise<void> {
    this.#batch.push(entry);
    if ('item' in entry && 'body' in entry.item) this.#bytes += entry.item.body.length;
    if (this.#batch.length >= BATCH.items || this.#bytes >= BATCH.bytes) await this.flush();
  }

  async flush(): Promise<void> {
    const batch = this.#batch;
    this.#batch = [];
    this.#bytes = 0;
    const known = await this.#state.get(
      'pages',
      new Set(batch.flatMap((entry) => ('item' in entry ? entry.item.url : []))),
    );
    for (const entry of batch) {
      if ('file' in entry) {
        await this.#journal.add(entry, null);
        continue;
      }
      const { item, from } = entry;
      const page = known.get(item.url);
      if (page?.status === 'forgotten') continue;
      const outcome = await this.#outcomeOf(item, page);
      // If the batch has this URL again, that item must not be compared with the row from before this one.
      known.delete(item.url);
      await this.#journal.add({ url: item.url, outcome, from }, outcome.type === 'stored' ? outcome.member : null);
    }
    await this.#journal.flush();
    const { stored, unchanged, failed } = this.#counters;
    this.#run.emit({ type: 'crawl', fetched: stored + unchanged, failed, hosts: [] });
  }

  close(): Promise<void> {
    return this.#journal.close();
  }

  async #outcomeOf(item: Item, page: PageRow | undefined): Promise<PageOutcome> {
    if ('target' in item) return { type: 'redirect', target: item.target };
    if ('failure' in item) {
      this.#counters.failed++;
      return { type: 'failure', failure: item.failure };
    }
    const hash = bodyHash(item);
    this.#counters[hash === page?.body_hash ? 'unchanged' : 'stored']++;
    if (hash === page?.body_hash) return { type: 'unchanged' };
    const raw: RawPage = {
      ...item,
      recordId: newRecordId(),
      fetchedAt: item.fetchedAt ?? new Date(this.#run.clock.now()).toISOString(),
    };
    const version = { record: raw.recordId, body_hash: hash, ...NO_VALIDATORS };
    return { type: 'stored', version, member: await pageRecord(raw, item.status) };
  }

  async #apply(transaction: State, entries: Entry[], runNumber: number, segment: number | null): Promise<void> {
    const items = entries.filter((entry) => 'url' in entry);
    const pages = await transaction.get('pages', new Set(items.map((item) => item.url)));
    const superseded = new Set<string>();
    for (const { url, outcome, from } of items) {
      const { root, source, reading } = from;
      const before = pages.get(url) ?? blankPage(url, root, root);
      const isRepeat = before.source === source && before.reading === reading && before.record !== null;
      // An archive often has `/a` redirect to `/a?utm_source=…`, which is the same URL to us.
      if (isRepeat && outcome.type === 'redirect' && outcome.target === url) continue;
      if (isRepeat && outcome.type === 'stored' && outcome.version.body_hash !== before.body_hash) {
        this.repeats.count++;
        this.repeats.example ||= url;
      }
      if (before.source !== null && before.source !== source && before.record !== null) superseded.add(before.source);
      const page = afterOutcome(before, outcome, runNumber, this.#run.clock.now(), segment);
      pages.set(url, {
        ...page,
        host: root,
        host_queue: root,
        seed: root,
        source,
        reading,
        barred: null,
        ...NO_LINKS,
      });
    }
    await transaction.put('pages', [...pages.values()]);
    await transaction.put(
      'meta',
      [...superseded].map((file) => ({ name: SUPERSEDED + file, value: file })),
    );
    const files = entries.flatMap((entry) => ('file' in entry ? [[entry.file.url, entry.file] as const] : []));
    await transaction.put('files', [...new Map(files).values()]);
  }
}
