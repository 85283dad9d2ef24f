// A command sees only the names of the workers, so a name says what its worker can do.
import { VERSION } from '../../corpus/version.ts';

/** PostgreSQL cuts the name of a connection here. */
const MAX_CONNECTION_NAME = 63;

/** Short, so that seven fit. The worker itself compares the full hashes. */
const tagOf = (pluginHash: string): string => pluginHash.slice(0, 4);

export function workerName(pluginHashes: readonly string[]): string {
  return [VERSION, ...pluginHashes.map(tagOf)].join('+');
}

/** Reads the name that BullMQ gives a worker's connection: the queue's, `:w:`, and the worker's. */
export function parseWorkerName(connection: string): { version: string; mayHave(pluginHash: string): boolean } {
  const [version, ...tags] = (connection.split(':w:')[1] ?? '').split('+');
  return { version, mayHave: (hash) => connection.length >= MAX_CONNECTION_NAME || tags.includes(tagOf(hash)) };
}
