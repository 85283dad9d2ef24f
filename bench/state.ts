// What one fetched page costs in PostgreSQL. A corpus's transactions run one at a time, so this bounds a whole cluster.
import { randomUUID } from 'node:crypto';
import { blankPage } from '../pipeline/crawl/state/lifecycle.ts';
import type { PageRow } from '../pipeline/crawl/state/schema.ts';
import { connect } from '../pipeline/engine/cluster/connection.ts';
import { createSchema, openPostgresState } from '../pipeline/engine/cluster/state.ts';
import { startPostgres } from '../scripts/postgres.ts';

const [PAGES, BATCH, LINKS_LOOKED_UP] = [16_384, 128, 5];
const ID = '0'.repeat(16);

const queued = (n: number): PageRow => ({
  ...blankPage(`https://host${n % 100}.example/articles/page-${n}.html`, `host${n % 100}.example`, 'https://example/'),
  queued: 1,
});
const urlsFrom = (first: number, count: number): string[] =>
  Array.from({ length: count }, (_, n) => queued(first + n).url);

const postgres = await startPostgres();
try {
  const url = await postgres.createDatabase();
  const client = await connect(url);
  await createSchema(client, ID);
  const state = openPostgresState(url, ID);
  const sizeOf = async (): Promise<number> =>
    Number((await client.query('select pg_database_size(current_database()) as n')).rows[0].n);
  const [empty, start] = [await sizeOf(), performance.now()];
  for (let first = 0; first < PAGES; first += BATCH) {
    // As a commit of the crawl does: settle the pages, look up their links, queue a new page for each, note the attempts.
    await state.transaction(async (transaction) => {
      const pages = [...(await transaction.get('pages', urlsFrom(first, BATCH))).values()];
      await transaction.get('pages', urlsFrom(Math.floor(first / 2), BATCH * LINKS_LOOKED_UP));
      await transaction.put('pages', [
        ...pages.map(
          (page): PageRow => ({
            ...page,
            status: 'fetched',
            queued: null,
            record: randomUUID(),
            body_hash: randomUUID(),
          }),
        ),
        ...Array.from({ length: BATCH }, (_, n) => queued(first + BATCH + n)),
      ]);
      const attempt = {
        at: 1,
        run: 1,
        method: 'GET',
        status: 200,
        reason: null,
        detail: null,
        bytes: 1,
        duration_ms: 1,
      } as const;
      await transaction.addAttempts(pages.map((page) => ({ ...attempt, url: page.url })));
    });
  }
  const ms = (performance.now() - start) / PAGES;
  console.log(`${ms.toFixed(2)} ms and ${Math.round(((await sizeOf()) - empty) / PAGES)} bytes a page.`);
  await Promise.all([state.close(), client.end()]);
} finally {
  await postgres.stop();
}
