// Format 3 takes the credentials out of what earlier formats published. Each step is harmless to repeat.

import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDamage } from './errors.ts';
import { namesIn, type Output, writeAtomic } from './files/atomic.ts';
import { matchesTrailer } from './files/checksum.ts';
import type { Layout } from './files/layout.ts';
import { jsonLine, readJsonLines, readLines } from './files/lines.ts';
import { hexOf, Table, writeTable } from './ledger-table.ts';
import { type Document, documentId, sha256 } from './records/document.ts';
import { keptIds, keptIdsPath, writeKeptIds } from './records/ids.ts';
import type { PageEntry } from './records/page-list.ts';
import { jsonWithoutCredentials, redactedDocument } from './records/redact.ts';
import { publishedUrl, secretAddress } from './urls/credentials.ts';
import { type Heir, heirsAmong, inherited, redactedFields } from './urls/renaming.ts';

type Json = Record<string, unknown>;
/** The URL that the document with an id now has, if that is no longer what the id is a hash of. */
type Renamed = ReadonlyMap<string, string>;

const LEDGER_COLUMNS = 4;

/** A site is known by its URL, and keeps its address beside that. */
export function configWithoutCredentials(older: Json): Json {
  const file = older.configFile as { sites?: { url: string; landings: string[] }[] } | null;
  if (!Array.isArray(file?.sites)) return older;
  const sites = file.sites.map((site) => ({
    ...site,
    url: publishedUrl(site.url),
    address: secretAddress(site.url) ?? undefined,
    landings: [...new Set(site.landings.map(publishedUrl))],
  }));
  return { ...older, configFile: { ...file, sites } };
}

/** A damaged one is built again from the change files. */
function ledgersIn(layout: Layout, folder: string): string[] {
  const paths = namesIn(join(layout.cache, folder)).map((name) => join(layout.cache, folder, name));
  return paths.filter((path) => path.endsWith('.table') && matchesTrailer(path));
}

function* textsOf(ledger: Table): Generator<string> {
  for (let row = 0; row < ledger.length; row++) yield ledger.text(row);
}

/**
 * Of the documents that now share a URL, an exported one passes its id on. Each of the others gets a fragment, so
 * that earlier change files, and its delete, still name it apart.
 */
async function chooseIds(layout: Layout, heirs: Map<string, Heir>): Promise<Map<string, string>> {
  const stored = new Set<string>();
  for await (const pages of heirs.size > 0 ? readJsonLines<PageEntry>(layout.pages) : [])
    for (const { url, first_run } of pages)
      if (first_run !== undefined && heirs.has(publishedUrl(url))) stored.add(url);
  const exported = ledgersIn(layout, 'ledger').flatMap((path) =>
    [...textsOf(Table.read(path))].filter((url) => secretAddress(url) || heirs.has(url)),
  );
  const eldest = new Set([...heirs.values()].map((heir) => heir.eldest));
  const first = (urls: Iterable<string>): string[] => [...urls].filter((url) => eldest.has(url));

  const ids = new Map<string, string>();
  for (const former of new Set([...first(exported), ...exported, ...first(stored), ...stored])) {
    const [url, id] = [publishedUrl(former), documentId(former)];
    ids.set(ids.has(url) ? `${url}#${id}` : url, id);
  }
  return new Map([...ids].filter(([url, id]) => documentId(url) !== id));
}

async function renamePages(layout: Layout, heirs: Map<string, Heir>): Promise<void> {
  const rewrite = async (output: Output): Promise<void> => {
    for await (const pages of readJsonLines<Json & PageEntry>(layout.pages)) {
      for (const page of pages) {
        const heir = heirs.get(publishedUrl(page.url));
        if (heir && heir.former !== page.url) continue;
        const clean = redactedFields(page, ['url', 'requested_url', 'seed', 'target', 'landed']);
        output.line(JSON.stringify({ ...page, ...clean, ...inherited(heir) }));
      }
    }
  };
  await writeAtomic(layout.pages, rewrite, { trailer: true });
}

/** The digests stay, so the next change file announces each of these documents again, under its new URL. */
async function renameInLedger(path: string, renamed: Renamed): Promise<void> {
  const ledger = Table.read(path);
  const byKey = new Map(Array.from(renamed, ([id, url]) => [id.slice(0, 16), url]));
  await writeTable(path, LEDGER_COLUMNS, (add) => {
    for (let row = 0; row < ledger.length; row++) {
      // A row begins with its document's id, and its text with the URL.
      const words = ledger.words(row);
      const text = ledger.text(row).replace(/^.*/, (url) => byKey.get(hexOf(words.subarray(0, 2))) ?? url);
      add(words, text);
    }
  });
}

function redactedChange(line: string, renamed: Renamed): string {
  let change: Document & { op: string; document_id?: string };
  try {
    change = JSON.parse(line);
  } catch {
    // A broken line is taken out when the run looks for damage.
    return line;
  }
  if (typeof change?.url !== 'string') return line;
  const isChunk = change.document_id !== undefined;
  const isUpsert = !isChunk && change.op === 'upsert';
  if (isUpsert && change.content_hash !== sha256(change.text ?? '')) return line;
  const id = change.document_id ?? change.id;
  const url = renamed.get(id);
  const isOwn = url !== undefined && (change.url === url || documentId(change.url) === id);
  const anchor = isChunk && !isOwn ? (/#[^#]*$/.exec(change.url)?.[0] ?? '') : '';
  const clean = isUpsert ? redactedDocument(change) : JSON.parse(jsonWithoutCredentials(line));
  const redacted = { ...clean, url: url === undefined ? publishedUrl(change.url) : url + anchor };
  return JSON.stringify(redacted) === JSON.stringify(change) ? line : jsonLine(redacted);
}

async function redactChangeFile(layout: Layout, path: string, renamed: Renamed): Promise<void> {
  const redacted = (line: Buffer): string =>
    renamed.size > 0 || line.includes('=') || line.includes('@')
      ? redactedChange(line.toString(), renamed)
      : line.toString();
  let differs = false;
  for await (const lines of readLines(path)) differs ||= lines.some((line) => redacted(line) !== line.toString());
  if (!differs) return;
  // It holds the checksums of the change files.
  rmSync(join(layout.cache, 'checkpoint'), { force: true });
  await writeAtomic(path, async (output) => {
    for await (const lines of readLines(path)) for (const line of lines) output.line(redacted(line));
  });
}

/** A damaged page list is written again from the state database, which has its own migration. */
function unlessDamaged(error: unknown): null {
  if (isDamage(error)) return null;
  throw error;
}

export async function filesWithoutCredentials(layout: Layout): Promise<void> {
  const isListed = existsSync(layout.pages) && matchesTrailer(layout.pages);
  const heirs = isListed ? await heirsAmong(() => readJsonLines<PageEntry>(layout.pages)).catch(unlessDamaged) : null;
  if (!existsSync(keptIdsPath(layout))) {
    const ids = await chooseIds(layout, heirs ?? new Map());
    if (ids.size > 0) await writeKeptIds(layout, ids);
  }
  if (heirs) await renamePages(layout, heirs);

  const renamed = new Map(Array.from(keptIds(layout), ([url, id]) => [id, url]));
  for (const folder of renamed.size > 0 ? ['ledger', 'chunk-ledger'] : [])
    for (const path of ledgersIn(layout, folder)) await renameInLedger(path, renamed);
  for (const folder of [layout.changes, layout.chunkChanges])
    for (const name of namesIn(folder).filter((file) => /^\d+\.jsonl$/.test(file)))
      await redactChangeFile(layout, join(folder, name), renamed);
}
