import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { flagOf } from '../../pipeline/options/declarations.ts';
import { SITE_OPTION_NAMES } from '../../pipeline/options/sites.ts';
import { generatedDocs } from '../../scripts/docs/index.ts';
import { ROOT } from '../support/corpus.ts';

test('docs/config.md has a row for every option that a site may set', () => {
  const rows = readFileSync(join(ROOT, 'docs/config.md'), 'utf8')
    .match(/^\|[^|]*/gm)
    .join();
  expect(SITE_OPTION_NAMES.map(flagOf).filter((flag) => !rows.includes(`\`${flag}\``))).toEqual([]);
});

test('the generated parts of the docs are what `npm run docs` writes', () => {
  const pages = generatedDocs();
  expect([...pages.keys()].map((path) => basename(path))).toEqual(
    expect.arrayContaining(['commands.md', 'formats.md']),
  );
  for (const [path, text] of pages) expect(readFileSync(path, 'utf8'), path).toBe(text);
});
