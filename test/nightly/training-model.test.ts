import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compact } from '../../pipeline/upkeep/compact.ts';
import { forget } from '../../pipeline/upkeep/forget.ts';
import { inProcess, readJsonl, workspace } from '../support/corpus.ts';
import { jsonl } from '../support/rows.ts';
import { prose, random } from '../support/text.ts';
import { manifestOf, tokenTexts } from '../training/support.ts';
import { applied, checksums, copyOf, filesIn, filesWith, letters, timeless } from './support.ts';

/** CORPUSMILL_NIGHTS and CORPUSMILL_SEED give a longer or another history. */
const NIGHTS = Number(process.env.CORPUSMILL_NIGHTS ?? 10);
const SEED = process.env.CORPUSMILL_SEED ?? 'training';

const BUDGET = 1500;
const LEAST_WORDS = 100;
const CONFIG = `purpose: train
require: ["quality.words>=${LEAST_WORDS}"]
drop-flags: []
drop-lines: 2
mask: [secrets]
budget: [notes=${BUDGET}]
split: [validation=25%, test=25%]
shuffle: 7
format: [jsonl, tokens, markdown]
sites:
  - { path: web.jsonl, name: web }
  - { path: notes/, name: notes }
  - { path: maths.jsonl, name: maths, column: text=problem, min-length: 0, require: [] }
`;
const PLUGIN = `export default { name: 'spelling', transforms: [{ name: 'american', apply: ({ text, markdown }) =>
  ({ text: text.replaceAll('harbour', 'harbor'), markdown: markdown.replaceAll('harbour', 'harbor') }) }] };`;
const SECRET = ['ghp', 'q7Lm2Xv9Rt4Kp8Zw3Nc6Hb1Yd5Fg0Js7Ua2E'].join('_');
const HOSTS = ['ash.example', 'elm.example', 'fir.example', 'oak.example'];
/** The hosts that are on the blocklist in some nights. */
const BLOCKABLE = HOSTS.slice(0, 2);
const SOURCES = ['web', 'web', 'web', 'notes', 'maths'];

/** The last sentence of a text's own paragraph. Only its exact copies have it. */
const endOf = ({ id }) => `Wording ${letters(id)} ends.`;

/** A window on a story. Windows one `step` apart are near copies, and those two apart are not. */
function bodyOf(text) {
  const { story, step, words, hasSecret } = text;
  const window = prose(story, 400)
    .split(' ')
    .slice(step * 12, step * 12 + words);
  return `${window.join(' ')} ${hasSecret ? `The key is ${SECRET} now. ` : ''}${endOf(text)}`;
}

const sharedLine = (number) => prose(`line ${number}`, 8);
const textOf = (text) => [bodyOf(text), ...text.lines.map(sharedLine)].join('\n\n');
const edited = (text) => text.replaceAll('harbour', 'harbor').replace(SECRET, 'SECRET_REDACTED');
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const countsOf = (names) => Object.fromEntries(names.map((name) => [name, names.filter((own) => own === name).length]));

/** What the sources hold, and what the corpus has settled for good. */
class Model {
  /** By URL: its source and its text. */
  pages = new Map();
  blocked = [];
  splits = new Map();
  forgotten = new Set();
  erased = [];
  /** The texts that a host that may be blocked has had. */
  blockable = new Set();
  count = 0;

  constructor(next) {
    this.next = next;
  }

  pick(list) {
    return list[Math.floor(this.next() * list.length)];
  }

  /** Later texts have later lines, so that there is always one to learn. */
  fresh() {
    const id = ++this.count;
    const lines = [0, 1].flatMap((kind) =>
      this.next() < 0.6 ? `${kind} ${Math.floor(id / 20 + this.next() * 2)}` : [],
    );
    return { id, story: id, step: 1, words: this.next() < 0.15 ? 48 : 204, hasSecret: this.next() < 0.2, lines };
  }

  add(text, source = this.pick(SOURCES)) {
    const name = letters(++this.count);
    this.pages.set(source === 'notes' ? `file:notes/${name}.md` : `https://${this.pick(HOSTS)}/${name}`, {
      source,
      text,
    });
  }

  /** Adds the two ends of a chain. Its middle may come later, and bridge two splits. */
  addEnds() {
    const first = { ...this.fresh(), words: 204, step: 0 };
    for (const text of [first, { ...first, id: ++this.count, step: 2 }]) this.add(text, 'web');
  }

  change() {
    const [url, page] = this.pick([...this.pages]);
    const other = this.pick([...this.pages.values()]).text;
    const near = { ...other, id: ++this.count, step: 1 };
    const edit = (text) => this.pages.set(url, { ...page, text });
    this.pick([
      () => this.add(this.fresh()),
      () => this.add(this.fresh()),
      () => this.add(other),
      () => this.add(near),
      () => this.add({ ...near, lines: this.fresh().lines }),
      () => this.add(this.pick(this.erased) ?? near),
      () => edit(this.fresh()),
      () => edit(this.pick([other, near])),
      () => this.pages.delete(url),
    ])();
  }

  write(space) {
    const of = (source) => [...this.pages].filter(([, page]) => page.source === source);
    space.write('web.jsonl', jsonl(of('web').map(([url, { text }]) => ({ url, text: textOf(text) }))));
    space.write('maths.jsonl', jsonl(of('maths').map(([url, { text }]) => ({ url, problem: textOf(text) }))));
    rmSync(join(space.folder, 'notes'), { recursive: true, force: true });
    for (const [url, { text }] of of('notes')) space.write(url.slice('file:'.length), textOf(text));
    for (const [url, { text }] of this.pages) if (BLOCKABLE.includes(new URL(url).host)) this.blockable.add(text);
    return space.write('blocked.txt', ['never.example', ...this.blocked].join('\n'));
  }

  /** The reasons that a page may have. Null stands for the export. */
  fatesOf(url) {
    const { source, text } = this.pages.get(url);
    if (this.forgotten.has(url)) return ['forgotten'];
    if (this.blocked.includes(new URL(url).host)) return ['blocked-domain'];
    if (this.erased.includes(text)) return ['forgotten'];
    if (text.words < LEAST_WORDS && source !== 'maths') return ['score'];
    return [null, 'duplicate', 'near-duplicate', 'bridges-splits', ...(source === 'notes' ? ['over-budget'] : [])];
  }
}

const rowsOf = (space, split) =>
  manifestOf(space)
    .files.filter((file) => file.split === split)
    .flatMap(({ name }) => readJsonl(join(space.corpus, 'export', name)));
const documentsOf = (space) => Object.keys(manifestOf(space).splits).flatMap((split) => rowsOf(space, split));

function expectModel(space, model) {
  const [documents, drops] = [documentsOf(space), space.drops()];
  for (const url of model.pages.keys()) {
    const fates = [...documents, ...drops].filter((own) => own.url === url).map(({ reason = null }) => reason);
    expect(fates, url).toHaveLength(1);
    expect(model.fatesOf(url), url).toContain(fates[0]);
  }
  const shared = [];
  for (const { url, source, split, text } of documents) {
    const page = model.pages.get(url);
    const [body, ...lines] = text.split('\n\n');
    expect([source, body, split], url).toEqual([
      page.source,
      edited(bodyOf(page.text)),
      model.splits.get(url) ?? split,
    ]);
    expect(page.text.lines.map(sharedLine).map(edited), url).toEqual(expect.arrayContaining(lines));
    model.splits.set(url, split);
    shared.push(...lines.map((line) => ({ line, story: page.text.story })));
  }
  // Each line is somewhere, and in no more stories than --drop-lines allows.
  for (const line of documents.flatMap(({ url }) => model.pages.get(url).text.lines.map(sharedLine).map(edited))) {
    const stories = new Set(shared.flatMap((own) => (own.line === line ? own.story : [])));
    expect([1, 2], line).toContain(stories.size);
  }
}

function expectCounts(space) {
  const { counts, splits, sources, token_files } = manifestOf(space);
  const documents = documentsOf(space);
  const figures = (rows) => ({ documents: rows.length, tokens: sum(rows.map(({ token_count }) => token_count)) });
  expect({ documents: counts.exported, tokens: counts.tokens }).toEqual(figures(documents));
  expect(counts.dropped).toEqual(countsOf(space.drops().map(({ reason }) => reason)));
  expect(counts.masks.secrets).toBe(documents.filter(({ text }) => text.includes('SECRET_REDACTED')).length);
  for (const source of sources)
    expect(source).toMatchObject(figures(documents.filter((document) => document.source === source.name)));
  expect(sources.find(({ name }) => name === 'notes').tokens).toBeLessThanOrEqual(BUDGET);
  for (const [split, stated] of Object.entries(splits)) {
    const rows = rowsOf(space, split);
    expect(stated).toEqual(figures(rows));
    const files = token_files.filter((file) => file.split === split);
    expect(files.map(({ tokens }) => tokens)).toEqual(
      rows.length > 0 ? Array(2).fill(stated.tokens + rows.length) : [],
    );
    if (rows.length > 0) expect(tokenTexts(space, split)).toEqual(rows.map(({ text }) => text));
  }
  const folder = join(space.corpus, 'export/markdown');
  const files = filesIn(folder).map((name) => readFileSync(join(folder, name), 'utf8'));
  expect(files).toHaveLength(documents.length);
  for (const { url, markdown } of documents)
    expect(
      files.find((file) => file.includes(markdown)),
      url,
    ).toBeDefined();
}

async function forgetOne(space, model, request) {
  const { url } = model.pick(documentsOf(space));
  const { text } = model.pages.get(url);
  for (const own of (await forget({ ...request, urls: [url] })).forgotten) model.forgotten.add(own);
  model.erased.push(text);
  // A blocked record is not extracted, so nothing says that it is a copy.
  const mayHave = (name) => name.startsWith('raw/') && model.blockable.has(text);
  expect(filesWith(space.corpus, endOf(text)).filter((name) => !mayHave(name))).toEqual([]);
}

test(`${NIGHTS} random nights of a training set each end as the model, a replay, the change files and the manifest say`, {
  timeout: 30_000 * NIGHTS,
}, async () => {
  const next = random(SEED);
  const [space, model] = [workspace(), new Model(next)];
  const [config, plugin] = [space.write('set.yaml', CONFIG), space.write('spelling.mjs', PLUGIN)];
  const request = { corpus: space.corpus, options: { plugin }, executor: inProcess };
  for (let page = 0; page < 20; page++) model.add(model.fresh(), SOURCES[page % SOURCES.length]);
  for (let page = 0; page < 5; page++) model.add(model.fresh(), 'notes');
  for (let chain = 0; chain < 5; chain++) model.addEnds();

  for (let night = 0; night < NIGHTS; night++) {
    for (let left = night > 0 ? 8 : 0; left > 0; left--) model.change();
    if (next() < 0.4) model.blocked = BLOCKABLE.filter(() => next() < 0.4);
    const blockDomains = model.write(space);
    const { problems } = await space.run('ingest', night === 0 ? { config, plugin, blockDomains } : { plugin });
    expect(problems).toEqual([]);
    expectModel(space, model);
    if (next() < 0.4) await forgetOne(space, model, request);
    if (next() < 0.25) expect((await compact(request)).changes.file).toBe(null);

    expectModel(space, model);
    expectCounts(space);
    expect(applied(space)).toEqual(timeless(documentsOf(space)));
    const copy = copyOf(space, ['raw', 'corpus.json']);
    model.write(copy);
    copy.write('spelling.mjs', PLUGIN);
    await copy.run('replay', { plugin: join(copy.folder, 'spelling.mjs') });
    expect(documentsOf(copy), `night ${night}`).toEqual(documentsOf(space));
    expect(copy.drops()).toEqual(space.drops());
    expect(checksums(join(copy.corpus, 'export'))).toEqual(checksums(join(space.corpus, 'export')));

    if (next() < 0.4) rmSync(join(space.corpus, model.pick(['catalog.db', 'cache', 'extracted'])), { recursive: true });
  }
});
