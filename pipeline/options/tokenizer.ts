import { dirname, resolve } from 'node:path';
import type { Config } from '../corpus/config.ts';
import { UsageError } from '../corpus/errors.ts';
import { actualPath, type Layout } from '../corpus/files/layout.ts';
import { sha256 } from '../corpus/records/document.ts';
import { isEncoding, loadTokenizer, readTokenizerFile, type Tokenizer } from '../corpus/tokens/load.ts';
import { tokenFormatOf } from '../corpus/tokens/token-format.ts';
import type { Options } from './declarations.ts';

export const DEFAULT_TOKENIZER: Tokenizer = { key: 'o200k_base' };

/** An overlap of more would leave a chunk less of its own than of the one before. */
export function checkOverlap(
  { chunk, chunkOverlap }: Pick<Options, 'chunk' | 'chunkOverlap'>,
  isGiven: boolean,
  [size, overlap] = ['--chunk', '--chunk-overlap'],
): void {
  if (chunk === null && chunkOverlap > 0 && isGiven) throw new UsageError(`${overlap} needs ${size}.`);
  if (chunk !== null && chunkOverlap > chunk / 2)
    throw new UsageError(`${overlap} needs at most half of ${size} ${chunk}, not ${chunkOverlap}.`);
}

/** A file is read, and tried if it is new. */
async function namedTokenizer(layout: Layout, config: Config, tokenizer: string): Promise<Tokenizer> {
  if (isEncoding(tokenizer)) return { key: tokenizer };
  // A path in the config file starts from that file's folder.
  const isFlag = config.options.tokenizer !== undefined;
  const path = isFlag
    ? actualPath(layout, tokenizer)
    : resolve(dirname(actualPath(layout, `${config.options.config}`)), tokenizer);
  const found = { key: sha256(readTokenizerFile(path)), path };
  if (found.key !== config.tokenizer) await loadTokenizer(found);
  return found;
}

/** The tokenizer that the options name, if tokens are to be counted. */
export async function findTokenizer(
  layout: Layout,
  config: Config,
  { chunk, budget, format, tokenizer }: Options,
): Promise<Tokenizer | null> {
  const writesTokens = format.includes('tokens');
  if (tokenizer === null && chunk === null && budget.length === 0 && !writesTokens) return null;
  const found = tokenizer === null ? DEFAULT_TOKENIZER : await namedTokenizer(layout, config, tokenizer);
  return writesTokens ? { ...found, format: await tokenFormatOf(found) } : found;
}
