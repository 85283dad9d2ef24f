// These are not among the `FORMATS`: only local files are read so, and a record's kind says that it is one.

import { unescape as unescapeUrl } from 'node:querystring';
import { normalizeText } from '../corpus/parsing/text.ts';
import { decodeText } from '../corpus/records/raw-page.ts';
import { fileNameOf, sourceLanguageOf } from './file-names.ts';
import type { Format } from './format.ts';

const titleOf = (url: string): string => unescapeUrl(fileNameOf(url));

/** Under `--source-code`. */
export const source: Format = {
  name: 'source',
  mediaTypes: ['text/x-source-code'],
  extensions: [],
  async read(bytes, { url, contentType }) {
    const { fenced } = await import('../extract/markup/fenced.ts');
    const text = normalizeText(decodeText(bytes, contentType));
    return { text, markdown: fenced(text, sourceLanguageOf(url)), title: titleOf(url), isCode: true };
  },
};

/** A CSV or TSV file that is no data set. */
export const table: Format = {
  name: 'table',
  mediaTypes: ['text/csv'],
  extensions: [],
  async read(bytes, { url, contentType }) {
    const { tableHtml, tableIn } = await import('../rows/csv-table.ts');
    const found = tableIn(decodeText(bytes, contentType));
    if ('reason' in found) return found;
    return { html: tableHtml(found), title: found.above[0] ?? titleOf(url) };
  },
};
