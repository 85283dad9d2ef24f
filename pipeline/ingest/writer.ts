import { productToken } from '../corpus/parsing/product-token.ts';
import { newRecordId } from '../corpus/warc/write.ts';
import type { CrawlRun } from '../crawl/context.ts';
import type { Counters } from '../crawl/counters.ts';
import { afterOutcome, blankPage, NO_LINKS, NO_VALIDATORS, type PageOutcome } from '../crawl/state/lifecycle.ts';
import type { FileRow, PageRow, SiteFileRow } from '../crawl/state/schema.ts';
import type { State } from '../crawl/state/state.ts';
import { statedBy } from '../crawl/state/stated.ts';
import { Journal } from '../crawl/store/journal.ts';
import { statementsOf } from '../web/answer/statements.ts';
import { decide, type Entrant, type Winner } from './contest.ts';
import { inherit } from './inheritance.ts';
import type { Item } from './item.ts';
import type { HeldFile } from './revisits.ts';
import { type Claim, type Origin, placeUrl, supersededPage } from './rivals.ts';
import { seal, type Unsealed } from './seal.ts';
import { storeSiteFiles } from './site-files.ts';
import { Troubles } from './troubles.ts';

const BATCH = { items: 1024, bytes: 2 ** 23 };

export const DELETED: PageOutcome = { type: 'failure', failure: { reason: 'gone', detail: 'no longer on disk' } };

type Addition = { file: FileRow } | { item: Item; from: Origin } | { siteFile: SiteFileRow; from: Origin };
type Entry = { file: FileRow } | { winner: Winner; outcome: PageOutcome } | { loser: Entrant };

/** Stores what files hold, where it differs from what the corpus has. */
export class IngestWriter {
  readonly troubles = new Troubles();
  /** As in `Decision`. */
  readonly unranked = new Set<string>();
  /** Unchanged files that an earlier release read without checks. What they no longer give was garbled, and is no loss. */
  readonly rechecked = new Set<string>();
  /** As in `decide`. */
  trustsLosses = true;
  readonly #run: CrawlRun;
  readonly #state: State;
  readonly #counters: Counters;
  readonly #journal: Journal<Entry>;
  /** By their file's URL. */
  readonly #revisits = new Map<string, HeldFile>();
  /** The last batch, which is stored while the next is read. */
  #storing: Promise<void> = Promise.resolve();
  #batch: Addition[] = [];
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
  async add(addition: Addition): Promise<void> {
    if ('item' in addition && addition.item.revisit) return this.#hold(addition.item, addition.from);
    if ('item' in addition) this.#noteOrigin(addition.item, addition.from);
    this.#batch.push('file' in addition ? { file: this.#untilResolved(addition.file) } : addition);
    if ('item' in addition && 'body' in addition.item) this.#bytes += addition.item.body.length;
    if ('siteFile' in addition) this.#bytes += addition.siteFile.text?.length ?? 0;
    if (this.#batch.length >= BATCH.items || this.#bytes >= BATCH.bytes) await this.#handOver();
  }

  /** Hands over the revisits that were added, which are not stored until their originals have been looked for. */
  takeRevisits(): HeldFile[] {
    const held = [...this.#revisits.values()];
    this.#revisits.clear();
    return held;
  }

  /** Resolves when all that was added is committed. */
  async flush(): Promise<void> {
    await this.#handOver();
    await this.#storing;
  }

  async close(): Promise<void> {
    try {
      await this.#storing;
    } finally {
      await this.#journal.close();
    }
  }

  /** See `RawPage.origin`. */
  #noteOrigin(item: Item, { source }: Origin): void {
    const site = this.#run.sites.pathOf(source);
    if ('body' in item && site && site !== this.#run.sites.pathOf(item.url)) item.origin = site.url;
  }

  #hold(item: Item, from: Origin): void {
    const held = this.#revisits.get(from.source);
    if (held?.revisits[0].from.reading === from.reading) held.revisits.push({ item, from });
    else this.#revisits.set(from.source, { revisits: [{ item, from }] });
  }

  /** A file whose revisits are held counts as unread, so that a kill loses none of them. */
  #untilResolved(file: FileRow): FileRow {
    const held = this.#revisits.get(file.url);
    if (held?.revisits[0].from.reading !== file.reading) {
      this.#revisits.delete(file.url);
      return file;
    }
    held.row = file;
    return { ...file, stamp: null };
  }

  async #handOver(): Promise<void> {
    await this.#storing;
    this.#storing = this.#store(this.#batch);
    // A failure is thrown by whatever awaits it next.
    this.#storing.catch(() => {});
    this.#batch = [];
    this.#bytes = 0;
  }

  async #store(batch: Addition[]): Promise<void> {
    const files = batch.filter((addition) => 'file' in addition).map(({ file }) => file);
    const items = batch.filter((addition) => 'item' in addition);
    await storeSiteFiles(
      this.#state,
      batch.filter((addition) => 'siteFile' in addition),
    );
    const { winners, losers, unranked } = await decide(this.#state, items, files, this.trustsLosses);
    for (const root of unranked) this.unranked.add(root);
    const unsealed: Unsealed[] = [];
    const outcomes = winners.map((winner) => this.#outcomeOf(winner, unsealed));
    const members = (await seal(unsealed, this.#run.executor)).values();
    for (const [at, winner] of winners.entries()) {
      const outcome = outcomes[at];
      if (winner.displaced) this.troubles.superseded(winner.displaced, winner.item);
      await this.#journal.add({ winner, outcome }, outcome.type === 'stored' ? (members.next().value as Buffer) : null);
    }
    for (const loser of losers) {
      this.troubles.superseded(loser, loser.item);
      await this.#journal.add({ loser }, null);
    }
    for (const file of files) await this.#journal.add({ file }, null);
    await this.#journal.flush();
    this.#counters.failed += losers.length;
  }

  /** Adds a page that needs a record to `unsealed`. */
  #outcomeOf({ item, url, source, body_hash, page }: Winner, unsealed: Unsealed[]): PageOutcome {
    if ('target' in item) return { type: 'redirect', target: item.target };
    if ('failure' in item) {
      this.#counters.failed++;
      const file = item.member ?? source;
      if (url.startsWith(`${file}?`)) this.troubles.badRow(file, item.failure);
      else if (url.startsWith(`${source}/`) && item.failure.reason === 'unreadable')
        this.troubles.refused(url.replace(/^file:/, ''), item.failure.detail);
      return { type: 'failure', failure: item.failure };
    }
    const isUnchanged = page?.record && page.body_hash === body_hash;
    this.#counters[isUnchanged ? 'unchanged' : 'stored']++;
    if (isUnchanged) return { type: 'unchanged' };
    const fetchedAt = item.fetchedAt ?? new Date(this.#run.clock.now()).toISOString();
    const { kind, headers, body, origin, status } = item;
    // The address as it is written there may have a password.
    const copy = item.copy?.url === url ? item.copy : undefined;
    if (kind === 'pdf' && this.#run.options.until !== 'crawl') this.#run.executor.expectPdfs?.();
    const record = newRecordId();
    unsealed.push({ page: { url, recordId: record, fetchedAt, kind, headers, body, origin }, status, copy });
    return { type: 'stored', version: { record, body_hash, ...NO_VALIDATORS } };
  }

  /** What an item says of its own use, as a page's `stated` column. A row's own columns are left to extraction. */
  #statedBy(item: Item, before: string | null = null): string | null {
    if (!('body' in item) || item.kind === 'row') return null;
    return statedBy(statementsOf(item, productToken(this.#run.options.userAgent)), before);
  }

  async #apply(transaction: State, entries: Entry[], runNumber: number, segment: number | null): Promise<void> {
    const pages = new Map<string, PageRow>();
    const losers: Claim[] = [];
    const files = new Map<string, FileRow>();
    const superseded: { url: string; stated: string }[] = [];
    for (const entry of entries) {
      if ('file' in entry) files.set(entry.file.url, entry.file);
      else if ('loser' in entry) {
        losers.push(entry.loser);
        const stated = this.#statedBy(entry.loser.item);
        if (stated !== null) superseded.push({ url: entry.loser.url, stated });
      } else {
        const { url, root, source, reading, place, rank, item, displaced } = entry.winner;
        const now = this.#run.clock.now();
        let before = entry.winner.page ?? blankPage(url, root, root);
        // A failure wins only where no file has the page any more, so no last good version is to be kept.
        if (entry.outcome.type === 'failure' && before.record)
          before = afterOutcome(before, DELETED, runNumber, now, null);
        // An empty list says that there are known to be none.
        const optOuts = item.statesOptOuts ? '[]' : null;
        const origin = { host: root, host_queue: root, seed: root, source, reading, place, rank, barred: null };
        const page = Object.assign(afterOutcome(before, entry.outcome, runNumber, now, segment), origin, NO_LINKS);
        page.opt_outs = before.opt_outs === '[]' ? optOuts : (before.opt_outs ?? optOuts);
        page.stated = this.#statedBy(item, before.stated);
        // An edited document does not supersede its former self.
        const isEdit = before.source === source && before.place === 'file';
        pages.set(url, isEdit ? page : inherit(page, before.stated));
        if (displaced) losers.push(displaced);
      }
    }
    const heirs = await transaction.get('pages', new Set(superseded.map(({ url }) => url)));
    for (const { url, stated } of superseded) {
      const heir = pages.get(url) ?? heirs.get(url);
      if (heir?.source) pages.set(url, inherit(heir, stated));
    }
    const places = await transaction.get('pages', new Set(losers.map(placeUrl)));
    for (const loser of losers) {
      const url = placeUrl(loser);
      if (places.get(url)?.status !== 'forgotten' && !pages.has(url)) pages.set(url, supersededPage(loser, runNumber));
    }
    await transaction.put('pages', [...pages.values()]);
    await transaction.put('files', [...files.values()]);
  }
}
