import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { layoutOf } from '../../pipeline/corpus/files/layout.ts';
import { chunkId } from '../../pipeline/corpus/records/chunk.ts';
import { BLANK_DOCUMENT, documentId, sha256 } from '../../pipeline/corpus/records/document.ts';
import { chunkFeed, doubtChunkLedger, entryOf, readRow } from '../../pipeline/export/changes/chunk-ledger.ts';
import { documentFeed, doubtLedger, isAnnounced } from '../../pipeline/export/changes/ledger.ts';
import { workspace } from '../support/corpus.ts';
import { check } from '../support/property.ts';
import { jsonl } from '../support/rows.ts';

const URLS = ['a', 'b', 'c', 'd'].map((name) => `https://site.test/${name}`);
const line = fc.record({
  op: fc.constantFrom('upsert', 'upsert', 'delete'),
  url: fc.constantFrom(...URLS),
  half: fc.constantFrom('1', '2', '3').map((digit) => digit.repeat(16)),
  text: fc.constantFrom('old', 'new'),
});
/** Change files. The last one is lost after the ledger has counted it. */
const nights = fc.array(fc.array(line, { maxLength: 12 }), { minLength: 1, maxLength: 4 });

const documentOf = ({ url, text }) => ({
  ...BLANK_DOCUMENT,
  id: documentId(url),
  url,
  text,
  content_hash: sha256(text),
});
const chunkOf = ({ url, half, text }) => ({
  id: chunkId(documentId(url), half),
  document_id: documentId(url),
  url: `${url}#part`,
  text,
});

function announce(feed, files, recordOf) {
  mkdirSync(feed.folder, { recursive: true });
  for (const [at, lines] of files.entries())
    writeFileSync(feed.changePath(at + 1), lines.map((one) => jsonl([{ op: one.op, ...recordOf(one) }])).join(''));
}

/** What an index holds that has applied the files. */
function applied(files, recordOf) {
  const index = new Map();
  for (const one of files.flat()) {
    if (one.op === 'upsert') index.set(recordOf(one).id, recordOf(one));
    else index.delete(recordOf(one).id);
  }
  return index;
}

async function rowsOf(feed) {
  const { ledger } = await feed.current();
  return Array.from({ length: ledger.length }, (_, row) => ({ words: [...ledger.words(row)], text: ledger.text(row) }));
}

test("a documents' ledger that is made anew has what an index holds, and doubts what a lost file changed", async () => {
  const layout = layoutOf(workspace().corpus);
  const feed = documentFeed(layout);
  const trusted = async () => (await rowsOf(feed)).map(({ words, text }) => [text, words[2] + words[3] > 0]).sort();
  const property = fc.asyncProperty(nights, async (files) => {
    rmSync(layout.root, { recursive: true, force: true });
    announce(feed, files, documentOf);
    const [now, before] = [files, files.slice(0, -1)].map((some) => applied(some, documentOf));
    for (const url of URLS) expect(await isAnnounced(layout, 2, url)).toBe(now.has(documentId(url)));
    expect(await trusted()).toEqual([...now.values()].map(({ url }) => [url, true]).sort());

    writeFileSync(feed.changePath(files.length), '');
    await doubtLedger(layout, null);
    expect(readdirSync(dirname(feed.ledgerPath()))).toHaveLength(1);
    const either = [...new Map([...now, ...before]).values()];
    expect(await trusted()).toEqual(
      either.map(({ id, url }) => [url, now.get(id)?.text === before.get(id)?.text]).sort(),
    );
  });
  await check(property, 40);
});

test.each(['ledger', 'export'])("so does a chunks' ledger, with the %s as its witness", async (witness) => {
  const layout = layoutOf(workspace().corpus);
  const feed = chunkFeed(layout);
  const listed = async () =>
    (await rowsOf(feed))
      .map(({ text }) => readRow(text))
      .flatMap(({ url, chunks }) => [...chunks].map((entry) => [`${url}#part`, ...entry]))
      .sort();
  const property = fc.asyncProperty(nights, async (files) => {
    rmSync(layout.root, { recursive: true, force: true });
    announce(feed, files, chunkOf);
    const [now, before] = [files, files.slice(0, -1)].map((some) => applied(some, chunkOf));
    expect(await listed()).toEqual([...now.values()].map((chunk) => [chunk.url, ...entryOf(chunk)]).sort());

    writeFileSync(feed.changePath(files.length), '');
    await doubtChunkLedger(layout, witness === 'export' ? now.values() : null);
    const expected = [...new Map([...now, ...before]).values()].map((chunk) => {
      const [half, digest] = entryOf(chunk);
      return [chunk.url, half, now.get(chunk.id)?.text === before.get(chunk.id)?.text ? digest : '0'.repeat(14)];
    });
    expect(await listed()).toEqual(expected.sort());
  });
  await check(property, 40);
});
