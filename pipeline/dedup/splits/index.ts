// `--split`. A new document goes where its near copies are, or else where its hash says, and stays there. Copies that
// dedup drops take part too: one may come to stand in for its original, and two that are not alike may both be like it.

import { setImmediate } from 'node:timers/promises';
import type { CatalogRun } from '../../catalog/catalog.ts';
import { LOT } from '../../catalog/pages.ts';
import { sharesOf, TRAIN } from '../../options/training.ts';
import { Bands, bandNames, SAME_WORDS } from '../bands.ts';
import { Buckets } from '../buckets.ts';
import { ESTIMATE_MARGIN, estimate, MOST_VERIFIED } from '../compare.ts';
import { jaccard } from '../shingles.ts';
import { VersionTexts } from '../version-texts.ts';
import { isSameKey } from '../wording.ts';
import { Families } from './families.ts';
import { type Settled, storeSplits } from './stored.ts';

const BATCH = 4096;

/** A candidate whose text has yet to be held against the splits. An edited one has its `split` already. */
type Due = Pick<Settled, 'url' | 'text'> & { version: number; split: string | null; lot: string };

/** Budgets and families go by a lot's first digits, so these go by its last. */
function splitByLot(lot: string, shares: [string, number][]): string {
  let rest = Number.parseInt(lot.slice(-12), 16) / 16 ** 12;
  for (const [name, share] of shares) {
    rest -= share;
    if (rest < 0) return name;
  }
  return TRAIN;
}

/** Puts the due pages that share a bucket with any other version into families, and notes which of them bridge two splits. */
async function findFamilies(run: CatalogRun, families: Families): Promise<Map<number, number>> {
  const { catalog, options, signal } = run;
  const { threshold } = options;
  const bands = new Bands(catalog);
  const rowsOf = function* (): Generator<number> {
    for (const { version } of catalog.each<Due>('select version from due')) yield bands.rowOf(version);
  };
  const columns = [SAME_WORDS, ...bandNames(threshold).map((name): [string] => [name])];
  const buckets = new Buckets(bands, columns, Int32Array.from(rowsOf()));

  const versions: number[] = [];
  const add = (version: number, split: string | null, lot = ''): number => {
    versions.push(version);
    return families.add(split, lot);
  };
  // The earlier texts of a page count too, and those of one that is gone: a model may have seen them.
  const settled = `select versions.id, split from json_each(?) as own cross join versions on versions.id = own.value cross join splits using (url)
    where not (bridges and instr(text, substr(content_hash, 1, 16))) and versions.id not in (select version from due)`;
  for (const some of bands.versionsWhere((row) => buckets.has(row))) {
    for (const { id, split } of catalog.all<{ id: number; split: string }>(settled, JSON.stringify(some)))
      buckets.keep(bands.rowOf(id), add(id, split));
  }

  const texts = new VersionTexts(catalog.layout, catalog.parts());
  /** One near copy from each family that would tell a member something new. */
  const kinOf = (member: number, others: Set<number>): number[] => {
    const own = texts.of(versions[member]);
    const split = families.splitOf(member);
    const likely = [...others]
      .filter((other) => split === null || families.splitOf(other) !== split)
      .map((other) => ({ other, guess: estimate(own, texts.of(versions[other])) }))
      .filter(({ guess }) => guess >= threshold - ESTIMATE_MARGIN)
      .sort((a, b) => b.guess - a.guess || a.other - b.other);
    const kin = new Map<string | number, number>();
    let misses = 0;
    for (const { other } of likely) {
      const family = families.splitOf(other) ?? families.rootOf(other);
      if (kin.has(family)) continue;
      const theirs = texts.of(versions[other]);
      const similarity = (): number => jaccard(texts.wordsOf(versions[member]), texts.wordsOf(versions[other]));
      if (isSameKey(own.words, theirs.words) || similarity() >= threshold) kin.set(family, other);
      else if (++misses >= MOST_VERIFIED) break;
    }
    return [...kin.values()];
  };

  const members = new Map<number, number>();
  const bridges: number[] = [];
  try {
    for (const { version, split, lot } of catalog.each<Due>('select * from due order by split is null, version')) {
      const row = bands.rowOf(version);
      if (!buckets.has(row)) continue;
      if (members.size % BATCH === 0) await setImmediate(undefined, { signal });
      const member = add(version, split, lot);
      members.set(version, member);
      const kin = kinOf(member, buckets.keptBeside(row, new Set()));
      const splits = new Set([member, ...kin].flatMap((own) => families.splitOf(own) ?? []));
      if (splits.size > 1) bridges.push(version);
      else {
        for (const other of kin) families.join(member, other);
        buckets.keep(row, member);
      }
    }
  } finally {
    texts.close();
  }
  catalog.run('update due set bridges = 1 where version in (select value from json_each(?))', JSON.stringify(bridges));
  return members;
}

/** Gives each due page its row in `settled`. */
async function settleDue(run: CatalogRun): Promise<void> {
  const { catalog, options } = run;
  const families = new Families();
  const members = await findFamilies(run, families);
  const shares = sharesOf(options.split);
  let batch: Settled[] = [];
  for (const { version, url, text, split, lot, bridges } of catalog.each<Due & Settled>('select * from due')) {
    const member = members.get(version);
    const [found, drawn] = member === undefined ? [split, lot] : [families.splitOf(member), families.lotOf(member)];
    if (batch.push({ url, split: found ?? splitByLot(drawn, shares), text, bridges }) < BATCH) continue;
    catalog.insert('settled', batch);
    batch = [];
  }
  catalog.insert('settled', batch);
}

/** Gives a split to each candidate that the filter has just decided, or drops it. It needs the bands, and comes before the walk. */
export function settleSplits(run: CatalogRun): Promise<void> {
  const { catalog, options } = run;
  const text = `substr(content_hash, 1, 16) || ' ${options.threshold}'`;
  const waiting = 'url in unlogged and compared is not null and split is null';
  return catalog.transaction(async () => {
    if (!catalog.get('select 1 from unlogged')) return;
    catalog.exec(`
      create temp table due (version integer primary key, url text, text text, split text, lot text, bridges integer);
      create temp table settled (url text, split text, text text, bridges integer);
      insert into due select compared, pages.url, ${text}, splits.split, ${LOT}, 0
        from unlogged cross join pages using (url) cross join versions on id = compared left join splits using (url)
        where pages.split is null and splits.text is not ${text};
      -- What a filter drops is not signed, so its near copies do not find it meanwhile.
      insert into settled select splits.url, splits.split, null, 0
        from unlogged cross join pages using (url) cross join versions on id = current cross join splits using (url)
        where not passed and splits.text is not null`);
    if (catalog.get('select 1 from due')) await settleDue(run);
    await storeSplits(run, 'settled');
    catalog.exec(`
      update pages set failure = 'bridges-splits', failure_detail = 'it has near copies in another split',
        (cited, compared, rank, overlay, source, digest, chunks_digest, opt_outs_unknown) = (null, null, null, null, null, null, null, null)
        where ${waiting} and (select bridges from splits where splits.url = pages.url);
      update pages set (split, overlay) = (select split, json_set(overlay, '$.split', split) from splits where splits.url = pages.url)
        where ${waiting};
      drop table due;
      drop table settled`);
  });
}
