import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { redirect, serveSite } from '../support/site.ts';
import { page, prose, random } from '../support/text.ts';
import { applied, expectEqualToReplay, filesWith, letters, nights, timeless } from './support.ts';

/** CORPUSMILL_NIGHTS and CORPUSMILL_SEED give a longer or another history. */
const NIGHTS = Number(process.env.CORPUSMILL_NIGHTS ?? 12);
const SEED = process.env.CORPUSMILL_SEED ?? 'nights';

/** A story in one of its wordings. Two wordings of a story are near-duplicates, and two stories are far apart. */
const textOf = ({ story, wording }) => `${prose(story, 240)} Story ${letters(story)} wording ${letters(wording)} ends.`;

/** What a site serves, and what a corpus that visits it every night should hold. */
class Model {
  /** By path: a text, a status, or the path that it redirects to. */
  served = new Map();
  /** By path: the last good text, or the reason for having none. */
  stored = new Map();
  erased = [];
  edition = 0;

  routes(down, night) {
    const routeOf = ([path, now]) => {
      if (down.has(path)) return { status: 500 };
      if (now.to) return redirect(now.to);
      return now.status ? now : page('', [], { text: textOf(now), footer: now.stamped ? `Made on day ${night}` : '' });
    };
    const front = page('/', [...this.served.keys()], { footer: `Edition ${this.edition}` });
    return { '/': front, ...Object.fromEntries([...this.served].map((entry) => [entry[0], routeOf(entry)])) };
  }

  visit(down, frontChanged) {
    for (const [path, now] of this.served) {
      const before = this.stored.get(path);
      if (before === 'forgotten' || before === 'redirect' || (before === 'gone' && !frontChanged)) continue;
      if (down.has(path)) this.stored.set(path, before?.story ? before : 'http-error');
      else this.stored.set(path, now.to ? 'redirect' : now.status ? 'gone' : now);
    }
  }

  texts() {
    return [...this.stored].filter(([, stored]) => stored.story);
  }

  forget(path) {
    const text = textOf(this.stored.get(path));
    const copies = this.texts().filter(([, stored]) => textOf(stored) === text);
    for (const [copy] of copies) this.stored.set(copy, 'forgotten');
    this.erased.push(text);
    return copies.map(([copy]) => copy);
  }
}

function expectModel(space, site, model) {
  const [documents, drops] = [timeless(space.documents()), space.drops()];
  const accounted = [...space.documents(), ...drops].map(({ url }) => url);
  expect(accounted.sort()).toEqual(['/', ...model.served.keys()].map(site.url).sort());

  const stories = new Set();
  for (const [path, stored] of model.stored) {
    const drop = drops.find(({ url }) => url === site.url(path));
    if (!stored.story) expect(drop?.reason, path).toBe(stored);
    else if (model.erased.includes(textOf(stored))) expect(drop?.reason, path).toBe('forgotten');
    else if (drop) {
      const kept = documents[drop.duplicate_of].text;
      expect(kept, path).toContain(prose(stored.story, 240));
      expect(drop.reason, path).toBe(kept === textOf(stored) ? 'duplicate' : 'near-duplicate');
    } else {
      expect([documents[site.url(path)].text, stories.has(stored.story)], path).toEqual([textOf(stored), false]);
      stories.add(stored.story);
    }
  }
}

test(`${NIGHTS} random nights each end as the model, a replay and the change files say`, {
  timeout: 60_000 * NIGHTS,
}, async () => {
  const next = random(SEED);
  const pick = (list) => list[Math.floor(next() * list.length)];
  const [site, space, model] = [await serveSite({}, { etags: true }), nights(), new Model()];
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
    () => add(anyText()),
    () => add({ ...anyText(), wording: ++count }),
    () => model.served.set(anyPath(), fresh()),
    () => model.served.set(anyPath(), fresh()),
    () => model.served.set(anyPath(), anyText()),
    () => model.served.set(anyPath(), { ...anyText(), wording: ++count }),
    () => model.served.set(anyPath(), { status: pick([404, 410]) }),
    () => model.served.set(anyPath(), { to: next() < 0.5 ? add(anyText()) : add(fresh()) }),
  ];
  for (let page = 0; page < 12; page++) add(fresh());

  let [index, edition] = [{}, -1];
  for (let night = 0; night < NIGHTS; night++) {
    for (let left = night > 0 && next() < 0.85 ? 6 : 0; left > 0; left--) pick(events)();
    const down = new Set([...model.served.keys()].filter(() => next() < 0.1));
    site.routes = model.routes(down, night);
    space.pass(31);
    const files = space.changes().length;
    const { problems } = await (night === 0 ? space.crawl(site.url(), { format: 'jsonl' }) : space.recrawl());
    model.visit(down, edition !== model.edition);
    edition = model.edition;
    expect(problems).toEqual([]);

    // The change file holds the difference, and no more.
    const now = timeless(space.documents());
    const differing = Object.keys({ ...index, ...now }).filter(
      (url) => JSON.stringify(index[url]) !== JSON.stringify(now[url]),
    );
    expect(
      space
        .changes()
        .slice(files)
        .flat()
        .map(({ url }) => url)
        .sort(),
    ).toEqual(differing.sort());

    if (next() < 0.3) {
      const [path, stored] = pick(model.texts());
      const { forgotten } = await space.forget(site.url(path));
      expect(forgotten).toEqual(expect.arrayContaining(model.forget(path).map(site.url)));
      expect(filesWith(space.corpus, textOf(stored))).toEqual([]);
    }
    if (next() < 0.2) expect((await space.compact()).changes.file).toBe(null);
    if (next() < 0.3) rmSync(join(space.corpus, pick(['cache', 'state.db', 'extracted'])), { recursive: true });

    index = timeless(space.documents());
    expectModel(space, site, model);
    expect(applied(space)).toEqual(index);
    await expectEqualToReplay(space);
  }
});
