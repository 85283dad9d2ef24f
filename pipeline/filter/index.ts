// The stage `filter`. The filters themselves have judged each version during its visit. Here each page that the crawl
// hands over, or whose versions have changed, becomes a candidate for dedup or is dropped with a reason.

import { setImmediate } from 'node:timers/promises';
import type { CatalogRun } from '../catalog/catalog.ts';
import type { Listed } from '../catalog/schema.ts';
import { noteSources } from '../catalog/sources.ts';
import { exportsMeasures } from '../options/scores.ts';
import { noteBlocklists } from './blocked.ts';
import { decidePages, erasedTexts } from './decide.ts';
import { noticeLosses } from './notices.ts';
import { takePageList } from './page-list.ts';
import { judgePlugins } from './plugin-failures.ts';
import { noteRequirements } from './requirements.ts';

const BATCH_PAGES = 2048;

/** Decides the pages in `undecided`. That may put more of them there. */
async function decideAgain(run: CatalogRun): Promise<void> {
  const { catalog } = run;
  const next = `select url, entry, run, attempted_at from undecided left join pages using (url) limit ${BATCH_PAGES}`;
  for (let pages = catalog.all<Listed>(next); pages.length > 0; pages = catalog.all(next)) {
    await setImmediate(undefined, { signal: run.signal });
    await catalog.transaction(() => {
      catalog.run('delete from undecided where url <= ?', pages[pages.length - 1].url);
      decidePages(run, pages);
    });
  }
}

/** `--purpose`, `--scores` and the texts that `forget` has erased bear on every page; sources and `--require` on some. */
function noteConditions(run: CatalogRun): Promise<void> {
  const { catalog, options } = run;
  return catalog.transaction(() => {
    noteSources(run);
    noteBlocklists(run);
    noteRequirements(run);
    const differ = [
      catalog.set('purpose', options.purpose),
      catalog.set('erased', erasedTexts(catalog)),
      catalog.set('measures', exportsMeasures(options)),
    ];
    if (differ.includes(true)) catalog.run('insert or ignore into undecided select url from pages');
  });
}

export async function filter(run: CatalogRun): Promise<void> {
  await noteConditions(run);
  await takePageList(run);
  await noteConditions(run);
  await decideAgain(run);
  judgePlugins(run);
  noticeLosses(run);
}
