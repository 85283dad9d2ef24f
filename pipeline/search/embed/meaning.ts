import { statSync } from 'node:fs';
import { requireConfig } from '../../corpus/config.ts';
import { isDamage } from '../../corpus/errors.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import type { NoticeCode, Notify } from '../../corpus/run/notices.ts';
import { Endpoint, EndpointError, PATIENCE } from './endpoint.ts';
import { bytesOf, openVectors } from './vectors.ts';

// Ranks the texts of a corpus by how close their vectors are to a query's.

/** Enough as a rule. Only under a narrow filter are all the others sorted. */
const FIRST_NEAREST = 400;

export class Meaning {
  readonly #layout: Layout;
  readonly #address: string | null;
  readonly #signal: AbortSignal;
  #opened: { stamp: string; own: ReturnType<typeof openVectors> } | undefined;

  constructor(layout: Layout, address: string | null, signal: AbortSignal) {
    this.#layout = layout;
    this.#address = address;
    this.#signal = signal;
  }

  /** The hashes of the texts, the closest first. Where that cannot be had, it says why, and keywords alone count. */
  async nearest(query: string, notify: Notify): Promise<Iterable<string> | undefined> {
    const without = (code: NoticeCode, cause: string): undefined =>
      void notify(code, `Searching by keywords alone: ${cause}.`);
    try {
      const model = this.#open()?.model;
      if (!model)
        return without(
          'embed-skipped',
          'the corpus has no vectors yet. corpusmill export --embed URL --embed-model NAME makes them',
        );
      if (this.#address === null) return without('embed-skipped', 'the corpus has vectors, but no --embed was given');
      const [vector] = await new Endpoint(this.#address, model.name, this.#signal).embed([query], PATIENCE.search);
      if (vector.length !== model.dimensions)
        throw new EndpointError(
          `its vectors have ${vector.length} dimensions, and the stored ones ${model.dimensions}`,
        );
      const closest = (count: number, skipped: number): string[] =>
        this.#open()
          ?.vectors.all<{ hash: string }>(
            'select hash from vectors order by vec_distance_cosine(vector, ?) nulls last, hash limit ? offset ?',
            ...[bytesOf(vector), count, skipped],
          )
          .map(({ hash }) => hash) ?? [];
      const first = closest(FIRST_NEAREST, 0);
      return {
        *[Symbol.iterator]() {
          yield* first;
          if (first.length === FIRST_NEAREST) yield* closest(-1, FIRST_NEAREST);
        },
      };
    } catch (error) {
      if (isDamage(error))
        return without('embed-failed', `${this.#layout.vectors} is damaged. Delete it, and the next run makes it anew`);
      if (!(error instanceof EndpointError)) throw error;
      return without('embed-failed', `the embedding endpoint failed: ${error.message}`);
    }
  }

  close(): void {
    this.#opened?.own?.vectors.close();
    this.#opened = undefined;
  }

  /** A run may have made the vectors, or those of another model, since the last search. */
  #open(): ReturnType<typeof openVectors> {
    const { vectors, config } = this.#layout;
    const stamp = [vectors, `${vectors}-wal`, config]
      .map((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs)
      .join();
    if (this.#opened?.stamp !== stamp) {
      this.close();
      this.#opened = { stamp, own: openVectors(this.#layout, requireConfig(this.#layout)) };
    }
    return this.#opened.own;
  }
}
