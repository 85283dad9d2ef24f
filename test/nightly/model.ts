import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { isWithheld } from '../../pipeline/corpus/records/page-list.ts';
import { appliedChunks, byId, exportedChunks } from '../chunks/support.ts';
import { expectOracle } from '../dedup/oracle.ts';
import { indexedChunks } from '../search/support.ts';
import { expectVectors, serveEmbeddings } from '../support/embeddings.ts';
import { redirect, serveSite } from '../support/site.ts';
import { page, prose, random } from '../support/text.ts';
import { applied, DAMAGE, expectEqualToReplay, filesIn, filesWith, letters, nights, timeless } from './support.ts';
import { BAD_PAGES, challenge, loginForm } from './walls.ts';

/** With fewer documents than this, a site's bad night is under the gate's floor. */
const GUARDED = 20;
/** So the time of a long history grows no faster than its nights. */
const MOST_PAGES = 70;
const THRESHOLD = 0.8;
const ROBOTS = 'User-agent: *\nDisallow: /private\nContent-Signal: ai-train=no';
const ROBOTS_OUTAGES = [
  { status: 403 },
  { status: 401 },
  { headers: { 'content-type': 'text/html' }, body: challenge('/') },
];

/** What one page may answer for a night, and the reason that it then has if it has no text. */
const FAILURES = [
  { reason: 'http-error', route: () => ({ status: 500 }) },
  { reason: 'http-error', route: () => ({ status: 403 }) },
  { reason: 'blocked-page', route: challenge },
  { reason: 'blocked-page', route: loginForm },
];
/** What all pages may answer for a night. */
const BAD_NIGHTS = [
  ...Object.entries(BAD_PAGES).flatMap(([name, route]) => (name.includes('noindex') ? [] : route)),
  () => ({ status: 404 }),
  () => ({ status: 403 }),
];

const endOf = ({ story, wording }) => `Story ${letters(story)} wording ${letters(wording)} ends.`;
/** A story in one of its wordings. Two wordings of a story are near-duplicates, and two stories are far apart. */
const textOf = (stored) => `${prose(stored.story, 240)} ${endOf(stored)}`;

/** What no two exported pages have in common. Each page has a title of its own, so `safe` keeps every wording. */
const IDENTITY = { off: (_, path) => path, exact: textOf, safe: textOf, near: ({ story }) => story };

/** What a site serves, and what a corpus that visits it every night should hold. */
class Model {
  /** By path: a text, a status, or the path that it redirects to. */
  served = new Map();
  /** By path: the last good text, or the reason for having none. */
  stored = new Map();
  erased = [];
  /** The paths whose records may have been lost, and that have not been served since. */
  doubtful = new Set();
  /** By path: the answer that the gate has last withheld. */
  doubted = new Map();
  edition = 0;

  routes(failing, night) {
    const routeOf = ([path, now]) => {
      if (failing.has(path)) return failing.get(path).route(path);
      if (now.to) return redirect(now.to);
      return now.status
        ? now
        : page(path, [], { text: textOf(now), footer: now.stamped ? `Made on day ${night}` : '' });
    };
    const front = page('/', ['/private', ...this.served.keys()], { footer: `Edition ${this.edition}` });
    return { '/': front, ...Object.fromEntries([...this.served].map((entry) => [entry[0], routeOf(entry)])) };
  }

  /** The gate may doubt a text that other pages show too, or a redirect to one, but not the same answer twice. */
  #doubt(path, now) {
    const isShared =
      'to' in now || [...this.served].some(([other, { story }]) => other !== path && story === now.story);
    expect([isShared, this.doubted.get(path) === now], path).toEqual([true, false]);
    this.doubted.set(path, now);
  }

  visit(failing, wasAsked, isWithheld) {
    this.doubtful.delete('/');
    for (const [path, now] of this.served) {
      const before = this.stored.get(path);
      const isDue = !['forgotten', 'redirect', 'gone', 'unknown'].includes(before);
      // A page that is gone or has moved is asked for only now and then. Any other must be, every night.
      expect(wasAsked(path) || !isDue, path).toBe(true);
      if (!wasAsked(path)) continue;
      if (!now.status && !failing.has(path) && isWithheld(path)) {
        this.#doubt(path, now);
        if (!before?.story) this.stored.set(path, 'not-reached');
        continue;
      }
      this.doubted.delete(path);
      if (failing.has(path)) this.stored.set(path, before?.story ? before : failing.get(path).reason);
      else this.stored.set(path, now.to ? 'redirect' : now.status ? 'gone' : now);
      if (!failing.has(path)) this.doubtful.delete(path);
    }
  }

  /** The gate guards documents. Any other page takes a bad night's answer as it comes. */
  visitOnBadNight() {
    for (const [path, stored] of this.stored)
      if (!stored.story && stored !== 'forgotten') this.stored.set(path, 'unknown');
  }

  texts() {
    return [...this.stored].filter(([, stored]) => stored.story);
  }

  forget(path) {
    const text = textOf(this.stored.get(path));
    this.erased.push(text);
    return this.texts().flatMap(([copy, stored]) => (textOf(stored) === text ? copy : []));
  }
}

/** Every story that the model holds is in the export, so no document leaves unless its page really went. */
function expectModel(space, site, model, dedup, wasExported) {
  const [documents, drops] = [timeless(space.documents()), space.drops()];
  const accounted = [...space.documents(), ...drops].map(({ url }) => url);
  expect(accounted.sort()).toEqual(['/', '/private', ...model.stored.keys()].map(site.url).sort());
  expect(documents[site.url()].text).toBe(prose('/'));
  for (const { opt_outs } of Object.values(documents)) expect(opt_outs).toEqual(['content-signal:ai-train']);

  const identities = new Set();
  for (const [path, stored] of model.stored) {
    const drop = drops.find(({ url }) => url === site.url(path));
    // Only an exported page has a text to stand in for its lost record.
    if (drop && model.doubtful.has(path) && !wasExported(path)) continue;
    if (!stored.story) expect([drop?.reason], path).toEqual([stored === 'unknown' ? expect.any(String) : stored]);
    else if (model.erased.includes(textOf(stored))) expect(drop?.reason, path).toBe('forgotten');
    else if (drop) {
      expect(drop.reason, path).toMatch('duplicate');
      const kept = documents[drop.duplicate_of].text;
      expect(kept, path).toContain(prose(stored.story, 240));
      expect(drop.reason, path).toBe(kept === textOf(stored) ? 'duplicate' : 'near-duplicate');
    } else {
      const identity = IDENTITY[dedup](stored, path);
      expect([documents[site.url(path)].text, identities.has(identity)], path).toEqual([textOf(stored), false]);
      identities.add(identity);
    }
  }
}

/**
 * Random nights, each of which must end as the model, the oracle, a replay and the change files say. `afterNight` gets the
 * workspace, its chunks and the last sentence of each forgotten text, to check an output of its own.
 */
export async function liveNights({ dedup, length, seed, afterNight = async () => {} }) {
  const next = random(`${seed} ${dedup}`);
  const pick = (list) => list[Math.floor(next() * list.length)];
  const [site, space, model] = [await serveSite({}, { etags: true }), nights(), new Model()];
  const endpoint = await serveEmbeddings();
  const embedding = { embed: endpoint.url, embedModel: 'small' };
  const forgottenEnds = [];
  let count = 0;
  const fresh = () => ({ story: ++count, wording: 0, stamped: next() < 0.3 });
  const anyPath = () => pick([...model.served.keys()]);
  const anyText = () => pick([...model.served.values()].filter(({ story }) => story)) ?? fresh();
  const add = (content) => {
    const path = `/${letters(model.served.size)}`;
    model.served.set(path, content);
    model.edition++;
    return path;
  };
  const events = [
    () => add(fresh()),
    () => add(fresh()),
    () => add(anyText()),
    () => add({ ...anyText(), wording: ++count }),
    () => model.served.set(anyPath(), fresh()),
    () => model.served.set(anyPath(), fresh()),
    () => model.served.set(anyPath(), anyText()),
    () => model.served.set(anyPath(), { ...anyText(), wording: ++count }),
    () => model.served.set(anyPath(), { status: pick([404, 410]) }),
    () => model.served.set(anyPath(), { to: next() < 0.5 ? add(anyText()) : add(fresh()) }),
  ];
  // A page that redirects to a wall keeps its version, which the model leaves to the tests of logins.
  const failuresOf = (path) =>
    [...model.served.values()].some(({ to }) => to === path) ? FAILURES.slice(0, 2) : FAILURES;
  for (let page = 0; page < 36; page++) add(fresh());

  /** Damages one file, and gives its folder. */
  const damageAFile = () => {
    const folder = pick([
      'raw',
      'raw',
      'changes',
      'export',
      'extracted',
      'catalog.db',
      'catalog.db',
      'cache',
      'state.db',
      'lock.db',
    ]);
    const name = pick(filesIn(space.corpus).filter((file) => file.split('/')[0] === folder));
    if (name)
      pick([DAMAGE.empty, DAMAGE['cut in half'], ...(folder === 'changes' ? [] : [rmSync])])(join(space.corpus, name));
    return folder;
  };

  // The index and the vectors have dice of their own, so they may be damaged in the same night as another file.
  const nextOfOutputs = random(`${seed} ${dedup} outputs`);
  const damageAnOutput = () => {
    const choose = (list) => list[Math.floor(nextOfOutputs() * list.length)];
    const name = choose(['search.db', 'vectors.db', null, null]);
    if (name) choose([DAMAGE.empty, DAMAGE['cut in half'], rmSync])(join(space.corpus, name));
    return name;
  };

  let index = {};
  let embedded = new Set();
  let damaged = null;
  let damagedOutput = null;
  let knowsRules = false;
  for (let night = 0; night < length; night++) {
    let isBad = Object.keys(index).length >= GUARDED && next() < 0.2;
    // Events 4 to 8 add no page.
    const isFull = [...model.stored.values()].filter((stored) => stored !== 'forgotten').length >= MOST_PAGES;
    for (let left = night > 0 && next() < 0.85 ? 6 : 0; left > 0; left--) pick(isFull ? events.slice(4, 9) : events)();
    const failing = new Map(
      [...model.served.keys()].flatMap((path) => (next() < 0.1 ? [[path, pick(failuresOf(path))]] : [])),
    );
    const routes = model.routes(failing, night);
    const instead = pick(BAD_NIGHTS);
    if (isBad) for (const path of Object.keys(routes)) routes[path] = instead(path);
    const robots = night > 0 && next() < 0.3 ? pick(ROBOTS_OUTAGES) : ROBOTS;
    site.routes = { ...routes, '/robots.txt': robots };
    // A state that was built again knows that there were rules, and not which. So nothing may be asked for.
    knowsRules = robots === ROBOTS || (knowsRules && damaged !== 'state.db');
    isBad ||= !knowsRules;
    const ahead = next() < 0.15 ? 365 : 0;
    space.pass(31 + ahead);
    site.requests.length = 0;
    const files = night > 0 ? readdirSync(join(space.corpus, 'changes')).filter((name) => name !== 'chunks').length : 0;
    const { problems } = await (night === 0
      ? space.crawl(site.url(), { format: 'jsonl', chunk: 128, dedup, threshold: THRESHOLD, ...embedding })
      : space.recrawl(embedding));
    space.pass(-ahead);
    const asked = site.pages();
    const doubtful = (damaged === 'changes' ? ['/', ...model.served.keys()] : [...model.doubtful]).map(site.url);
    if (damaged === 'state.db') model.doubted.clear();
    if (isBad) model.visitOnBadNight();
    else {
      // A page that had no version to go back to waits for its next answer.
      const isTakenBack = (entry) => isWithheld(entry) || entry.status === 'pending';
      const withheld = new Set(space.pages().flatMap((entry) => (isTakenBack(entry) ? entry.url : [])));
      model.visit(
        failing,
        (path) => asked.includes(path),
        (path) => withheld.has(site.url(path)),
      );
    }
    expect([problems.length, asked.includes('/private')], problems[0]).toEqual([Number(isBad), false]);

    // The change file holds the difference. Only after damage does it repeat what was announced before.
    const now = timeless(space.documents());
    const differing = Object.keys({ ...index, ...now }).filter(
      (url) => JSON.stringify(index[url]) !== JSON.stringify(now[url]),
    );
    const announced = space
      .changes()
      .slice(files)
      .flat()
      .map(({ url }) => url);
    const isRepeated = (url) => (damaged === 'changes' && !(url in index)) || (doubtful.includes(url) && url in now);
    expect(announced.filter((url) => differing.includes(url) || !isRepeated(url)).sort()).toEqual(differing.sort());
    if (isBad) expect(differing).toEqual([]);

    // Only a text without a vector is sent, and only once.
    const texts = new Set(exportedChunks(space).map(({ text }) => text));
    const due = [...texts].filter((text) => damagedOutput === 'vectors.db' || !embedded.has(text));
    expect(endpoint.take().sort(), `after damage to ${damaged} and ${damagedOutput}`).toEqual(due.sort());
    expectVectors(space, exportedChunks(space));

    if (next() < 0.3) {
      const [path, stored] = pick(model.texts());
      const { forgotten } = await space.forget(site.url(path));
      // A copy whose record may be lost has no text by which to know it.
      const copies = model.forget(path).filter((own) => !model.doubtful.has(own) || site.url(own) in now);
      expect(forgotten).toEqual(expect.arrayContaining(copies.map(site.url)));
      for (const url of forgotten) model.stored.set(new URL(url).pathname, 'forgotten');
      expect(filesWith(space.corpus, textOf(stored))).toEqual([]);
      // Another wording of the story may stay. Only the last sentence is this text's own, and no chunk splits it.
      expect(filesWith(space.corpus, endOf(stored))).toEqual([]);
      forgottenEnds.push(endOf(stored));
    }
    if (next() < 0.2) expect((await space.compact()).changes.file).toBe(null);

    expectModel(space, site, model, dedup, (path) => site.url(path) in index);
    expectOracle(space, { dedup, threshold: THRESHOLD }, `night ${night}`);
    index = timeless(space.documents());
    expect(applied(space)).toEqual(index);
    const chunks = exportedChunks(space);
    expect(appliedChunks(space)).toEqual(byId(chunks));
    expect(chunks.map(({ text }) => text).join(' ')).toBe(
      space
        .documents()
        .map(({ text }) => text)
        .join(' '),
    );
    await expectEqualToReplay(space);
    expect(byId(indexedChunks(space))).toEqual(byId(chunks));
    // `forget` has no endpoint. So a copy that it lets into the export waits for the next night.
    embedded = new Set(chunks.map(({ text }) => text).filter((text) => texts.has(text)));
    expectVectors(
      space,
      chunks.filter(({ text }) => embedded.has(text)),
    );
    await afterNight({ space, chunks, forgottenEnds });

    damaged = next() < 0.5 ? damageAFile() : null;
    damagedOutput = damageAnOutput();
    if (damaged === 'raw') model.doubtful = new Set(['/', ...model.served.keys()]);
    if (!damaged && next() < 0.4) rmSync(join(space.corpus, pick(['cache', 'extracted'])), { recursive: true });
  }
}
