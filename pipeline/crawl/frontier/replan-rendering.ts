import { Sites, type SiteTable, siteTable } from '../../options/sites.ts';
import { enqueued } from '../state/lifecycle.ts';
import type { PageFilter, State } from '../state/state.ts';

/** Pages whose fate a browser may decide. */
const mayDiffer: PageFilter = (eb) =>
  eb.and([
    eb('source', 'is', null),
    eb('listing', '=', 0),
    eb.or([eb('status', 'in', ['fetched', 'failed']), eb('reason', 'in', ['redirect', 'too-large'])]),
  ]);

/** Queues the pages that `--render` has come to match or ceased to. Their validators go: a 304 would change nothing. */
export async function replanRendering(state: State, options: SiteTable<'render'>, now: number): Promise<void> {
  const last = (await state.meta('render')) ?? JSON.stringify({ render: [], sites: [] });
  const current = JSON.stringify(siteTable(options, ['render']));
  if (last === current) return;
  const before = new Sites(JSON.parse(last)).globMatcher('render');
  const after = new Sites(options).globMatcher('render');
  await state.revisePages(mayDiffer, (page) =>
    !before(page.url) === !after(page.url)
      ? null
      : // A capped night empties the queue of fetched pages. `changed` puts them back into the next one.
        { etag: null, last_modified: null, changed: 1, ...(page.barred === null && enqueued(now)) },
  );
  await state.setMeta('render', current);
}
