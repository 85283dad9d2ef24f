import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { expect, test } from 'vitest';
import { WRITERS } from '../pipeline/export/writers/index.ts';
import { EXTRACTORS } from '../pipeline/extract/html/extractors/index.ts';
import { EXPORT_FORMATS, EXTRACTOR_NAMES } from '../pipeline/options/declarations.ts';
import { ROOT } from './support/corpus.ts';

const PIPELINE = join(ROOT, 'pipeline');
const LATER_STAGES = ['extract', 'filter', 'dedup', 'export'];
/** What the stages stand on. All else in pipeline/ is above these. */
const BASE = ['catalog', 'corpus', 'formats', 'masks', 'options', 'plugins', 'rows', 'web'];

const folderOf = (path) => path.split(sep)[0];

/** Every import from one folder of pipeline/ into another, also of a type, and also by `import()`. */
const imports = readdirSync(PIPELINE, { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .flatMap((file) => {
    const matches = readFileSync(join(PIPELINE, file), 'utf8').matchAll(/(?:from |import[ (]\s*)'(\.[^']*)'/g);
    return [...matches].map(([, path]) => ({ file, target: join(dirname(file), path) }));
  })
  .filter(({ file, target }) => folderOf(file) !== folderOf(target));

const importsOf = (folder) => imports.filter(({ file }) => folderOf(file) === folder);

test.each(['corpus', 'options', 'web'])('%s/ imports nothing from above', (folder) => {
  expect(importsOf(folder).filter(({ target }) => !BASE.includes(folderOf(target)))).toEqual([]);
});

test('catalog/ imports only corpus/ and options/', () => {
  expect(importsOf('catalog').filter(({ target }) => !['corpus', 'options'].includes(folderOf(target)))).toEqual([]);
});

test.each(LATER_STAGES)('%s/ imports no other stage after the crawl', (folder) => {
  expect(importsOf(folder).filter(({ target }) => LATER_STAGES.includes(folderOf(target)))).toEqual([]);
});

test.each([
  ['crawl', 'ingest'],
  ['export', 'search'],
])('%s/ imports nothing of %s/, which stands on it', (folder, above) => {
  expect(importsOf(folder).filter(({ target }) => folderOf(target) === above)).toEqual([]);
});

test('each extractor and export format that the options offer is in its list', () => {
  expect(EXTRACTORS.map(({ name }) => name)).toEqual(EXTRACTOR_NAMES);
  expect(WRITERS.map(({ name }) => name)).toEqual(EXPORT_FORMATS);
});
