// A revisit's original may lie in any archive of the corpus. So revisits wait until the files have been read, and one
// more pass over the archives then finds all of their originals.

import { sha256 } from '../corpus/records/document.ts';
import type { FileRow } from '../crawl/state/schema.ts';
import type { State } from '../crawl/state/state.ts';
import { type IngestRules, type Item, published } from './item.ts';
import type { Origin } from './rivals.ts';
import type { IngestWriter } from './writer.ts';

/** In `meta`: the files with a revisit whose original was not found, and the archives in which it was looked for. */
const UNRESOLVED = 'unresolved revisits';
type Unresolved = Record<string, { root: string; archives: string }>;

export interface HeldRevisit {
  /** As it is stored if its original is not found. */
  item: Item;
  from: Origin;
}

/** The revisits of one file, and its row once it has been read to its end. */
export interface HeldFile {
  revisits: HeldRevisit[];
  row?: FileRow;
}

async function unresolvedIn(state: State): Promise<Unresolved> {
  return JSON.parse((await state.meta(UNRESOLVED)) ?? '{}');
}

/** A hash that changes when an archive comes, changes or goes. `newer` are rows that are yet to be stored. */
async function hashOfArchives(state: State, newer: FileRow[] = []): Promise<string> {
  const stored = await state.db
    .selectFrom('files')
    .select(['url', 'stamp'])
    .where((eb) => eb.or(['%.warc%', '%.wacz', '%.zip'].map((name) => eb(eb.fn('lower', ['url']), 'like', name))))
    .execute();
  const stamps = new Map([...stored, ...newer].map(({ url, stamp }) => [url, stamp]));
  return sha256(JSON.stringify([...stamps].filter(([, stamp]) => stamp !== null).sort()));
}

/** Stores the revisits that the writer holds, and then their files' rows. `warcs` are the paths of all archives of the corpus. */
export async function resolveRevisits(
  state: State,
  writer: IngestWriter,
  warcs: AsyncIterable<string>,
  rules: IngestRules,
): Promise<void> {
  const held = writer.takeRevisits();
  if (held.length === 0) return;
  const waiting = new Set(held.flatMap(({ revisits }) => revisits));
  const byKey = new Map<string, HeldRevisit[]>();
  for (const revisit of waiting) {
    for (const key of revisit.item.revisit?.keys ?? []) {
      const others = byKey.get(key) ?? [];
      others.push(revisit);
      byKey.set(key, others);
    }
  }
  const { originalsIn, revisitItems } = await import('./warc.ts');
  for await (const path of warcs) {
    if (byKey.size === 0 || waiting.size === 0) break;
    for await (const { keys, original } of originalsIn(path, byKey, rules)) {
      for (const revisit of keys.flatMap((key) => byKey.get(key) ?? [])) {
        if (!waiting.delete(revisit)) continue;
        const { item, from } = revisit;
        for (const own of revisitItems(item, original, rules))
          await writer.add('siteFile' in own ? { ...own, from } : { item: published(own), from });
      }
      for (const key of keys) byKey.delete(key);
      if (waiting.size === 0) break;
    }
  }

  const rows = held.flatMap(({ row }) => row ?? []);
  const archives = await hashOfArchives(state, rows);
  const unresolved = await unresolvedIn(state);
  for (const { url } of rows) delete unresolved[url];
  for (const { item, from } of waiting) {
    unresolved[from.source] = { root: from.root, archives };
    for (const own of revisitItems(item, null, rules))
      if ('url' in own) await writer.add({ item: published(own), from });
  }
  await state.setMeta(UNRESOLVED, JSON.stringify(unresolved));
  for (const file of rows) await writer.add({ file });
  await writer.flush();
}

/** Has the files with unresolved revisits read again if the archives have changed since. Gives the paths that hold them. */
export async function reopenRevisits(state: State): Promise<string[]> {
  const unresolved = Object.entries(await unresolvedIn(state));
  if (unresolved.length === 0) return [];
  const archives = await hashOfArchives(state);
  const due = unresolved.filter(([, file]) => file.archives !== archives);
  if (due.length === 0) return [];
  await state.rereadFiles(due.map(([source]) => ({ source })));
  const rest = unresolved.filter(([, file]) => file.archives === archives);
  await state.setMeta(UNRESOLVED, JSON.stringify(Object.fromEntries(rest)));
  return due.map(([, { root }]) => root);
}
