// `vectors.db`: one vector for each text of the index. They cost time or money, so they outlast the index itself.

import { existsSync } from 'node:fs';
import { getLoadablePath } from '@photostructure/sqlite-vec';
import type { Config } from '../../corpus/config.ts';
import { damagedFile, isDamage } from '../../corpus/errors.ts';
import { openReadOnly } from '../../corpus/files/database.ts';
import type { Layout } from '../../corpus/files/layout.ts';
import { Store } from '../../corpus/files/store.ts';
import { storedSettings } from '../../options/settings.ts';

export const VECTORS_SCHEMA = `
  create table if not exists settings (name text primary key, value text);
  create table if not exists vectors (hash text unique, vector blob)`;

/** What `settings` holds under `model`. */
export interface Model {
  name: string;
  dimensions: number;
}

export const bytesOf = (vector: Float32Array): Uint8Array => new Uint8Array(vector.buffer);

/** The vectors that the corpus has from its `--embed-model`, if it has any. */
export function openVectors(layout: Layout, config: Config): { vectors: Store; model: Model } | null {
  const database = existsSync(layout.vectors) ? openReadOnly(layout.vectors, { allowExtension: true }) : null;
  if (!database) return null;
  database.enableLoadExtension(true);
  database.loadExtension(getLoadablePath());
  const vectors = new Store(layout.vectors, () => database);
  try {
    const hasSchema = vectors.get("select 1 from sqlite_master where name = 'vectors'");
    const model = hasSchema ? vectors.setting<Model>('model') : undefined;
    if (model?.name === storedSettings(config).embedModel) return { vectors, model };
  } catch (error) {
    vectors.close();
    throw isDamage(error) ? damagedFile(layout.vectors, error) : error;
  }
  vectors.close();
  return null;
}
