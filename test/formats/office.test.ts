// Office files by every way in.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { extract, fetchPage } from '../../pipeline/index.ts';
import { fixture, zip } from '../extract/office/support.ts';
import { LOCAL, ROOT, workspace } from '../support/corpus.ts';
import { at, pdf } from '../support/pdf.ts';
import { serveSite } from '../support/site.ts';

const NAMES = readdirSync(join(ROOT, 'fixtures/office')).filter((name) => !/\.fod.$/.test(name));
const served = (type, body) => ({ headers: { 'content-type': type }, body });
const SCAN = 'q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q\n';

test.each(['application/octet-stream', 'application/zip', 'application/msword'])(
  'served as %s, each is known by its bytes',
  async (type) => {
    const site = await serveSite(
      Object.fromEntries(NAMES.map((name, n) => [`/get?id=${n}`, served(type, fixture(name))])),
    );
    for (const [n, name] of NAMES.entries()) {
      const { metadata, markdown } = await fetchPage(site.url(`/get?id=${n}`), LOCAL);
      const own = await extract(fixture(name), { url: `https://example.com/${name}` });
      expect([metadata.content_type, markdown]).toEqual([own.metadata.content_type, own.markdown]);
      expect(markdown).toMatch(/Harbour rules|Dredging|Fees|Berth at the quay|The basin holds/);
    }
  },
);

test('a crawl takes office files, and stops the download of another archive', async () => {
  const archive = await zip({ 'bin/tool': Buffer.from(crypto.getRandomValues(new Uint8Array(5000))) });
  const site = await serveSite({
    '/rules': served('application/zip', fixture('rules.docx')),
    '/tool': (_, response) => response.writeHead(200, { 'content-type': 'application/zip' }).write(archive),
  });
  const space = workspace();
  await space.crawl([site.url('/rules'), site.url('/tool')], { minLength: 0 });
  expect(space.documents()).toMatchObject([
    { extractor: 'docx', content_type: expect.stringContaining('wordprocessingml') },
  ]);
  expect(space.drops()).toMatchObject([{ reason: 'unsupported-type', detail: 'application/zip' }]);
});

test('ingest goes by the bytes of a misnamed file, and passes over lock files', async () => {
  const space = workspace();
  space.write('files/rules.DOC', fixture('rules.rtf'));
  space.write('files/export.xls', '<html><body><p>A table that a web application calls a workbook.</p></body></html>');
  const lock = space.write('files/~$rules.docx', Buffer.alloc(162));
  await space.ingest(join(space.folder, 'files'), { minLength: 0 });
  expect(
    space
      .documents()
      .map(({ content_type }) => content_type)
      .sort(),
  ).toEqual(['application/rtf', 'text/html']);
  expect(space.drops()).toEqual([]);
  expect((await space.ingest(lock)).problems).toEqual([expect.stringContaining('the lock file of an office program')]);
  expect(space.documents()).toHaveLength(2);
});

test('read takes a local file, and the readers of the web never do', async () => {
  const space = workspace();
  const path = space.write('fees', fixture('fees.xlsx'));
  for (const operand of ['fees', path, `file://${path}`])
    expect(await space.cli(['read', operand])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('| 12.5% |'),
    });
  await expect(fetchPage(`file://${path}`)).rejects.toThrow('no http or https URL');
});

test('without --ocr, the run and read say that scanned pages are missing, and name the flag', async () => {
  const space = workspace();
  const path = space.write('files/contract.pdf', pdf([at(100, ['Cover sheet.']), SCAN]));
  space.write('files/page.png', 'never opened');
  const { notices } = await space.ingest(join(space.folder, 'files'), { minLength: 0 });
  expect(notices).toEqual([expect.stringMatching(/1 document with unread-pages and 1 image file: .*--ocr/)]);
  expect((await space.cli(['read', path])).stderr).toContain('--ocr');
});

test('without Tesseract, --ocr ends with the command that installs it, and stores nothing', async () => {
  const space = workspace();
  space.write('a.txt', 'Text.');
  const { status, stderr } = await space.spawn(['ingest', 'a.txt', '--ocr', 'eng+chi_sim'], {
    env: { PATH: space.folder },
  });
  expect([status, readdirSync(space.folder)]).toEqual([2, ['a.txt']]);
  expect(stderr).toMatch(/apt install tesseract-ocr tesseract-ocr-eng tesseract-ocr-chi-sim|brew install/);
});

test('where anydoc has no binary, only the files that need it fail, and say so', async () => {
  const space = workspace();
  for (const name of ['rules.docx', 'fees.xlsx'])
    cpSync(join(ROOT, 'fixtures/office', name), join(space.folder, 'files', name));
  space.write('files/tides.pdf', pdf([at(100, ['High water is at noon.'])]));
  const block = space.write(
    'block.cjs',
    `const dlopen = process.dlopen;
    process.dlopen = (module, path, ...rest) => { if (/anydoc|canvas|skia/.test(path)) throw new Error('no binary'); return dlopen(module, path, ...rest); };`,
  );
  await space.spawn(['ingest', 'files', '--min-length', '0'], { env: { NODE_OPTIONS: `--require ${block}` } });
  expect(
    space
      .documents()
      .map(({ extractor }) => extractor)
      .sort(),
  ).toEqual(['pdf', 'xlsx']);
  expect(space.drops()).toMatchObject([{ reason: 'unreadable', detail: expect.stringContaining('binary') }]);
});

test.each(['rules.doc', 'talk.ppt', 'fees.xls'])('bytes at an odd place in memory are known too: %s', async (name) => {
  const shifted = Buffer.concat([Buffer.alloc(1), fixture(name)]).subarray(1);
  expect((await extract(shifted, { url: 'https://example.com/get' })).markdown).toMatch(/Harbour rules|Dredging|Fees/);
});
