import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { newRecordId, pageRecord } from '../../pipeline/corpus/warc/write.ts';
import { chooseByModel } from '../../pipeline/extract/html/blocks/index.ts';
import { loadModel } from '../../pipeline/extract/html/blocks/weights.ts';
import { pageBlocks } from '../../pipeline/extract/html/page-blocks.ts';
import { parseHtml } from '../../pipeline/extract/html/parse.ts';
import { f1Of, overlapOf } from '../../train/scores.ts';
import { ROOT, workspace } from '../support/corpus.ts';
import { jsonl } from '../support/rows.ts';
import { prose } from '../support/text.ts';

/** Only the class tells content from filler, and in a way that the shipped model has never seen. */
function labelled(site) {
  const paragraphs = (kind) => [1, 2, 3, 4].map((n) => prose(`${site} ${kind} ${n}`, 36));
  const part = (kind) =>
    `<div class="${kind}">${paragraphs(kind)
      .map((text) => `<p>${text}</p>`)
      .join('')}</div>`;
  const parts = site % 2 ? [part('wheat'), part('chaff')] : [part('chaff'), part('wheat')];
  const truth = {
    url: `https://site${site}.example/`,
    type: 'article',
    metric: 'words',
    text: paragraphs('wheat').join('\n\n'),
  };
  return { truth, html: `<!doctype html><meta property="og:title" content="Notes"><body>${parts.join('')}` };
}

const chosenText = (html, model) =>
  chooseByModel(pageBlocks(parseHtml(html)), model)
    .map(({ text }) => text)
    .join('\n\n');

test('npm run train learns what the labels say, and the weights that it writes hold on an unseen site', async () => {
  const space = workspace();
  const pages = Array.from({ length: 40 }, (_, site) => labelled(site));
  const records = pages.map(({ truth: { url }, html }) => {
    const raw = { url, recordId: newRecordId(), fetchedAt: '2024-01-01T00:00:00Z', kind: 'html' };
    return pageRecord({ ...raw, headers: { 'content-type': 'text/html' }, body: Buffer.from(html) }, 200);
  });
  space.write('sets/made-up/pages.warc.gz', Buffer.concat(await Promise.all(records)));
  space.write('sets/made-up/truth.jsonl.gz', gzipSync(jsonl(pages.map(({ truth }) => truth))));

  const out = join(space.folder, 'weights.json');
  const args = ['--import', 'tsx', 'train/main.ts', join(space.folder, 'sets'), '--folds', '2', '--out', out];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: ROOT });
  expect(Number(/^made-up +40 +([\d.]+)/m.exec(stdout)[1])).toBeGreaterThan(0.95);
  const { html, truth } = labelled(100);
  expect(chosenText(html, loadModel(JSON.parse(readFileSync(out))))).toBe(truth.text);
  expect(chosenText(html)).not.toBe(truth.text);
});

test.each([
  [{ metric: 'words', text: 'a b c d' }, 'A b x', 4 / 7],
  [{ metric: 'shingles', text: 'a b c d e' }, 'a b c d x', 1 / 2],
  [{ metric: 'snippets', with: ['a  b', 'c'], without: ['x', 'y'] }, 'a b x', 1 / 2],
])('%j scores %j', (truth, text, f1) => {
  expect(f1Of([overlapOf(text, truth)], truth.metric)).toBeCloseTo(f1);
});
