import fc from 'fast-check';
import { expect } from 'vitest';
import { listCursor, readListSince, readPageList } from '../../pipeline/corpus/records/page-list.ts';
import { blankPage } from '../../pipeline/crawl/state/lifecycle.ts';
import { distrustPageList, proposePageList, publishPageList } from '../../pipeline/crawl/store/publish-page-list.ts';
import { Sites } from '../../pipeline/options/sites.ts';
import { folded, readJsonl } from './corpus.ts';

export const sitesOf = (depth) => new Sites({ depth, sites: [] });

const hostOf = (number) => `host${number % 10}.test`;

export function pageAt(number, change = {}) {
  const seed = `http://${hostOf(number)}/`;
  const version = { status: 'fetched', record: `record ${number}`, segment: 1 };
  return { ...blankPage(seed + number, hostOf(number), seed), ...version, ...change };
}

export async function collected(batches) {
  const all = [];
  for await (const batch of batches) all.push(...batch);
  return all;
}

const CHANGES = [
  {},
  { queued: 1 },
  { attempted_at: 1_798_000_000_123, run: 2 },
  { status: 'failed', reason: 'timeout' },
  { status: 'pending', record: null, depth: 2 },
  { barred: 'pruned' },
  { record: 'newer', prior: '{"record":"older","segment":1}' },
  { depth: 2, prior: '{"record":null}' },
];

const NIGHT = fc.record({
  puts: fc.array(fc.tuple(fc.nat(219), fc.constantFrom(...CHANGES)), { maxLength: 5 }),
  deleted: fc.nat(400),
  down: fc.subarray([0, 1, 2]),
  depth: fc.constantFrom(1, 2, 2, 2),
  completes: fc.boolean(),
});

/** Takes an empty state through seeded nights, and holds each proposal and each list against a whole write. */
export async function expectListToFollow(layout, state) {
  const aside = { ...layout, pages: `${layout.pages}.whole.gz`, proposedPages: `${layout.proposedPages}.whole.gz` };
  const whole = (sites, asBefore) =>
    state.tryOut(async (transaction) => {
      await distrustPageList(transaction);
      await proposePageList(aside, transaction, sites, { asBefore });
      return folded(readJsonl(aside.proposedPages));
    });
  const expectPages = (entries, pages) => expect([entries.length, folded(entries)]).toEqual([pages.length, pages]);
  await state.put(
    'pages',
    Array.from({ length: 200 }, (_, number) => pageAt(number)),
  );
  const follower = { cursor: null, lines: [], appends: 0 };
  for (const { puts, deleted, down, depth, completes } of fc.sample(NIGHT, { seed: 31, numRuns: 80 })) {
    const sites = sitesOf(depth);
    for (const [number, change] of puts) await state.put('pages', [pageAt(number, change)]);
    await state.db.deleteFrom('pages').where('url', '=', pageAt(deleted).url).execute();
    await state.db.deleteFrom('host_health').execute();
    await state.put(
      'host_health',
      down.map((host) => ({ host: hostOf(host), failing_since: depth, condition: 'down' })),
    );
    for (const asBefore of [false, true]) {
      await proposePageList(layout, state, sites, { asBefore });
      expectPages(await collected(readPageList(layout, { proposed: true })), await whole(sites, asBefore));
    }
    if (completes) await state.updatePages((eb) => eb('prior', 'is not', null), { prior: null });

    await publishPageList(layout, state, sites);
    const pages = await whole(sites, true);
    const { isWhole, lines } = readListSince(layout, follower.cursor);
    follower.lines = [...(isWhole ? [] : follower.lines), ...(await collected(lines))];
    follower.cursor = listCursor(layout);
    follower.appends += Number(!isWhole);
    expectPages(await collected(readPageList(layout)), pages);
    expect([folded(follower.lines), folded(readJsonl(layout.pages))]).toEqual([pages, pages]);
  }
  expect(follower.appends).toBeGreaterThan(40);
}
