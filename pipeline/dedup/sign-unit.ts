import { join } from 'node:path';
import { type Output, writeAtomic } from '../corpus/files/atomic.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { Table } from '../corpus/files/table.ts';
import type { Document } from '../corpus/records/document.ts';
import { readDocumentLines } from '../corpus/records/documents-file.ts';
import type { Unit } from '../corpus/run/units.ts';
import { SIGNATURE_WORDS, sign } from './minhash.ts';
import { hashTokens } from './tokens.ts';

/**
 * The columns of a part's signatures table: the MinHash signature, then the offset and the number of the document's
 * words in the tokens file.
 */
export const SIGNED = { start: SIGNATURE_WORDS, tokens: SIGNATURE_WORDS + 1, columns: SIGNATURE_WORDS + 2 } as const;

export function signaturesPath(layout: Layout, part: string): string {
  return join(layout.dedup, `${part}.table`);
}

/**
 * This file has the hash of every word, so that a pair can be verified without decompressing or parsing its documents.
 */
export function tokensPath(layout: Layout, part: string): string {
  return join(layout.dedup, `${part}.tokens`);
}

/** Writes the signatures table and the tokens file for one part's documents. */
export const signPart: Unit<{ part: string }> = async ({ part }, { layout }) => {
  const signatures = new Table(SIGNED.columns);
  const row = new Uint32Array(SIGNED.columns);
  const fill = (output: Output): void => {
    for (const line of readDocumentLines(layout, part)) {
      const { text }: Document = JSON.parse(line.toString());
      const tokens = hashTokens(text);
      sign(tokens, row);
      row[SIGNED.tokens] = tokens.length;
      signatures.add(row);
      row[SIGNED.start] += tokens.length;
      output.write(new Uint8Array(tokens.buffer, 0, tokens.byteLength));
    }
  };
  await writeAtomic(tokensPath(layout, part), fill, { trailer: true });
  await signatures.write(signaturesPath(layout, part));
};
