// Texts of real English sentences in a random order. Their words are as frequent as in real text, and no two are near copies.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { mix } from '../../../pipeline/dedup/tokens.ts';
import { filesIn, newFolder } from '../folders.ts';
import { countOf, type Size, shared } from '../row.ts';
import { settings } from '../settings.ts';
import { labelled } from './labelled.ts';

const PARAGRAPHS = 8;
const SENTENCES = 4;

/** The main text of the labelled pages, or without --data the project's docs. */
function sources(): string[] {
  if (!settings.data) {
    const docs = filesIn(fileURLToPath(new URL('../../../docs', import.meta.url)));
    return docs.filter((path) => path.endsWith('.md')).map((path) => readFileSync(path, 'utf8'));
  }
  const lines = gunzipSync(readFileSync(labelled('mixed-dev', /truth\.jsonl\.gz$/)[0])).toString();
  return lines
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).text);
}

const sentences = shared<void, string[]>(() => {
  const all = sources().flatMap((text) => text.split(/\n|(?<=[.?!]) +(?=[A-Z])/));
  return [...new Set(all.filter((sentence) => /^[A-Z].{40,400}[.?!]$/.test(sentence)))];
});

export function sentenceOf(seed: number, at = 0): string {
  const all = sentences();
  return all[(mix(seed * 4096 + at) >>> 0) % all.length];
}

/** About 4 KB, the same for the same seed. */
export function english(seed: number, paragraphs = PARAGRAPHS): string {
  const paragraph = (first: number): string =>
    Array.from({ length: SENTENCES }, (_, at) => sentenceOf(seed, first + at)).join(' ');
  return Array.from({ length: paragraphs }, (_, at) => paragraph(at * SENTENCES)).join('\n\n');
}

export const hostOf = (id: number): string => `site-${id % 100}.example`;

export function writeEnglish(path: string, first: number, count: number, textOf: (id: number) => string): void {
  const lineOf = (id: number): string => JSON.stringify({ id, url: `https://${hostOf(id)}/${id}`, text: textOf(id) });
  writeFileSync(path, Array.from({ length: count }, (_, at) => `${lineOf(first + at)}\n`).join(''));
}

/** Gives the folder of one JSONL file, which has `large` rows if it is the large one. */
export function englishRows(large: number, textOf: (id: number) => string = english): (size: Size) => string {
  return shared((size) => {
    const folder = newFolder();
    writeEnglish(join(folder, 'rows.jsonl'), 0, countOf(size, large), textOf);
    return folder;
  });
}
