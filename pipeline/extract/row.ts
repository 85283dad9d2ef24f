import type { Content } from '../corpus/records/content.ts';
import { isoCode } from '../corpus/records/language-codes.ts';
import type { Failure } from '../corpus/records/reasons.ts';
import { columnsIn } from '../rows/columns.ts';
import { exportedDocument } from '../rows/exported.ts';
import { Provenance } from '../rows/provenance.ts';
import { extraOf, parseRow, plainField, textOf } from '../rows/row.ts';
import { textContent } from './plain.ts';

/** A data set of source code has `PHP` or `Go` here, and others a language's name. Those are left to detection. */
function languageOf(written = ''): string | null {
  return /^(?:[a-z]{2,3}|[A-Z]{2})(?:[-_]\w{2,8}){0,2}$/.test(written) ? isoCode(written) : null;
}

/** What an ingested row holds, and says of itself. */
export function rowContent(json: string, mediaType?: string): Content | Failure {
  const row = parseRow(json, columnsIn(mediaType));
  if ('error' in row) return { reason: 'unreadable', detail: row.error };
  const exported = exportedDocument(row);
  if (exported) return { text: exported.text, markdown: exported.markdown, exported };
  const text = textOf(row);
  if (typeof text !== 'string') return { reason: 'unreadable', detail: text.error };
  const stated = new Provenance(row);
  const language = languageOf(stated.all('language')[0]);
  return Object.assign(textContent(text), {
    title: plainField(row, 'title') ?? stated.all('title')[0],
    author: stated.all('author').join(', '),
    description: stated.all('description').join(' '),
    license: stated.all('license').join(' AND '),
    published: stated.published,
    extra: extraOf(row),
    provenance: {
      fetchedAt: stated.fetchedAt,
      optOuts: stated.optOuts ?? [],
      language: language ? { code: language, score: stated.languageScore } : undefined,
    },
  });
}
