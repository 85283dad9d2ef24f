import type { Failure } from '../../corpus/records/reasons.ts';
import { wasReplaced, withheld } from '../state/lifecycle.ts';
import type { PageRow } from '../state/schema.ts';
import type { State } from '../state/state.ts';

const BATCH_PAGES = 1024;

/** Why a page's latest answer is not taken, and the opt-outs that the answer stated, which hold all the same. */
export interface Withholding {
  cause: Failure;
  optOuts?: string[];
}

function* batchesOf(urls: Iterable<string>): Generator<string[]> {
  const all = [...urls];
  for (let start = 0; start < all.length; start += BATCH_PAGES) yield all.slice(start, start + BATCH_PAGES);
}

/** What only a withheld answer led to, such as a maintenance page and all that it links to, is no part of the site. */
async function dropDiscoveries(state: State, run: number, sources: Iterable<string>): Promise<void> {
  const found = new Map<string | null, string[]>();
  for await (const pages of state.scanPages((eb) => eb('found_run', '=', run).and('status', '!=', 'forgotten'))) {
    for (const { url, via } of pages) {
      if (!found.has(via)) found.set(via, []);
      found.get(via)?.push(url);
    }
  }
  const dropped = new Set([...sources].flatMap((url) => found.get(url) ?? []));
  for (const url of dropped) for (const next of found.get(url) ?? []) dropped.add(next);
  if (dropped.size === 0) return;
  for (const urls of batchesOf(dropped)) await state.db.deleteFrom('pages').where('url', 'in', urls).execute();
  // Tonight's sound pages may lead to some of them too.
  await state.updatePages(
    (eb) => eb.and([eb.or([wasReplaced(eb), eb('first_run', '=', run)]), eb('links_depth', 'is not', null)]),
    { links_stale: 1 },
  );
}

async function takeBackLanding(state: State, { url, seed, depth, hops }: PageRow): Promise<void> {
  const wasLanding = depth === 0 && hops > 0;
  if (url !== seed && !wasLanding) return;
  await state.updatePages((eb) => eb('url', '=', seed).and('landed', 'is not', null), {
    landed: url === seed ? null : url,
  });
}

/** Takes back what this run did to some pages, and has the next run ask for them again. Runs in a transaction. */
export async function withhold(state: State, run: number, pages: ReadonlyMap<string, Withholding>): Promise<void> {
  if (pages.size === 0) return;
  for (const urls of batchesOf(pages.keys())) {
    const rows = [...(await state.get('pages', urls)).values()];
    await state.put(
      'pages',
      rows.map((page) => {
        const { cause, optOuts = [] } = pages.get(page.url) as Withholding;
        return withheld(page, cause, optOuts);
      }),
    );
    for (const page of rows) if (page.target !== null) await takeBackLanding(state, page);
    await state.rereadFiles(rows);
  }
  await dropDiscoveries(state, run, pages.keys());
}

export async function revisePagesAt(
  state: State,
  urls: Iterable<string>,
  revise: (page: PageRow) => PageRow,
): Promise<void> {
  for (const batch of batchesOf(urls))
    await state.put('pages', [...(await state.get('pages', batch)).values()].map(revise));
}
