// `--budget`. It comes after dedup, so that copies use up none of it.

import type { Catalog, CatalogRun } from '../catalog/catalog.ts';
import { LOT } from '../catalog/pages.ts';
import { parseBudget } from '../options/training.ts';

/** A page that is over the budget stays a candidate, and so keeps its place in dedup. */
const MARK = `update pages set failure = ?, failure_detail = ? where rowid in (select value from json_each(?))`;

/** Goes through a source's documents by their lots, and takes each that still fits. So a night moves few. */
function spend(catalog: Catalog, source: string, budget: number): void {
  type Row = { page: number; tokens: number; copy: string | null; marked: string | null };
  const candidates = `select pages.rowid as page, tokens, copy, failure_detail as marked
    from pages cross join versions on id = current where source = ? order by ${LOT}, pages.url`;
  const detail = `--budget ${source}=${budget} is spent`;
  const [taken, left]: number[][] = [[], []];
  let room = budget;
  for (const { page, tokens, copy, marked } of catalog.each<Row>(candidates, source)) {
    const isOver = copy === null && tokens > room;
    if (copy === null && !isOver) room -= tokens;
    if (marked !== (isOver ? detail : null)) (isOver ? left : taken).push(page);
  }
  catalog.run(MARK, null, null, JSON.stringify(taken));
  catalog.run(MARK, 'over-budget', detail, JSON.stringify(left));
}

export async function applyBudgets({ catalog, options, emit }: CatalogRun): Promise<void> {
  const budgets = new Map(options.budget.map((typed) => parseBudget(typed) as [string, number]));
  const before = new Map(catalog.setting<[string, number][]>('budgets'));
  if (budgets.size + before.size === 0) return;
  const touched = `select 1 from unlogged left join pages using (url) left join documents_log as log using (url)
    where ?1 in (pages.source, log.source)`;
  await catalog.transaction(() => {
    for (const source of new Set([...before.keys(), ...budgets.keys()])) {
      if (before.get(source) !== budgets.get(source) || catalog.get(touched, source))
        spend(catalog, source, budgets.get(source) ?? Number.POSITIVE_INFINITY);
    }
    catalog.set('budgets', [...budgets]);
  });

  const all = 'select distinct source from pages where source is not null order by 1';
  const sources = catalog.memo('names of sources', () => catalog.all<{ source: string }>(all).map((own) => own.source));
  for (const source of [...budgets.keys()].filter((name) => !sources.includes(name))) {
    const message = `--budget names ${source}, and no document has that source. There are: ${sources.slice(0, 20).join(', ') || 'none'}.`;
    emit({ type: 'notice', code: 'budget-unused', message });
  }
}
