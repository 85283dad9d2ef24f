import { join } from 'node:path';
import { type Output, writeAtomic } from '../corpus/files/atomic.ts';
import { hexKey } from '../corpus/files/keys.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { Table } from '../corpus/files/table.ts';
import { documentIn } from '../corpus/records/document-line.ts';
import { readDocumentLines } from '../corpus/records/documents-file.ts';
import type { Unit } from '../corpus/run/units.ts';
import { SIGNATURE_WORDS, sign } from './minhash.ts';
import { hashTokens } from './tokens.ts';

/**
 * The columns of a part's signatures table: the MinHash signature, the offset and the number of the document's words in
 * the tokens file, and the key of its `content_hash`.
 */
export const SIGNED = {
  start: SIGNATURE_WORDS,
  tokens: SIGNATURE_WORDS + 1,
  contentHash: SIGNATURE_WORDS + 2,
  columns: SIGNATURE_WORDS + 4,
} as const;

export function signaturesPath(layout: Layout, part: string): string {
  return join(layout.dedup, `${part}.table`);
}

/**
 * This file has the hash of every word, so that a pair can be verified without decompressing or parsing its documents.
 */
export function tokensPath(layout: Layout, part: string): string {
  return join(layout.dedup, `${part}.tokens`);
}

export const signedFiles = (layout: Layout, name: string): string[] => [
  tokensPath(layout, name),
  signaturesPath(layout, name),
];

/** Signs one more text. `label` becomes the text of its row. */
export type SignText = (text: string, contentHash: string, label?: string) => void;

/** Writes the signatures table and the tokens file of the texts that `fill` hands in. */
export async function writeSigned(
  layout: Layout,
  name: string,
  fill: (add: SignText) => void | Promise<void>,
): Promise<void> {
  const signatures = new Table(SIGNED.columns);
  const row = new Uint32Array(SIGNED.columns);
  const write = (output: Output): void | Promise<void> =>
    fill((text, contentHash, label) => {
      const tokens = hashTokens(text);
      sign(tokens, row);
      row[SIGNED.tokens] = tokens.length;
      row.set(hexKey(contentHash), SIGNED.contentHash);
      signatures.add(row, label);
      row[SIGNED.start] += tokens.length;
      output.write(new Uint8Array(tokens.buffer, 0, tokens.byteLength));
    });
  await writeAtomic(tokensPath(layout, name), write, { trailer: true });
  await signatures.write(signaturesPath(layout, name));
}

export const signPart: Unit<{ part: string }> = ({ part }, { layout }) =>
  writeSigned(layout, part, (add) => {
    for (const line of readDocumentLines(layout, part)) {
      const { text, content_hash } = documentIn(line);
      add(text, content_hash);
    }
  });
