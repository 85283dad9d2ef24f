// A unit may run on a machine that has the corpus folder and no other file of ours. So it reads the tokenizer there.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { sweep, writeAtomic } from '../files/atomic.ts';
import { readChecked } from '../files/checksum.ts';
import type { Layout } from '../files/layout.ts';
import { type CountTokens, loadTokenizer, readTokenizerFile, type Tokenizer } from './load.ts';

const copyPath = (layout: Layout, key: string): string => join(layout.cache, `tokenizer-${key}`);

export async function shareTokenizer(layout: Layout, tokenizer: Tokenizer | null): Promise<void> {
  sweep(layout.cache, (name) => name.startsWith('tokenizer-') && name !== `tokenizer-${tokenizer?.key}`);
  if (!tokenizer?.path || existsSync(copyPath(layout, tokenizer.key))) return;
  const bytes = readTokenizerFile(tokenizer.path);
  await writeAtomic(copyPath(layout, tokenizer.key), (output) => output.write(bytes), { trailer: true });
}

export function loadShared(layout: Layout, key: string): Promise<CountTokens> {
  return loadTokenizer({ key, path: copyPath(layout, key) }, readChecked);
}
