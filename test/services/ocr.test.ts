import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { ThreadExecutor } from '../../pipeline/engine/threads/executor.ts';
import { workspace } from '../support/corpus.ts';
import { at, pdf, picture, wrapped } from '../support/pdf.ts';
import { prose } from '../support/text.ts';

const typed = (text) => at(100, wrapped(text, 64), { size: 12 });
const scanOf = (page, ...flags) =>
  execFileSync('pdftoppm', ['-r', '150', '-gray', ...flags, '-'], { input: pdf([page]), maxBuffer: 2 ** 25 });

function shareFound(wanted, text) {
  const wordsOf = (each) => each.toLowerCase().match(/\p{L}+/gu);
  const counts = new Map();
  for (const word of wordsOf(text)) counts.set(word, (counts.get(word) ?? 0) + 1);
  const all = wordsOf(wanted);
  return all.filter((word) => counts.get(word) > 0 && counts.set(word, counts.get(word) - 1)).length / all.length;
}

test('a scan of ten pages gives 98% of its words, though it takes longer than a document may', async () => {
  const texts = Array.from({ length: 10 }, (_, n) => prose(n, 250));
  const space = workspace();
  const path = space.write('scan.pdf', pdf(texts.map((text) => picture(scanOf(typed(text))))));
  const executor = (...args) => new ThreadExecutor(...args, { seconds: 8, heapMiB: 1024 });
  await space.run('ingest', { ocr: 'eng' }, { paths: [path], executor });
  const [{ text, quality_flags }] = space.documents();
  expect(shareFound(texts.join(' '), text)).toBeGreaterThanOrEqual(0.98);
  expect(quality_flags.filter((flag) => /ocr|unread/.test(flag))).toEqual(['ocr']);
});

test('--ocr takes up the scans and images of a corpus, reads each once, and forget erases what it read', async () => {
  const space = workspace();
  space.write('files/contract.pdf', pdf([typed('Cover sheet.'), picture(scanOf(typed(prose('contract', 60))))]));
  space.write('files/letter.png', scanOf(typed(prose('letter', 60)), '-png'));
  space.write('files/broken.jpg', '/etc/hostname\n');
  // It notes each page that Tesseract is given.
  const log = join(space.folder, 'calls');
  const tesseract = execFileSync('which', ['tesseract']).toString().trim();
  chmodSync(
    space.write('bin/tesseract', `#!/bin/sh\n[ "$1" = stdin ] && echo >> '${log}'\nexec '${tesseract}' "$@"\n`),
    0o755,
  );
  const run = async (...args) => {
    const ended = await space.spawn(args, { env: { PATH: join(space.folder, 'bin') + delimiter + process.env.PATH } });
    return { ...ended, pages: existsSync(log) ? readFileSync(log).length : 0 };
  };

  expect(await run('ingest', 'files', '--min-length', '0')).toMatchObject({
    pages: 0,
    stderr: expect.stringContaining('--ocr'),
  });
  expect(await run('ingest', 'files', '--ocr', 'eng')).toMatchObject({ status: 0, pages: 2 });
  const documents = space.documents();
  expect(documents).toMatchObject([
    { text: expect.stringMatching(/^Cover sheet\.\n\n/), quality_flags: expect.arrayContaining(['ocr']) },
    { content_type: 'image/png', quality_flags: expect.arrayContaining(['ocr']) },
  ]);
  for (const [n, name] of ['contract', 'letter'].entries())
    expect(shareFound(prose(name, 60), documents[n].text)).toBeGreaterThan(0.9);
  expect(space.drops()).toMatchObject([{ url: 'file:files/broken.jpg', reason: 'unreadable' }]);

  expect(await run('extract', '--mask-pii', '--min-length', '5')).toMatchObject({ status: 0, pages: 2 });
  expect(space.documents()).toEqual(documents);
  expect(await run('forget', 'file:files/letter.png')).toMatchObject({ status: 0, pages: 2 });
  expect(readdirSync(join(space.corpus, 'cache/ocr'))).toHaveLength(1);
  expect(await run('extract', '--ocr', 'xyz')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('tesseract-ocr-xyz'),
  });
});
