// The parts of the docs that come from the code's lists and tables.

import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { EVENTS } from '../../pipeline/cli/log/json.ts';
import { ERRORS } from '../../pipeline/cli/log/log.ts';
import { CHUNK_FIELDS } from '../../pipeline/corpus/records/chunk.ts';
import { FIELDS } from '../../pipeline/corpus/records/document.ts';
import type { FieldType } from '../../pipeline/corpus/records/fields.ts';
import { REASONS } from '../../pipeline/corpus/records/reasons.ts';
import { NOTICES, type NoticeCode, needsPerson } from '../../pipeline/corpus/run/notices.ts';
import { PROBLEMS } from '../../pipeline/corpus/run/problems.ts';
import { MOVES } from '../../pipeline/crawl/state/lifecycle.ts';
import { EXTRACTORS } from '../../pipeline/extract/html/extractors/index.ts';
import { FILTERS } from '../../pipeline/filter/filters/index.ts';
import { FORMATS } from '../../pipeline/formats/index.ts';
import { commandsPage } from './commands.ts';
import { code, codeList, table } from './markdown.ts';

const DOCS = fileURLToPath(new URL('../../docs', import.meta.url));
/** A page asks for a table with this comment. The table that follows it is replaced. */
const MARKED_TABLE = /^(<!-- Generated: (\w+)\. To update: npm run docs -->\n)(?:\n(?:\|.*\n)+)?/gm;

const TYPE_NAMES = {
  string: 'string',
  'optional string': 'string or null',
  integer: 'int32',
  'optional integer': 'int32 or null',
  'optional number': 'float64 or null',
  strings: 'list of strings',
};

const fieldTable = (fields: typeof FIELDS | typeof CHUNK_FIELDS): string =>
  table(
    ['Field', 'Type', 'Holds'],
    Object.entries<{ type: FieldType; holds: string }>(fields).map(([name, { type, holds }]) => [
      code(name),
      TYPE_NAMES[type],
      holds,
    ]),
  );

const codeTable = (heading: string, meanings: Record<string, string>): string =>
  table(
    ['Code', heading],
    Object.entries(meanings).map(([name, meaning]) => [code(name), meaning]),
  );

const noticeTable = (forPerson: boolean): string =>
  table(
    ['Code', 'Means'],
    Object.entries(NOTICES)
      .filter(([name]) => needsPerson(name as NoticeCode) === forPerson)
      .map(([name, { means }]) => [code(name), means]),
  );

const TABLES: Record<string, string> = {
  fields: fieldTable(FIELDS),
  chunks: fieldTable(CHUNK_FIELDS),
  reasons: table(
    ['Reason', 'The page', 'Status'],
    Object.entries(REASONS).map(([name, { meaning, status }]) => [code(name), meaning, code(status)]),
  ),
  formats: table(
    ['Format', 'Media types', 'Extensions'],
    FORMATS.map(({ name, mediaTypes, extensions }) => [code(name), codeList(mediaTypes), codeList(extensions)]),
  ),
  filters: table(
    ['Filter', 'Drops a page that'],
    FILTERS.map(({ name, drops }) => [code(name), drops]),
  ),
  extractors: table(
    ['Extractor', 'Keeps'],
    EXTRACTORS.map(({ name, keeps }) => [code(name), keeps]),
  ),
  events: codeTable('Says', EVENTS),
  warnings: noticeTable(true),
  notices: noticeTable(false),
  problems: codeTable('Means', PROBLEMS),
  errors: codeTable('Means', ERRORS),
  moves: table(
    ['Move', 'When', 'From', 'To', 'Its stored version is'],
    Object.entries(MOVES).map(([name, { when, from, to, version }]) => [
      name,
      when,
      from.length > 2 ? 'any' : codeList(from),
      code(to),
      version,
    ]),
  ),
};

function formatted(markdown: string): string {
  const biome = createRequire(import.meta.url).resolve('@biomejs/biome/bin/biome');
  return execFileSync(process.execPath, [biome, 'format', '--stdin-file-path=docs/page.md'], {
    input: markdown,
    cwd: join(DOCS, '..'),
  }).toString();
}

/** By path, what each page with a generated part should hold. */
export function generatedDocs(): Map<string, string> {
  const pages = new Map([[join(DOCS, 'commands.md'), formatted(commandsPage())]]);
  for (const name of readdirSync(DOCS).filter((name) => name.endsWith('.md'))) {
    const text = readFileSync(join(DOCS, name), 'utf8');
    if (text.search(MARKED_TABLE) < 0) continue;
    pages.set(join(DOCS, name), formatted(text.replace(MARKED_TABLE, (_, mark, kind) => `${mark}\n${TABLES[kind]}\n`)));
  }
  return pages;
}
