// A unit may run on a machine that has the corpus folder and no other file of ours. So it reads the tokenizer there.

import { existsSync } from 'node:fs';
import { writeAtomic } from '../files/atomic.ts';
import { cachePath, keepCached } from '../files/cache.ts';
import { readChecked } from '../files/checksum.ts';
import type { Layout } from '../files/layout.ts';
import {
  type CountTokens,
  type Encode,
  loadEncoder,
  loadTokenizer,
  readTokenizerFile,
  type Tokenizer,
} from './load.ts';

const copyPath = (layout: Layout, key: string): string => cachePath(layout, 'count', key);

export async function shareTokenizer(layout: Layout, tokenizer: Tokenizer | null): Promise<void> {
  keepCached(layout, 'count', tokenizer ? [tokenizer.key] : []);
  if (!tokenizer?.path || existsSync(copyPath(layout, tokenizer.key))) return;
  const bytes = readTokenizerFile(tokenizer.path);
  await writeAtomic(copyPath(layout, tokenizer.key), (output) => output.write(bytes), { trailer: true });
}

export function loadShared(layout: Layout, key: string): Promise<CountTokens> {
  return loadTokenizer({ key, path: copyPath(layout, key) }, readChecked);
}

export function loadSharedEncoder(layout: Layout, key: string): Promise<Encode> {
  return loadEncoder({ key, path: copyPath(layout, key) }, readChecked);
}
