import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { generatedDocs } from '../../scripts/docs/index.ts';

test('the generated parts of the docs are what `npm run docs` writes', () => {
  const pages = generatedDocs();
  expect([...pages.keys()].map((path) => basename(path))).toEqual(
    expect.arrayContaining(['commands.md', 'formats.md']),
  );
  for (const [path, text] of pages) expect(readFileSync(path, 'utf8'), path).toBe(text);
});
