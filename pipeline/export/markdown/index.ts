import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Catalog, CatalogRun } from '../../catalog/catalog.ts';
import { lastExported } from '../../catalog/log.ts';
import { namesIn } from '../../corpus/files/atomic.ts';
import type { Document } from '../../corpus/records/document.ts';
import type { Delivery, Sink } from '../sink.ts';
import { fileText, MarkdownFolder } from './folder.ts';
import { fileName, keyOf, stemOf } from './names.ts';

/** In the catalog: `whole`, or `open` while the files may be ahead of `markdown_files`. */
const CONDITION = 'markdown files';
/** So many files are written between two looks at the signal. */
const BATCH = 512;

type Entry = { url: string; id: string };

const sharing = (catalog: Catalog, key: string): Entry[] =>
  catalog.all('select url, id from markdown_files where key = ? limit 2', key);

function nameOf(catalog: Catalog, { url, id }: Entry): string {
  const stem = stemOf(url);
  return fileName(stem, id, sharing(catalog, keyOf(stem)).length > 1);
}

/** Brings `markdown_files` in step, and removes what is outdated. Gives the URLs of the files that lost their names. */
function planNames(catalog: Catalog, folder: MarkdownFolder, after: number): Set<string> {
  const renamed = new Set<string>();
  const changes = 'select url, id, digest from documents_log where position > ? order by digest is not null, position';
  for (const { url, id, digest } of catalog.each<Entry & { digest: string | null }>(changes, after)) {
    const isKnown = catalog.get('select 1 from markdown_files where url = ?', url) !== undefined;
    if (isKnown === (digest !== null)) continue;
    const key = keyOf(stemOf(url));
    if (isKnown) {
      folder.remove(nameOf(catalog, { url, id }));
      catalog.run('delete from markdown_files where url = ?', url);
    }
    // The only other document with this key now begins, or ceases, to share it.
    const others = after > 0 ? sharing(catalog, key) : [];
    if (others.length === 1) {
      folder.remove(fileName(stemOf(others[0].url), others[0].id, isKnown));
      renamed.add(others[0].url);
    }
    if (!isKnown) catalog.run('insert into markdown_files values (?, ?, ?)', url, id, key);
  }
  return renamed;
}

/** Removes the files of no document. */
function sweepFolder(catalog: Catalog, folder: MarkdownFolder): void {
  for (const name of folder.names()) {
    const [, stem, id = ''] = /^(.*?)(?:~([0-9a-f]{12}))?\.md$/s.exec(name) as string[];
    const owners = 'select url, id from markdown_files where key = ? and id glob ? limit 1';
    const owner = catalog.get<Entry>(owners, keyOf(stem), `${id}*`);
    // Where letter case does not count, a folder has the case of the first URL that needed it.
    if (!owner || !folder.isSameFile(name, nameOf(catalog, owner))) folder.remove(name);
  }
}

async function writeFiles(run: CatalogRun, folder: MarkdownFolder, delivery: Delivery, after: number): Promise<void> {
  const { catalog, signal } = run;
  if (after === 0) catalog.run('delete from markdown_files');
  const renamed = planNames(catalog, folder, after);
  if (after === 0) sweepFolder(catalog, folder);
  const write = (document: Document): void => folder.write(nameOf(catalog, document), fileText(document));
  for (const { position, op, line } of delivery.entries('documents', after)) {
    if (op === 'upsert') write(JSON.parse(line.toString()));
    if (position % BATCH === 0) await setImmediate(null, { signal });
  }
  for (const document of (await lastExported(catalog, renamed)).values()) write(document);
}

/** `export/markdown/`: a file for each document, under `--format markdown`. */
export const markdownFiles: Sink = {
  name: 'markdown',
  async write(run, delivery) {
    const { layout, catalog, options } = run;
    // The folder moves along when `export/` is swapped.
    await delivery.earlier;
    const folder = new MarkdownFolder(layout.markdown, join(layout.cache, 'markdown.tmp-000000000000'));
    const condition = catalog.setting<string | null>(CONDITION);
    if (!options.format.includes('markdown')) {
      if (!condition && delivery.cursor.documents > 0) return;
      for (const name of folder.names()) folder.remove(name);
      if (condition && namesIn(layout.markdown).length === 0) rmSync(layout.markdown, { recursive: true, force: true });
      catalog.run('delete from markdown_files');
      catalog.set(CONDITION, null);
      return;
    }

    const isEmptied = namesIn(layout.markdown).every((name) => name.startsWith('.'));
    const after = condition === 'whole' && !isEmptied ? delivery.cursor.documents : 0;
    if (after > 0 && !delivery.hasChanged) return;
    for (const path of [layout.markdown, layout.cache]) mkdirSync(path, { recursive: true });
    catalog.set(CONDITION, 'open');
    catalog.exec('begin');
    try {
      await writeFiles(run, folder, delivery, after);
      if (folder.inTheWay.length === 0) catalog.set(CONDITION, 'whole');
      catalog.exec('commit');
    } finally {
      catalog.rollBack();
    }
    const [own] = folder.inTheWay;
    if (own) throw new Error(`Your file ${own} lies where a document belongs. Move it, and run corpusmill export.`);
  },
};
