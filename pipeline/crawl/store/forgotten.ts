// What was forgotten must outlast the loss of the state and of the page list, or their return from an older backup. So
// it is also kept in a file of its own.

import { existsSync } from 'node:fs';
import { writeAtomic } from '../../corpus/files/atomic.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import { readJsonLines } from '../../corpus/files/lines.ts';
import { blankPage, forgotten } from '../state/lifecycle.ts';
import type { PageRow } from '../state/schema.ts';
import type { State } from '../state/state.ts';
import { distrustPageList } from './publish-page-list.ts';

const COLUMNS = ['url', 'host', 'seed', 'source', 'target', 'erased'] as const;

/** One line of `raw/forgotten.jsonl.gz`. */
type Entry = Pick<PageRow, (typeof COLUMNS)[number]>;

/** The state's count of the file's lines. Until it has one, the state may know of pages that the file lacks. */
const LISTED = 'forgotten pages';

/** Writes the file from the state. A corpus that has forgotten nothing has none. */
export async function listForgotten(layout: Layout, state: State): Promise<void> {
  const entries: Entry[] = await state.db
    .selectFrom('pages')
    .select(COLUMNS)
    .where('status', '=', 'forgotten')
    .orderBy('url')
    .execute();
  const lines = entries.map((entry) => `${JSON.stringify(entry)}\n`);
  if (lines.length > 0) await writeAtomic(layout.forgotten, (file) => file.write(lines.join('')), { trailer: true });
  await state.setMeta(LISTED, String(lines.length));
}

/** Marks pages as forgotten. If a kill comes before the file is written, the next run writes it. */
export async function storeForgotten(layout: Layout, state: State, pages: PageRow[]): Promise<void> {
  await state.transaction(async (transaction) => {
    await transaction.put('pages', pages);
    await transaction.db.deleteFrom('meta').where('name', '=', LISTED).execute();
    // Their earlier lines may hold addresses with credentials.
    await distrustPageList(transaction);
  });
  await listForgotten(layout, state);
}

/** Makes the state and the file agree: a page that either has as forgotten is forgotten. */
export async function reconcileForgotten(layout: Layout, state: State): Promise<void> {
  let listed = 0;
  for await (const entries of existsSync(layout.forgotten) ? readJsonLines<Entry>(layout.forgotten) : []) {
    listed += entries.length;
    const known = await state.get(
      'pages',
      entries.map(({ url }) => url),
    );
    const missed = entries
      .filter(({ url }) => known.get(url)?.status !== 'forgotten')
      .map(({ url, host, seed, source, target, erased }) => ({
        ...forgotten(known.get(url) ?? { ...blankPage(url, host, seed), source }, erased),
        target,
      }));
    await state.put('pages', missed);
  }
  if ((await state.meta(LISTED)) !== String(listed)) await listForgotten(layout, state);
}
