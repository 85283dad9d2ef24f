import { statSync } from 'node:fs';
import { DatabaseSync } from '@photostructure/sqlite';
import { counted } from '../../corpus/counted.ts';
import { isDamage, messageOf } from '../../corpus/errors.ts';
import { openReadOnly } from '../../corpus/files/database.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import { removeStore, Store } from '../../corpus/files/store.ts';
import type { Run } from '../../corpus/run/context.ts';
import type { Notify } from '../../corpus/run/notices.ts';
import type { RunResult } from '../../library/types.ts';
import type { ChunkRow } from '../schema.ts';
import type { IndexState } from '../update.ts';
import { updateIndex } from '../update.ts';
import { Endpoint, EndpointError, PATIENCE } from './endpoint.ts';
import type { Model } from './vectors.ts';
import { bytesOf, VECTORS_SCHEMA } from './vectors.ts';

// Gives each text of the index its vector, and takes away those of texts that have left.

/** OpenAI takes 2,048 texts and 300,000 tokens in a request. A small batch loses little to a kill, and suits a laptop. */
const BATCH = { texts: 64, tokens: 32_000 };
const IN_FLIGHT = 4;
/** From this many tokens on, the user is told first. */
const MANY_TOKENS = 20_000;
/** One text of a batch may be the cause of these, as by its length, or else their number. */
const REFUSALS = [400, 413, 422, 500];

type Text = Pick<ChunkRow, 'hash' | 'text'>;
type Embeddings = NonNullable<RunResult['embeddings']>;

function open({ vectors, search }: Layout): Store {
  // A file that was emptied may still be locked by an earlier connection of this process, which a new file is not.
  if (statSync(vectors, { throwIfNoEntry: false })?.size === 0) removeStore(vectors);
  const store = new Store(vectors, () => new DatabaseSync(vectors, { timeout: 10_000 }));
  try {
    store.exec(`PRAGMA page_size = 32768; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;
      ${VECTORS_SCHEMA}`);
    store.run('attach ? as search', search);
    return store;
  } catch (error) {
    store.close();
    throw error;
  }
}

/** Sends the texts in `temp.due`. Each answer is stored at once, so a kill loses only the requests in flight. */
class Sender {
  sent = 0;
  readonly refused: string[] = [];
  readonly #store: Store;
  readonly #name: string;
  readonly #endpoint: Endpoint;
  #works = false;

  constructor(store: Store, name: string, endpoint: Endpoint) {
    this.#store = store;
    this.#name = name;
    this.#endpoint = endpoint;
  }

  *batches(): Generator<Text[]> {
    const next = `select due.rowid as at, hash, text, token_count from due cross join search.chunks using (key)
      where due.rowid > ? order by due.rowid limit ${BATCH.texts}`;
    for (let after = 0; ; ) {
      const rows = this.#store.all<ChunkRow & { at: number }>(next, after);
      if (rows.length === 0) return;
      let tokens = 0;
      const batch = rows.filter(({ token_count }, at) => {
        tokens += token_count;
        return at === 0 || tokens <= BATCH.tokens;
      });
      after = batch[batch.length - 1].at;
      yield batch;
    }
  }

  async send(batch: Text[], patience = PATIENCE.run): Promise<void> {
    try {
      this.#keep(
        batch,
        await this.#endpoint.embed(
          batch.map(({ text }) => text),
          patience,
        ),
      );
    } catch (error) {
      if (!(error instanceof EndpointError && REFUSALS.includes(error.status ?? 0))) throw error;
      const briefly = { ...patience, retries: 1 };
      // If it refuses one word too, the fault is not in these texts.
      if (!this.#works || error.status === 500) await this.#endpoint.embed(['test'], briefly);
      this.#works = true;
      if (batch.length === 1) return void this.refused.push(error.message);
      const middle = batch.length >> 1;
      for (const half of [batch.slice(0, middle), batch.slice(middle)]) await this.send(half, briefly);
    }
  }

  #keep(batch: Text[], vectors: Float32Array[]): void {
    const store = this.#store;
    const [before, model] = [store.setting<Model>('model'), { name: this.#name, dimensions: vectors[0].length }];
    if (before?.name === model.name && before.dimensions !== model.dimensions)
      throw new EndpointError(
        `its vectors have ${model.dimensions} dimensions, and the stored ones ${before.dimensions}. Delete ${store.path} to start anew`,
      );
    store.exec('begin');
    // The old model's vectors go only now, so that a mistyped name costs nothing.
    if (store.set('model', model)) store.exec("delete from vectors; delete from main.settings where name = 'complete'");
    store.insert(
      'vectors',
      batch.map(({ hash }, at) => ({ hash, vector: bytesOf(vectors[at]) })),
    );
    store.exec('commit');
    this.sent += batch.length;
  }
}

async function sendAll({ emit }: Run, sender: Sender, total: number): Promise<unknown> {
  const batches = sender.batches();
  const failures: unknown[] = [];
  const work = async (most: number): Promise<void> => {
    for (let count = 0; count < most && failures.length === 0; count++) {
      const { done, value } = batches.next();
      if (done) return;
      await sender.send(value).catch((error) => failures.push(error));
      if (failures.length === 0)
        emit({ type: 'progress', stage: 'embed', done: sender.sent + sender.refused.length, total });
    }
  };
  // The first goes alone, as it may have to wait for the model to load, or show that the address is wrong.
  await work(1);
  await Promise.all(Array.from({ length: IN_FLIGHT }, () => work(Infinity)));
  // An interrupt or a full disk ends the run, even if the endpoint failed first.
  return failures.find((error) => !(error instanceof EndpointError)) ?? failures[0];
}

async function update(run: Run, store: Store, name: string): Promise<Embeddings> {
  const notify: Notify = (code, message) => run.emit({ type: 'notice', code, message });
  const { contents }: IndexState = JSON.parse(
    store.value("select value from search.settings where name = 'state'") as string,
  );
  const isSameModel = store.setting<Model>('model')?.name === name;
  if (isSameModel && store.setting('complete') === contents) return { sent: 0, missing: 0 };
  store.exec(`delete from main.settings where name = 'complete';
    delete from vectors where rowid in (select rowid from vectors where hash not in (select hash from search.chunks));
    PRAGMA main.wal_checkpoint(TRUNCATE);
    create temp table due as select min(key) as key, token_count as tokens from search.chunks
      ${isSameModel ? 'where hash not in (select hash from vectors)' : ''} group by hash order by 1`);
  const { texts, tokens } = store.get('select count(*) as texts, total(tokens) as tokens from due') as Record<
    string,
    number
  >;
  const { embed } = run.options;
  const lacking = (count: number): string => `${counted(count, 'text')} ${count === 1 ? 'has' : 'have'} no vector yet`;
  if (texts > 0 && embed === null) {
    notify('embed-skipped', `${lacking(texts)}, as no --embed was given. The next run with it catches up.`);
    return { sent: 0, missing: texts };
  }
  let sent = 0;
  if (texts > 0 && embed !== null) {
    if (tokens >= MANY_TOKENS || !isSameModel)
      notify(
        'embedding',
        `Sending ${counted(texts, 'text')} with about ${tokens.toLocaleString('en-US')} tokens to be embedded by ${name}.`,
      );
    const sender = new Sender(store, name, new Endpoint(embed, name, run.signal));
    const failure = await sendAll(run, sender, texts);
    if (failure && !(failure instanceof EndpointError)) throw failure;
    sent = sender.sent;
    const cause = failure
      ? `The embedding endpoint failed: ${messageOf(failure)}`
      : `The embedding endpoint refused some texts, as it may those that are too long for its model: ${sender.refused[0]}`;
    if (sent < texts)
      notify(
        'embed-failed',
        `${cause}. ${lacking(texts - sent)}. Keywords still find them, and the next run tries again.`,
      );
  }
  if (sent === texts) store.set('complete', contents);
  return { sent, missing: texts - sent };
}

export async function updateVectors(run: Run, model: string): Promise<Embeddings> {
  const attempt = async (): Promise<Embeddings> => {
    const store = open(run.layout);
    return update(run, store, model).finally(() => store.close(true));
  };
  return attempt().catch((error) => {
    if (!isDamage(error)) throw error;
    // Either file may be the damaged one, and only the index is free to make again.
    const { search, vectors } = run.layout;
    const path = isSound(vectors) ? search : vectors;
    run.emit({ type: 'notice', code: 'mended', message: `${path} was damaged, and is made anew.` });
    removeStore(path);
    return updateIndex(run, { waits: true }).then(attempt);
  });
}

function isSound(path: string): boolean {
  const database = openReadOnly(path);
  try {
    return database?.prepare('PRAGMA quick_check(1)').get()?.quick_check === 'ok';
  } catch {
    return false;
  } finally {
    database?.close();
  }
}
