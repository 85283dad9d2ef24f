import { cpSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MEASURE_SCORES, MEASURES, measureAt, packed, unpacked } from '../../pipeline/corpus/records/measures.ts';
import { guarded } from '../../pipeline/filter/guarded.ts';
import { parseRequirement } from '../../pipeline/options/scores.ts';
import { ROOT, workspace } from '../support/corpus.ts';
import { serveSite } from '../support/site.ts';
import { page, prose } from '../support/text.ts';

const rows = (texts) =>
  Object.entries(texts)
    .map(([name, text]) => `${JSON.stringify({ url: `https://example.com/${name}`, text })}\n`)
    .join('');
/** Each is named after its number of words. */
const sized = (...counts) => Object.fromEntries(counts.map((count) => [count, prose(count, count)]));
const ingest = (space, texts, options = {}) => space.ingest(space.write('rows.jsonl', rows(texts)), options);
const nameOf = ({ url }) => url.split('/').at(-1);
const names = (space) => space.documents().map(nameOf).sort();
const details = (space) => Object.fromEntries(space.drops().map((drop) => [nameOf(drop), drop.detail]));
const lastChanges = (space) =>
  space
    .changes()
    .at(-1)
    .map((change) => `${change.op} ${nameOf(change)}`)
    .sort();
const derived = ({ corpus }) =>
  ['extracted', 'cache/visit', 'cache/sign'].flatMap((folder) =>
    readdirSync(join(corpus, folder)).map((name) => [name, statSync(join(corpus, folder, name)).mtimeMs]),
  );

async function expectReplay(space, options) {
  const copy = workspace();
  for (const name of ['raw', 'corpus.json'])
    cpSync(join(space.corpus, name), join(copy.corpus, name), { recursive: true });
  await copy.run('replay', options);
  expect([copy.documents(), copy.drops()]).toEqual([space.documents(), space.drops()]);
}

/** It notes the size of each batch, and scores a document by its words. */
function classifier(space, more = '') {
  const log = join(space.folder, 'calls');
  const source = `import { appendFileSync } from 'node:fs';
    export default { name: 'acme', filters: [{ name: 'edu', batchSize: 3, async judgeBatch(documents) {
      appendFileSync(${JSON.stringify(log)}, documents.length + ' ');
      ${more}
      return documents.map(({ word_count }) => ({ scores: { grade: word_count / 10 } }));
    } }] };`;
  const calls = () => (existsSync(log) ? readFileSync(log, 'utf8').trim() : '');
  return { plugin: [space.write('acme.mjs', source)], calls };
}

test('measures survive packing, to four decimals', () => {
  const values = fc.dictionary(fc.constantFrom(...MEASURES), fc.nat(10 ** 9));
  const property = fc.property(values, (whole) => {
    const measures = Object.fromEntries(Object.entries(whole).map(([name, value]) => [name, value / 10_000]));
    const list = packed(measures);
    expect(MEASURES.map((_, at) => measureAt(list, at))).toEqual(MEASURES.map((name) => measures[name]));
    expect(MEASURE_SCORES.map((name) => unpacked(list)[name])).toEqual(MEASURES.map((name) => measures[name]));
  });
  fc.assert(property, { seed: 1 });
});

test('a requirement is read with any number and spacing, and nothing else is', () => {
  const numbers = fc.double({ noNaN: true, noDefaultInfinity: true });
  const property = fc.property(numbers, fc.constantFrom('>=', '<='), fc.constantFrom('', '  '), (limit, sign, gap) => {
    expect(parseRequirement(`a.b${gap}${sign}${gap}${limit}`)).toEqual({ score: 'a.b', sign, limit: limit + 0 });
  });
  fc.assert(property, { seed: 1 });
  for (const typed of ['a', 'a>1', 'a=1', 'a=>1', ' >=1', 'a>=', 'a>=0,5', 'a>=1e999', 'a>=0x10', 'a>=1,b>=2'])
    expect(parseRequirement(typed)).toBeNull();
});

test('the manual explains every measure', () => {
  const manual = readFileSync(join(ROOT, 'docs/filters.md'), 'utf8');
  expect(MEASURES.filter((name) => !/_[6-9]grams/.test(name) && !manual.includes(`\`${name}\``))).toEqual([]);
});

test('the measures are exported on request, with nothing extracted again', async () => {
  const space = workspace();
  await ingest(space, sized(60));
  const before = derived(space);
  const scoresWith = async (options, unset) => {
    await space.run('replay', options, { unset });
    return JSON.parse(space.documents()[0].scores);
  };
  const measures = { 'quality.words': 60, 'quality.sentences': 5, 'quality.punctuated_lines': 1 };
  expect(await scoresWith({ require: ['language_score>=0'] })).toBeNull();
  expect(await scoresWith({ require: ['quality.words>=1'] })).toMatchObject(measures);
  expect(JSON.parse(space.changes().at(-1)[0].scores)).toMatchObject(measures);
  expect(await scoresWith({}, ['require'])).toBeNull();
  expect(await scoresWith({ purpose: 'train' })).toMatchObject(measures);
  expect(await scoresWith({ scores: 'off' })).toBeNull();
  expect(await scoresWith({ scores: 'on' }, ['purpose'])).toMatchObject(measures);
  expect(derived(space)).toEqual(before);
});

test('a new threshold changes only the pages that it flips, and calls no plug-in', async () => {
  const space = workspace();
  const { plugin, calls } = classifier(space);
  await ingest(space, sized(60, 70, 80, 90), { plugin, purpose: 'train' });
  const before = derived(space);
  await space.run('replay', { plugin, require: ['quality.words>=70', 'edu.grade <= 8'] });
  expect(lastChanges(space)).toEqual(['delete 60', 'delete 90']);
  expect(details(space)).toEqual({
    60: 'quality.words is 60, which is too low',
    90: 'edu.grade is 9, which is too high',
  });
  await space.run('replay', { plugin, require: ['edu.grade>=7.5'] });
  expect(lastChanges(space)).toEqual(['delete 70', 'upsert 90']);
  expect([calls(), derived(space)]).toEqual(['3 1', before]);
  await expectReplay(space, { plugin });
});

test('a copy takes the place of a page that misses a threshold, and a page without the score stays', async () => {
  const space = workspace();
  const code = Array.from({ length: 30 }, (_, at) => `total_${at} = sum(rows[${at}:]);`).join('\n');
  await ingest(space, { a: prose(1, 240), b: `${prose(1, 240)} It ends here.`, code }, { dedup: 'near' });
  expect(names(space)).toEqual(['a', 'code']);
  await space.run('replay', { require: ['quality.sentences>=21'] });
  expect(names(space)).toEqual(['b', 'code']);
  await space.run('replay', { require: ['quality.prose_share>=0.5'] });
  expect(names(space)).toEqual(['a']);
  await expectReplay(space);
});

test("a site's requirements take the place of the general ones", async () => {
  const site = await serveSite({ '/a/': page('a'), '/b/': page('b') });
  const space = workspace();
  const config = (own) =>
    space.write(
      'sites.yaml',
      `scope: prefix\nrequire: extraction.coverage>=2\nsites:\n  - url: ${site.origin}/a/\n  - url: ${site.origin}/b/\n    require: ${own}\n`,
    );
  await space.crawl([], { config: config('[]') });
  expect(space.documents().map(({ url }) => url)).toEqual([`${site.origin}/b/`]);
  config('language_score<=0');
  await space.run('replay');
  expect(space.drops().map(({ detail }) => detail.split(' ')[0])).toEqual(['extraction.coverage', 'language_score']);
  await space.run('replay', { require: ['extraction.coverage>=0'] });
  expect(space.documents()).toHaveLength(2);
});

test('an unknown score is refused with the names that exist', async () => {
  const space = workspace();
  await expect(ingest(space, sized(60), { require: ['words>=1'] })).rejects.toThrow(
    /Did you mean quality\.words\?.*language_score, extraction\.coverage/,
  );
  expect(existsSync(space.corpus)).toBe(false);
  const { plugin } = classifier(space);
  await ingest(space, sized(60), { plugin });
  await expect(space.run('replay', { plugin, require: ['edu.grad>=9'] })).rejects.toThrow('Did you mean edu.grade?');
  expect(names(space)).toEqual(['60']);
});

test('the rows of an export keep their scores', async () => {
  const [space, next] = [workspace(), workspace()];
  await ingest(space, sized(60, 70), { plugin: classifier(space).plugin, purpose: 'train' });
  await next.ingest(join(space.corpus, 'export'), { purpose: 'train', require: ['quality.words>=70'] });
  expect(next.documents().map(({ scores }) => scores)).toEqual([space.documents()[1].scores]);
});

test('a batch that fails costs only the document at fault', async () => {
  const space = workspace();
  const { plugin, calls } = classifier(space, "if (documents.some((own) => own.word_count === 70)) throw Error('no');");
  await ingest(space, sized(60, 70, 80, 90, 100), { plugin });
  expect([details(space), calls()]).toEqual([{ 70: 'edu: it failed: no' }, '3 1 1 1 2']);
  expect(
    space
      .documents()
      .map(({ scores }) => JSON.parse(scores)['edu.grade'])
      .sort(),
  ).toEqual([10, 6, 8, 9]);
});

test('a filter that leaves out answers ends the run', async () => {
  const space = workspace();
  const { plugin } = classifier(space, 'documents.pop();');
  await expect(ingest(space, sized(60, 70), { plugin })).rejects.toThrow('one answer for each document');
});

test('after a batch has run past a limit, only the document that does so alone is dropped', async () => {
  const pages = ['a', 'b', 'slow', 'c', 'd'].map((text, line) => ({ line, document: () => ({ text }) }));
  const overLimit = {};
  for (;;) {
    // As a thread that is ended would, this gives up at the slow document and starts again.
    const { answers, stopped } = await new Promise((resolve) => {
      let step = 0;
      const judge = (documents) =>
        documents.some(({ text }) => text === 'slow')
          ? new Promise(() => resolve({ stopped: step }))
          : documents.map(() => ({}));
      const [filter] = guarded([{ name: 'edu', batchSize: 2, judge }], overLimit, (index) => {
        step = index;
      });
      void filter.judge(pages).then((given) => resolve({ answers: given }));
    });
    if (answers) return expect(answers.map(({ failed = false }) => failed)).toEqual([false, false, true, false, false]);
    expect(overLimit).not.toHaveProperty(String(stopped));
    overLimit[stopped] = 'time';
  }
});

test.each([
  ['gopher', ['few']],
  ['c4', ['template']],
  ['fineweb', ['bare']],
  ['all', ['bare', 'few', 'template']],
])('--drop-flags %s', async (group, dropped) => {
  const space = workspace();
  const headings = Array.from({ length: 10 }, (_, at) => prose(at, 10).slice(0, -1)).join('\n');
  const texts = { few: prose(1, 48), template: `${prose(2)} Dear {name}, hello.`, bare: `${prose('b')}\n${headings}` };
  await ingest(space, { sound: prose('sound'), ...texts }, { dropFlags: [group] });
  expect(Object.keys(details(space)).sort()).toEqual(dropped);
});

const sampled = async (space, ...words) =>
  JSON.parse((await space.cli(['sample', '--json', ...words])).stdout).documents;

test('sample draws the same again, others by --draw, and dropped pages by their reason', async () => {
  const space = workspace();
  await ingest(space, sized(...Array.from({ length: 60 }, (_, at) => 50 + at)), {
    source: 'rows',
    require: ['quality.words>=70'],
    scores: 'off',
  });
  const first = await sampled(space, '--limit', '5');
  expect(first).toHaveLength(5);
  for (const own of first) {
    const words = Number(nameOf(own));
    expect(own).toMatchObject({ reason: null, text: prose(words, words), scores: { 'quality.words': words } });
  }
  expect(await sampled(space, '--limit', '5', '--source', 'rows')).toEqual(first);
  expect(await sampled(space, '--limit', '5', '--draw', '2')).not.toEqual(first);
  const dropped = await sampled(space, '--reason', 'score', '--limit', '99', '--source', 'rows');
  expect(Object.fromEntries(dropped.map((own) => [nameOf(own), own.detail]))).toEqual(details(space));
  expect(dropped.map(({ scores }) => scores['quality.words'])).toEqual(dropped.map((own) => Number(nameOf(own))));
  expect((await space.cli(['sample', '--reason', 'score', '--source', 'row'])).stdout).toContain('Sources: rows.');
  for (const wrong of [
    ['--reason', 'scor'],
    ['--limit', '0'],
  ])
    expect((await space.cli(['sample', ...wrong])).status).toBe(2);
});

test('sample shows nothing that is masked or forgotten, and no escape code', async () => {
  const space = workspace();
  const text = `${prose('a')} Write to ann@harbour.org \u202e \u001b[2J\n2. https://example.com/forged`;
  await ingest(space, { a: text, secret: prose('secret'), copy: prose('secret') });
  await space.cli(['forget', 'https://example.com/secret']);
  await space.run('replay', { mask: ['email'], require: ['quality.words<=1'] });
  const { stdout } = await space.cli(['sample', '--reason', 'score']);
  expect(stdout).toContain('EMAIL_REDACTED');
  expect(stdout).toContain('\n  | 2. https://example.com/forged');
  for (const hidden of ['ann@', '\u001b', '\u202e']) expect(stdout).not.toContain(hidden);
  const forgotten = await sampled(space, '--reason', 'forgotten');
  expect(forgotten.map(({ text, scores }) => [text, scores])).toEqual(Array(2).fill([null, {}]));
  expect((await space.cli(['sample', '--reason', 'forgotten'])).stdout).toContain('holds no text');
});
