import { join } from 'node:path';
import { hexKey } from '../corpus/files/keys.ts';
import type { Layout } from '../corpus/files/layout.ts';
import { Table } from '../corpus/files/table.ts';
import type { Document } from '../corpus/records/document.ts';
import { readDocumentLines } from '../corpus/records/documents-file.ts';
import { type Unit, unitKey } from '../corpus/run/units.ts';
import { loadShared } from '../corpus/tokens/shared.ts';

export interface CountInput {
  tokenizer: string;
  part: string;
  lines: number[];
}

/** The columns of a table of counts. */
export const COUNTED = { contentHash: 0, tokens: 2, columns: 3 } as const;

export const countsFolder = (layout: Layout): string => join(layout.cache, 'tokens');

/** All tables of one tokenizer start alike. */
export function countsPath(layout: Layout, tokenizer: string, name: string): string {
  return join(countsFolder(layout), `${unitKey(tokenizer)}-${name}.table`);
}

export const countTokens: Unit<CountInput> = async ({ tokenizer, part, lines }, { layout }) => {
  const count = await loadShared(layout, tokenizer);
  const table = new Table(COUNTED.columns);
  for (const line of readDocumentLines(layout, part, lines)) {
    const { text, content_hash }: Document = JSON.parse(line.toString());
    table.add([...hexKey(content_hash), count(text)]);
  }
  await table.write(countsPath(layout, tokenizer, unitKey(part, lines)));
};
