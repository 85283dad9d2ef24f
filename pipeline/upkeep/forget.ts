import { existsSync, rmSync } from 'node:fs';
import type { Catalog, CatalogRun } from '../catalog/catalog.ts';
import type { VersionRow } from '../catalog/schema.ts';
import { UsageError } from '../corpus/errors.ts';
import { namesIn } from '../corpus/files/atomic.ts';
import { layoutOf } from '../corpus/files/layout.ts';
import { type Document, sha256 } from '../corpus/records/document.ts';
import { idsEverOf } from '../corpus/records/ids.ts';
import { hashesIn } from '../corpus/records/page-list.ts';
import type { Run } from '../corpus/run/context.ts';
import { publishedUrl } from '../corpus/urls/credentials.ts';
import { parseTypedUrl } from '../corpus/urls/normalize.ts';
import { blankPage, forgotten } from '../crawl/state/lifecycle.ts';
import { withState } from '../crawl/state/open.ts';
import type { PageRow } from '../crawl/state/schema.ts';
import type { State } from '../crawl/state/state.ts';
import { storeForgotten } from '../crawl/store/forgotten.ts';
import { publishPageList } from '../crawl/store/publish-page-list.ts';
import { dropChecksums } from '../damage/index.ts';
import { type SessionRequest, withCorpus } from '../engine/session.ts';
import { erasePassages, eraseUpserts } from '../export/changes/erase.ts';
import { filesIn } from '../export/own-files.ts';
import { urlsEverOf } from '../ingest/moves.ts';
import type { RunResult } from '../library/types.ts';
import { forgetArchived } from '../read/archive.ts';
import { runStages } from '../run.ts';
import { visit } from '../visit/index.ts';
import { excerptsOf } from './excerpts.ts';
import { carriersOf, containerAmong, membersOf } from './members.ts';
import { spellingsOf } from './names.ts';
import { earlierAddresses, lookalikes } from './relatives.ts';
import { removeVersions } from './remove-versions.ts';

export interface ForgetResult extends RunResult {
  /** The pages that were named and their members, those that they have only ever redirected to, the exact copies of their text, and the earlier addresses of all these. */
  forgotten: string[];
  /** Pages that stay in the corpus folder with the same text as some version of these, or nearly. */
  near_duplicates: string[];
}

const EMPTY_TEXT = sha256('');

async function namedPages(run: Run, state: State, typed: readonly string[]): Promise<Map<string, PageRow>> {
  const named = new Map<string, PageRow>();
  for (const text of typed) {
    const spellings = spellingsOf(run.layout, text);
    const known = await state.get('pages', spellings);
    let page = spellings.map((url) => known.get(url)).find(Boolean) ?? (await containerAmong(state, spellings));
    if (!page) {
      const address = /^https?:/i.test(text) ? parseTypedUrl(text) : null;
      if (!address) throw new UsageError(`The corpus has no page ${publishedUrl(text)}.`);
      const url = publishedUrl(address);
      run.emit({
        type: 'notice',
        code: 'forget-unknown',
        message: `The corpus has no page ${url}. It will never be fetched.`,
      });
      page = blankPage(url, new URL(url).hostname, '');
    }
    if (page.reason === 'superseded')
      throw new UsageError(
        `${page.url} is a superseded row or record, of which the corpus exports nothing. Forget its URL, ${page.requested}, or take it out of its file.`,
      );
    const urls = urlsEverOf(run.config, page.url);
    for (const url of urls) for (const member of await membersOf(state, url)) named.set(member.url, member);
    urls.delete(page.url);
    for (const url of urls) {
      const same = (await state.get('pages', [url])).get(url) ?? (await containerAmong(state, [url]));
      if (same) named.set(url, same);
    }
    while (page && !named.has(page.url)) {
      named.set(page.url, page);
      // A redirect is followed only if the URL never had a text. A deleted page may redirect to the front page.
      const target: string | null = page.first_run === null ? page.target : null;
      page = target === null ? undefined : (await state.get('pages', [target])).get(target);
    }
  }
  return named;
}

type Text = Pick<VersionRow, 'id' | 'url' | 'record'> & { erased: string };

const UNSTRIPPED = "remarks ->> 'unstripped'";

/** By `text`, a copy is found whichever repeated lines it has lost. */
function versionsWith(catalog: Catalog, by: 'url' | 'text', values: Iterable<string>): Text[] {
  const columns = by === 'url' ? ['url'] : ['content_hash', UNSTRIPPED];
  const found = `select id, url, record, content_hash || coalesce(' ' || (${UNSTRIPPED}), '') as erased from versions
    where ${columns.map((column) => `${column} in (select value from json_each(?1))`).join(' or ')} order by id`;
  return catalog.all(found, JSON.stringify([...values]));
}

/** The records of those versions that the export no longer cites. They may have been announced with other lines. */
function supersededRecords(catalog: Catalog, versions: Text[]): Set<string> {
  const cites = 'select 1 from documents_log where url = ? and record = ? and digest is not null';
  return new Set(versions.flatMap(({ url, record }) => (catalog.get(cites, url, record) ? [] : record)));
}

/** Whether a stored version that is not to be removed has this page's text. If none has, the export is about to lose it. */
function staysStored(catalog: Catalog, removed: ReadonlySet<number>, { url, content_hash }: Document): boolean {
  const alike = catalog.all<Text>('select id from versions where url = ? and content_hash = ?', url, content_hash);
  return alike.some(({ id }) => !removed.has(id));
}

/** Marks as forgotten the pages, those that now hold the same text, and their earlier addresses. From then on, erasing them can be resumed. */
async function markForgotten(run: CatalogRun, state: State, pages: Map<string, PageRow>): Promise<PageRow[]> {
  // A page that is gone has no current text, but its last one is still on disk.
  const texts = new Map<string, string>();
  for (const { url, record, erased } of versionsWith(run.catalog, 'url', pages.keys())) {
    if ((pages.get(url)?.record ?? record) === record && erased !== EMPTY_TEXT) texts.set(url, erased);
  }
  const hashes = new Set([...texts.values(), ...[...pages.values()].map((page) => page.erased)].flatMap(hashesIn));
  const copies = versionsWith(run.catalog, 'text', hashes).filter(({ url }) => !pages.has(url));
  const holders = await state.get('pages', new Set(copies.map(({ url }) => url)));
  for (const { url, record, erased } of copies) {
    const page = holders.get(url);
    if (page?.record !== record) continue;
    pages.set(url, page);
    texts.set(url, erased);
  }
  // The copies that a killed `forget` has marked may still be on disk.
  for await (const marked of state.scanPages((eb) => eb('erased', 'is not', null))) {
    for (const page of marked) if (hashesIn(page.erased).some((hash) => hashes.has(hash))) pages.set(page.url, page);
  }
  const earlier = new Map((await earlierAddresses(state, pages.keys())).map((page) => [page.url, page]));
  const rows = [...pages.values(), ...earlier.values()].map((page) => ({
    ...forgotten(page, texts.get(page.url) ?? null),
    // So the same command finds an earlier address again, if this one is killed.
    ...(earlier.has(page.url) && { target: page.target }),
  }));
  await storeForgotten(run.layout, state, rows);
  return rows;
}

function warnOfUsersFiles({ layout, options, emit }: Run): void {
  const hidden = namesIn(layout.markdown).filter((name) => name.startsWith('.'));
  const names = filesIn(layout.export).users.flatMap((name) =>
    name === 'markdown' && options.format.includes('markdown') ? hidden.map((own) => `${name}/${own}`) : name,
  );
  if (names.length === 0) return;
  const message = `Your own files in ${layout.export} may still hold the text, and are yours to erase: ${names.join(', ')}.`;
  emit({ type: 'notice', code: 'forget-incomplete', message });
}

/** Erases pages from every file of the corpus, announces their deletion, and keeps them from coming back. */
export function forget(request: SessionRequest & { urls: readonly string[] }): Promise<ForgetResult> {
  // `serve` keeps an archive in a folder that no crawl need have made a corpus.
  const creates = existsSync(layoutOf(request.corpus).archive);
  return withCorpus(request, { command: 'forget', creates, alone: true }, async (run) => {
    const { layout, catalog } = run;
    const { marked, carriers } = await withState(run, async (state) => {
      const named = await namedPages(run, state, request.urls);
      // A copy may be blocked or excluded, and so not be extracted yet.
      await visit({ ...run, options: { ...run.options, blocklists: [], extractsAll: true } });
      const pages = await markForgotten(run, state, named);
      await publishPageList(layout, state, run.sites);
      return { marked: pages, carriers: await carriersOf(state, pages) };
    });
    const urls = new Set(marked.map((page) => page.url));
    const ids = idsEverOf(layout, urls);
    const hashes = new Set(marked.flatMap((page) => hashesIn(page.erased)));

    await forgetArchived(layout, urls);
    rmSync(layout.report, { force: true });
    const own = versionsWith(catalog, 'url', urls);
    const near = lookalikes(
      run,
      own.map(({ id }) => id),
      urls,
    );
    // A document is stored without its attachments, but earlier releases stored a PDF whole.
    const current = new Map(carriers.map(({ url, record }) => [url, record]));
    const former = versionsWith(catalog, 'url', current.keys()).filter(
      ({ url, record }) => current.get(url) !== record,
    );
    const copies = versionsWith(catalog, 'text', hashes);
    const versions = [...own, ...former, ...copies].map(({ id }) => id);
    await dropChecksums(layout);
    const isExcerpt = excerptsOf(
      run,
      copies.map(({ id }) => id),
    );
    await erasePassages(run, versions, isExcerpt);
    const [records, removed] = [supersededRecords(catalog, copies), new Set(versions)];
    const isCopy = (document: Document): boolean =>
      hashes.has(document.content_hash) ||
      records.has(document.warc_record_id) ||
      (isExcerpt(document.text) && !staysStored(catalog, removed, document));
    // Only the versions tell which records and words these are, so they go last.
    await eraseUpserts(run, ids, isCopy);
    await removeVersions(run, versions);
    warnOfUsersFiles(run);
    return { ...(await runStages(run)), forgotten: [...urls], near_duplicates: near };
  });
}
