import { globMatcher } from '../../corpus/urls/globs.ts';
import type { Options } from '../../options/declarations.ts';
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
export async function replanRendering(state: State, options: Options, now: number): Promise<void> {
  const [last, current] = [(await state.meta('render')) ?? '[]', JSON.stringify(options.render)];
  if (last === current) return;
  const before = globMatcher(JSON.parse(last));
  const after = globMatcher(options.render);
  await state.revisePages(mayDiffer, (page) =>
    !before(page.url) === !after(page.url)
      ? null
      : // A capped night empties the queue of fetched pages. `changed` puts them back into the next one.
        { etag: null, last_modified: null, changed: 1, ...(page.barred === null && enqueued(now)) },
  );
  await state.setMeta('render', current);
}
