import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import type pg from 'pg';
import { CorpusLockedError } from '../../corpus/errors.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import type { State } from '../../crawl/state/state.ts';
import { connect, END_SESSIONS, isConnectionLoss, lockKey, NAME_SESSION, type Patiently } from './connection.ts';

/** Long enough for the server to notice that the last holder was killed. */
const WAIT = '1s';
const LOCK_NOT_AVAILABLE = '55P03';

/**
 * A command's advisory locks, which PostgreSQL releases when the command dies. One makes it the corpus's only
 * writer. Each other is a fetch job's lease: the job goes on only while the command holds that lock.
 */
export class Locks {
  readonly #session = `corpusmill-locks-${randomUUID()}`;
  #client: pg.Client;
  #closed = false;

  constructor(client: pg.Client) {
    this.#client = client;
  }

  async lockCorpus(layout: Layout, id: string): Promise<void> {
    try {
      await this.#client.query(NAME_SESSION, [this.#session]);
      await this.#client.query(`set lock_timeout = '${WAIT}'`);
      await this.#client.query('select pg_advisory_lock($1)', [lockKey(id)]);
    } catch (error) {
      if ((error as pg.DatabaseError).code !== LOCK_NOT_AVAILABLE) throw error;
      throw new CorpusLockedError(
        `Another run holds the state of ${layout.root} in the database. Try again when it has ended.`,
      );
    }
  }

  /** Takes the corpus's lock again whenever the connection breaks. The leases are lost, so their jobs end. */
  keep(url: string, layout: Layout, id: string, patiently: Patiently, onLost: (error: unknown) => void): void {
    this.#client.once('end', () => {
      const regain = async (): Promise<void> => {
        if (this.#closed) return;
        this.#client = await connect(url);
        if (this.#closed) return this.#client.end();
        // The server may not have noticed the break, and then the old session still has the locks.
        await this.#client.query(END_SESSIONS, [[this.#session]]);
        await this.lockCorpus(layout, id);
        this.keep(url, layout, id, patiently, onLost);
      };
      patiently(regain).catch((error) => this.#closed || onLost(error));
    });
  }

  async lease(job: string): Promise<void> {
    await this.#client.query('select pg_advisory_lock($1)', [lockKey(job)]);
  }

  /** Releases a job's lease, which tells the job to end. */
  async recall(job: string): Promise<void> {
    await this.#client.query('select pg_advisory_unlock($1)', [lockKey(job)]).catch((error) => {
      if (!isConnectionLoss(error)) throw error;
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#client.end();
  }
}

export async function isRecalled(state: State, job: string): Promise<boolean> {
  const query = sql<{ free: boolean }>`select pg_try_advisory_xact_lock_shared(${lockKey(job)}) as free`;
  return (await query.execute(state.db)).rows[0].free;
}
