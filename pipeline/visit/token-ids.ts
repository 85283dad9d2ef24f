import { BlobReader, BlobWriter } from '../corpus/files/blobs.ts';
import { cachePath } from '../corpus/files/cache.ts';
import type { Layout } from '../corpus/files/layout.ts';
import type { Extracted } from '../corpus/records/documents-file.ts';
import { loadSharedEncoder } from '../corpus/tokens/shared.ts';
import { DTYPES, type Dtype, packed } from '../corpus/tokens/token-format.ts';
import type { EarlierResults } from './results.ts';

export interface TokenIds {
  /** Keeps the ids of the Document in this line of its segment, and counts them. */
  add(line: number, extracted: Extracted): number;
  commit(): Promise<void>;
  discard(): Promise<void>;
}

/** Under `--format tokens`, the step `count` keeps the ids that it counts. So the export need not tokenise. */
export async function keepTokenIds(
  layout: Layout,
  name: string,
  tokenizer: string,
  dtype: Dtype,
  earlier: EarlierResults,
): Promise<TokenIds> {
  const encode = await loadSharedEncoder(layout, tokenizer);
  const before = new BlobReader();
  const file = new BlobWriter(cachePath(layout, 'tokens', name));
  return {
    add(line, { facts, document }) {
      const known = earlier.ids.get(facts.content_hash);
      const ids = known ? before.at(...known) : packed(encode(document().text), dtype);
      file.add(line, ids);
      return ids.length / DTYPES[dtype].bytes;
    },
    commit() {
      // The earlier file may be the one that is replaced.
      before.close();
      return file.commit();
    },
    discard() {
      before.close();
      return file.discard();
    },
  };
}
