// How `--format tokens` writes a tokenizer's ids: in how many bytes, and with which one after each document.

import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf, UsageError } from '../errors.ts';
import { isEncoding, loadEncoder, readTokenizerFile, type Tokenizer } from './load.ts';
import { idsOf, specialsOf, type TokenizerJson, USUAL_ENDS } from './vocabulary.ts';

/** By NumPy's names, with their codes in Megatron's index. */
export const DTYPES = { uint16: { bytes: 2, code: 8 }, int32: { bytes: 4, code: 4 } };
export type Dtype = keyof typeof DTYPES;

export interface TokenFormat {
  dtype: Dtype;
  end_of_text: number;
}

/** Megatron's `DType.optimal_dtype` takes uint16 for a vocabulary of fewer tokens than this. */
const UINT16_BELOW = 65_500;
const ENDS_OF_ENCODINGS = { o200k_base: 199_999, cl100k_base: 100_257 };
const CONFIGS = ['tokenizer_config.json', 'special_tokens_map.json'];

export function packed(ids: number[], dtype: Dtype): Buffer {
  const { bytes } = DTYPES[dtype];
  const buffer = Buffer.allocUnsafe(ids.length * bytes);
  for (let at = 0; at < ids.length; at++) buffer.writeUIntLE(ids[at], at * bytes, bytes);
  return buffer;
}

/** The `eos_token` of a file beside the tokenizer. */
function configuredEnd(folder: string): string | undefined {
  for (const path of CONFIGS.map((name) => join(folder, name)).filter(existsSync)) {
    try {
      const end = JSON.parse(new TextDecoder().decode(readFileSync(path))).eos_token;
      if (end) return String(end.content ?? end);
    } catch (error) {
      throw new UsageError(`Cannot read the end-of-text token from ${path}: ${messageOf(error).slice(0, 200)}`);
    }
  }
}

export async function tokenFormatOf(tokenizer: Tokenizer): Promise<TokenFormat> {
  const { key, path = '' } = tokenizer;
  if (isEncoding(key)) return { dtype: 'int32', end_of_text: ENDS_OF_ENCODINGS[key] };
  const json: TokenizerJson = JSON.parse(new TextDecoder().decode(readTokenizerFile(path)));
  const [ids, specials] = [idsOf(json), specialsOf(json)];
  const refusal = (cause: string): UsageError =>
    new UsageError(
      `--format tokens needs an end-of-text token, and ${path} ${cause}. Name one of its special tokens in a ${CONFIGS[0]} beside it, as {"eos_token": "…"}.`,
    );

  const usual = USUAL_ENDS.filter((token) => specials.has(token));
  const end = configuredEnd(dirname(path)) ?? (usual.length === 1 ? usual[0] : undefined);
  if (end === undefined) throw refusal(usual.length > 1 ? `has several: ${usual.join(', ')}` : 'has none that we know');
  const id = ids.get(end);
  if (id === undefined) throw refusal(`lacks the eos_token ${JSON.stringify(end)}`);
  if (!specials.has(end) && (await loadEncoder(tokenizer))(end).includes(id))
    throw refusal(`makes the eos_token ${JSON.stringify(end)} of ordinary text too`);

  let size = 0;
  for (const own of ids.values()) size = Math.max(size, own + 1);
  return { dtype: size < UINT16_BELOW ? 'uint16' : 'int32', end_of_text: id };
}
