import { type RenderTable, renderingDiffers } from '../../options/rendering.ts';
import { siteTable } from '../../options/sites.ts';
import { enqueued } from '../state/lifecycle.ts';
import type { PageFilter, State } from '../state/state.ts';

/** Pages whose fate a browser may decide. */
const mayDiffer: PageFilter = (eb) =>
  eb.and([
    eb('source', 'is', null),
    eb('listing', '=', 0),
    eb.or([eb('status', 'in', ['fetched', 'failed']), eb('reason', 'in', ['redirect', 'too-large', 'unrendered'])]),
  ]);

/** Queues the pages that are now rendered otherwise. Their validators go: a 304 would change nothing. */
export async function replanRendering(state: State, options: RenderTable, now: number): Promise<void> {
  const last = (await state.meta('render')) ?? JSON.stringify({ render: [], sites: [] });
  const current = JSON.stringify(siteTable(options, ['render', 'waitFor']));
  if (last === current) return;
  const differs = renderingDiffers(last, current);
  await state.revisePages(mayDiffer, (page) =>
    !differs(page.url)
      ? null
      : // A capped night empties the queue of fetched pages. `changed` puts them back into the next one.
        { etag: null, last_modified: null, changed: 1, ...(page.barred === null && enqueued(now)) },
  );
  await state.setMeta('render', current);
}
