import { readFileSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { causeOf, messageOf, UsageError } from '../errors.ts';
import { sha256 } from '../records/document.ts';
import type { TokenFormat } from './token-format.ts';
import { withoutSpecials } from './vocabulary.ts';
import { byWords } from './word-counts.ts';

export type CountTokens = (text: string) => number;
export type Encode = (text: string) => number[];
type Loaded = { count: CountTokens; encode: Encode };

/** `key` is an encoding's name, or the SHA-256 of the `tokenizer.json` at `path`. */
export interface Tokenizer {
  key: string;
  path?: string;
  /** Under `--format tokens`. */
  format?: TokenFormat;
}

const ENCODINGS = {
  o200k_base: () => import('gpt-tokenizer/encoding/o200k_base'),
  cl100k_base: () => import('gpt-tokenizer/encoding/cl100k_base'),
};

export const isEncoding = (name: string): name is keyof typeof ENCODINGS => Object.hasOwn(ENCODINGS, name);

/** A page that speaks of `<|endoftext|>` is text like any other. */
const AS_TEXT = { disallowedSpecial: new Set<string>() };

export function readTokenizerFile(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    const names = Object.keys(ENCODINGS).join(', ');
    throw new UsageError(
      `Cannot read the tokenizer ${path}: ${causeOf(error)}. --tokenizer needs ${names} or the path of a tokenizer.json.`,
    );
  }
}

async function load({ key, path = '' }: Tokenizer, read: (path: string) => Buffer): Promise<Loaded> {
  if (isEncoding(key)) {
    const { countTokens, encode } = await ENCODINGS[key]();
    return { count: byWords((text) => countTokens(text, AS_TEXT)), encode: (text) => encode(text, AS_TEXT) };
  }
  const bytes = read(path);
  if (sha256(bytes) !== key) throw new Error(`The tokenizer ${path} is not the file that this run began with.`);
  const { Tokenizer } = await import('@huggingface/tokenizers');
  try {
    const tokenizer = new Tokenizer(withoutSpecials(JSON.parse(new TextDecoder().decode(bytes))), {});
    // A model without an unknown token has no id for a character that it lacks.
    const encode: Encode = (text) => tokenizer.encode(text, { add_special_tokens: false }).ids.filter(Number.isInteger);
    encode('A first try shows what loading does not.');
    return { count: (text) => encode(text).length, encode };
  } catch (error) {
    throw new UsageError(`${path} is no Hugging Face tokenizer.json: ${messageOf(error).slice(0, 200)}`);
  }
}

const loaded = new LRUCache<string, Loaded>({ max: 4 });

async function loadOnce(tokenizer: Tokenizer, read: (path: string) => Buffer): Promise<Loaded> {
  const own = loaded.get(tokenizer.key) ?? (await load(tokenizer, read));
  loaded.set(tokenizer.key, own);
  return own;
}

/** The counts leave out the tokens that a model adds around a text, such as `[CLS]`. */
export async function loadTokenizer(tokenizer: Tokenizer, read = readTokenizerFile): Promise<CountTokens> {
  return (await loadOnce(tokenizer, read)).count;
}

/** Gives the ids of the tokens that `loadTokenizer` counts. */
export async function loadEncoder(tokenizer: Tokenizer, read = readTokenizerFile): Promise<Encode> {
  return (await loadOnce(tokenizer, read)).encode;
}
