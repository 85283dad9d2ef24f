import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join, relative } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { PIECES, PieceFile, releasePieces } from '../../pipeline/corpus/files/pieces.ts';
import { Table, writeTable } from '../../pipeline/corpus/files/table.ts';
import { checksums } from '../nightly/support.ts';
import { workspace } from '../support/corpus.ts';
import { jsonl } from '../support/rows.ts';
import { page, prose, random } from '../support/text.ts';

const SMALL = { rows: 2, cachedBytes: 2048 };

function withSmallPieces() {
  const usual = { ...PIECES };
  Object.assign(PIECES, SMALL);
  onTestFinished(() => Object.assign(PIECES, usual));
}

const numbered = (path, count, word = 'row') =>
  writeTable(path, 1, (add) => {
    for (let row = 0; row < count; row++) add([row * 3], `${word} ${row}`);
  });

test('an open table gives any row, and keeps no more of its pieces than the cache holds', async () => {
  withSmallPieces();
  const path = join(workspace().folder, 'rows.table');
  await numbered(path, 5001);
  const table = Table.open(path);
  const next = random(18);
  for (const row of [0, 5000, ...Array.from({ length: 3000 }, () => Math.floor(next() * 5001))])
    expect([table.get(row, 0), table.text(row)]).toEqual([row * 3, `row ${row}`]);
  const held = PieceFile.at(path).pieces.filter(Boolean);
  expect(held.reduce((bytes, { words }) => bytes + words.buffer.byteLength, 0)).toBeLessThan(1.1 * SMALL.cachedBytes);
});

test('an open table never mixes in the rows of a file that took its name, and a damaged one does not open', async () => {
  const path = join(workspace().folder, 'rows.table');
  await numbered(path, 500, 'old');
  const old = Table.open(path);
  await numbered(path, 500, 'new');
  expect(Table.open(path).text(499)).toBe('new 499');
  releasePieces();
  expect(() => old.text(499)).toThrow('was replaced while it was being read');
  fs.writeFileSync(path, fs.readFileSync(path, 'latin1').replace('new 7', 'new 8'), 'latin1');
  expect(() => Table.open(path)).toThrow(path);
});

test('with tiny pieces two nights give the same bytes, and no table of the whole corpus is read at once', async () => {
  const [usual, small] = [workspace(), workspace()];
  // The order of their URLs is not that of the file, and every fifth is nearly the one before it.
  const rows = (night) =>
    Array.from({ length: 600 - night * 7 }, (_, at) => ({
      url: `https://site.test/${(at * 7919) % 601}`,
      text: at % 5 === 4 ? `${prose(at - 1)} Again.` : prose(night && at % 50 === 0 ? -at : at),
    }));
  usual.write('in/alias.html', page('same', [], { head: '<link rel="canonical" href="https://site.test/599">' }));
  const files = ({ corpus }) =>
    Object.entries(checksums(corpus)).filter(([name]) => /^(export|changes|dropped)/.test(name));
  const replay = async (space, raw) => {
    fs.cpSync(raw, space.corpus, { recursive: true });
    await space.run('replay');
  };

  const [raws, expected] = [[], []];
  for (const night of [0, 1]) {
    usual.write('in/rows.jsonl', jsonl(rows(night)));
    await usual.ingest(join(usual.folder, 'in'), { chunk: 64 });
    raws.push(join(usual.folder, `night${night}`));
    for (const name of ['raw', 'corpus.json'])
      fs.cpSync(join(usual.corpus, name), join(raws[night], name), { recursive: true });
    expected.push(files(usual));
  }
  expect(usual.changes().map(({ length }) => length > 10)).toEqual([true, true]);

  withSmallPieces();
  const wholeReads = vi.spyOn(fs, 'readFileSync');
  syncBuiltinESMExports();
  onTestFinished(() => {
    wholeReads.mockRestore();
    syncBuiltinESMExports();
  });
  const tablesRead = [];
  for (const night of [0, 1]) {
    wholeReads.mockClear();
    await replay(small, raws[night]);
    const names = wholeReads.mock.calls.map(([path]) => relative(small.corpus, String(path)));
    tablesRead.push(...names.filter((name) => name.endsWith('.table')));
    expect(files(small)).toEqual(expected[night]);
  }
  // Only the signatures of one part are, each of which has its segment's number.
  expect(new Set(tablesRead.map((name) => name.replace(/\d{5}-.*/, 'PART')))).toEqual(new Set([join('dedup', 'PART')]));
});
