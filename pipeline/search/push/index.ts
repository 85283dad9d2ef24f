// `push`: brings a PostgreSQL table of chunks in step with the change log.

import type { Catalog } from '../../catalog/catalog.ts';
import { openLog } from '../../catalog/log.ts';
import { requireConfig } from '../../corpus/config.ts';
import { codeOf, messageOf, UsageError } from '../../corpus/errors.ts';
import { stepKey } from '../../corpus/files/cache.ts';
import { layoutOf } from '../../corpus/files/layout.ts';
import type { Store } from '../../corpus/files/store.ts';
import type { Run } from '../../corpus/run/context.ts';
import { connect } from '../../engine/cluster/connection.ts';
import type { OpenExecutor } from '../../engine/index.ts';
import { onThreads } from '../../engine/threads/executor.ts';
import { openVectors } from '../embed/vectors.ts';
import type { Follower } from '../follow.ts';
import { continues, follow, strangers } from '../follow.ts';
import { textHash } from '../schema.ts';
import { Table } from './table.ts';

const ROWS_IN_STATEMENT = 500;

export interface PushRequest extends Pick<Run, 'signal' | 'emit'> {
  corpus: string;
  database: string;
  table: string;
  executor?: OpenExecutor;
}

export interface PushResult {
  table: string;
  upserts: number;
  deletes: number;
  /** How many rows that were there already have got their vector. */
  vectors: number;
}

type VectorOf = (text: string) => string | undefined;

/** As pgvector reads it. Nine digits give back every 32-bit number. */
function vectorsIn(vectors: Store): VectorOf {
  return (text) => {
    const bytes = vectors.value<Uint8Array>('select vector from vectors where hash = ?', textHash(text));
    return bytes && `[${Array.from(new Float32Array(Uint8Array.from(bytes).buffer), (value) => value.toPrecision(9))}]`;
  };
}

/** For a table that is compared as a whole. If its cursor is of another history, it may be of another corpus too. */
async function removeStrangers({ catalog, emit }: Follower, table: Table, name: string): Promise<number> {
  const held = await table.documents();
  if (held.length === 0) return 0;
  if (!continues(catalog, table.state.cursor)) {
    const isKnown = ({ url }: { url: string }): unknown =>
      catalog.get('select 1 from pages where url in (?, ?)', url, url.replace(/#[^#]*$/, ''));
    if (held.filter(isKnown).length < held.length / 2)
      throw new UsageError(`The table ${name} holds the chunks of another corpus. Give another --table, or empty it.`);
    const message = `The corpus's history does not continue the cursor of ${name}, so all of its rows are compared.`;
    emit({ type: 'notice', code: 'push-restarted', message });
  }
  const ids = held.map(({ document_id }) => document_id);
  return table.remove(strangers(catalog, ids));
}

async function fillVectors(table: Table, vectorOf: VectorOf, signal: AbortSignal): Promise<number> {
  for (let after = '', filled = 0; ; ) {
    signal.throwIfAborted();
    const rows = await table.withoutVectors(after, ROWS_IN_STATEMENT);
    if (rows.length === 0) return filled;
    filled += await table.setVectors(
      rows.map(({ id, text }) => ({ id, embedding: vectorOf(text) })).filter(({ embedding }) => embedding),
    );
    after = rows[rows.length - 1].id;
  }
}

async function bringInStep(
  follower: Follower,
  table: Table,
  name: string,
  embedded: ReturnType<typeof openVectors>,
): Promise<PushResult> {
  const result = { table: name, upserts: 0, deletes: 0, vectors: 0 };
  // Without `--chunk`, the change log does not tell when a release cuts otherwise.
  const cut = stepKey('cut');
  const cursor = table.state.cut === cut && continues(follower.catalog, table.state.cursor) ? table.state.cursor : null;
  if (!cursor) result.deletes += await removeStrangers(follower, table, name);
  if (embedded) await table.useModel(embedded.model);
  else if (table.state.model) {
    const message = `The corpus has no vectors now, so new rows of ${name} get none in the column embedding.`;
    follower.emit({ type: 'notice', code: 'embed-skipped', message });
  }
  const vectorOf = embedded && vectorsIn(embedded.vectors);

  for await (const { removed, documents, cursor: reached } of follow(follower, { name: 'push', cursor })) {
    const chunks = documents.flatMap((document) => document.chunks);
    await table.commit({ cursor: reached, cut }, async () => {
      result.deletes += await table.remove(
        [...removed, ...documents.map(({ id }) => id)],
        chunks.map(({ id }) => id),
      );
      for (let start = 0; start < chunks.length; start += ROWS_IN_STATEMENT) {
        const rows = chunks.slice(start, start + ROWS_IN_STATEMENT);
        result.upserts += await table.upsert(rows.map((chunk) => ({ ...chunk, embedding: vectorOf?.(chunk.text) })));
      }
    });
  }
  if (vectorOf) result.vectors = await fillVectors(table, vectorOf, follower.signal);
  return result;
}

export async function push({
  corpus,
  database,
  table: name,
  signal,
  emit,
  executor: openExecutor = onThreads,
}: PushRequest): Promise<PushResult> {
  const layout = layoutOf(corpus);
  const config = requireConfig(layout);
  if (!/^postgres(ql)?:\/\//i.test(database))
    throw new UsageError('push needs a URL such as postgres://user@db.example/knowledge.');
  const client = await connect(database).catch((error) => {
    if (codeOf(error) === 'ERR_INVALID_URL')
      throw new UsageError("The database's address is no URL. Percent-encode its password.");
    throw new Error(`Cannot connect to the database: ${messageOf(error) || codeOf(error)}.`);
  });
  const executor = openExecutor(layout.root, {}, signal);
  let [catalog, embedded]: [Catalog | null, ReturnType<typeof openVectors>] = [null, null];
  try {
    const table = new Table(client, name);
    await table.open();
    // Taken under the table's lock, so that it is no older than what an earlier push has written.
    catalog = openLog(layout);
    embedded = openVectors(layout, config);
    return await bringInStep({ catalog, config, executor, signal, emit }, table, name, embedded);
  } finally {
    catalog?.close();
    embedded?.vectors.close();
    await Promise.all([executor.close(), client.end()]);
  }
}
