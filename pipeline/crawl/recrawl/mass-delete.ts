import { restored } from '../state/lifecycle.ts';
import type { Version } from '../state/schema.ts';
import type { PageFilter, State } from '../state/state.ts';
import type { Withheld } from './withheld.ts';

const LIMIT = { share: 0.2, least: 20 };

const wasReplaced: PageFilter = (eb) => eb('prior', 'is not', null);

/** The pages that would leave the corpus, or that said different things and now say the same. */
function lostPages(replaced: Replaced[]): string[] {
  const lost = new Set(replaced.filter(({ now, before }) => now.record === null || now.noindex > before.noindex));
  for (const fingerprint of ['text_hash', 'gist'] as const) {
    const groups = new Map<number | null, Replaced[]>();
    for (const page of replaced) {
      const group = groups.get(page.now[fingerprint]) ?? [];
      groups.set(page.now[fingerprint], group);
      if (page.now[fingerprint] !== page.before[fingerprint]) group.push(page);
    }
    for (const group of groups.values()) {
      if (group.some((page) => page.before[fingerprint] !== group[0].before[fingerprint]))
        for (const page of group) lost.add(page);
    }
  }
  return [...lost].map((page) => page.url);
}

type Fingerprints = Pick<Version, 'record' | 'noindex' | 'text_hash' | 'gist'>;
type Replaced = { url: string; now: Fingerprints; before: Fingerprints };

async function withholdLosses(state: State, host: string, run: number): Promise<Withheld | null> {
  const ofHost: PageFilter = (eb) => eb.and([eb('host', '=', host), eb('barred', 'is', null)]);
  const rows = await state.db
    .selectFrom('pages')
    .select(['url', 'prior', 'record', 'noindex', 'text_hash', 'gist'])
    .where(ofHost)
    .where(wasReplaced)
    .execute();
  const lost = lostPages(rows.map(({ url, prior, ...now }) => ({ url, now, before: JSON.parse(prior as string) })));
  if (lost.length < LIMIT.least) return null;
  const documents = await state.countPages((eb) =>
    eb.and([ofHost(eb), eb.or([wasReplaced(eb), eb.and([eb('record', 'is not', null), eb('first_run', '<', run)])])]),
  );
  if (lost.length <= documents * LIMIT.share) return null;

  const pages = [...(await state.get('pages', lost)).values()];
  await state.put('pages', pages.map(restored));
  // The login page that they all redirect to is no new document.
  const targets = await state.get('pages', new Set(pages.flatMap((page) => page.target ?? [])));
  for (const { url, first_run } of targets.values()) {
    if (first_run === run) await state.db.deleteFrom('pages').where('url', '=', url).execute();
  }
  await state.updatePages((eb) => eb.and([ofHost(eb), eb('record', 'is not', null), eb('landed', 'is not', null)]), {
    landed: null,
  });
  await state.db.updateTable('files').set({ stamp: null }).where('root', '=', host).execute();
  return { host, documents: lost.length };
}

/** Undoes this run's losses on each host where they amount to a mass delete, and makes all others final. Runs in a transaction. */
export async function settleLosses(state: State, run: number, allowMassDelete: boolean): Promise<Withheld[]> {
  const suspects = await state.db
    .selectFrom('pages')
    .select('host')
    .where(wasReplaced)
    .groupBy('host')
    .having((eb) => eb(eb.fn.countAll(), '>=', LIMIT.least))
    .orderBy('host')
    .execute();
  const withheld: Withheld[] = [];
  for (const { host } of allowMassDelete ? [] : suspects) {
    const losses = await withholdLosses(state, host, run);
    if (losses) withheld.push(losses);
  }
  await state.updatePages(wasReplaced, { prior: null });
  return withheld;
}
