// The stage `dedup`. It drops what a benchmark or a reference has, then exact copies by hash, and near ones by MinHash
// and LSH. It looks at the candidates that have changed and at their later neighbours, until no fate changes any more.

import type { CatalogRun } from '../catalog/catalog.ts';
import { census, countOf } from '../catalog/pages.ts';
import { NO_OUTCOME } from '../catalog/schema.ts';
import { counted } from '../corpus/counted.ts';
import { stepKey } from '../corpus/files/cache.ts';
import { type Part, versionAt, versionsOf } from '../corpus/records/parts.ts';
import { withoutCredentials } from '../corpus/urls/credentials.ts';
import { dedupMode } from '../options/dedup-mode.ts';
import { sharesOf } from '../options/training.ts';
import { referencesOf } from './against/index.ts';
import { Bands, storeBands } from './bands.ts';
import { benchmarksOf } from './contamination/index.ts';
import { settleSplits } from './splits/index.ts';
import { VersionTexts } from './version-texts.ts';
import { walk } from './walk.ts';

/** A round reads all bands. So a cascade that is longer than this ends sooner in one walk over everything. */
const MOST_ROUNDS = 8;

/** Gives each new part its bands and exclusions. If one of the others has changed or gone, all is to be walked again. */
async function indexParts(run: CatalogRun): Promise<void> {
  const { catalog, options } = run;
  const [leaks, copies] = [await benchmarksOf(run), await referencesOf(run)];
  const keyOf = ({ signed }: Part): string =>
    stepKey('dedup', signed, options.threshold, dedupMode(options), leaks.key, copies.key);
  const parts = catalog.parts();
  const keys = new Set(parts.map(keyOf));
  const indexed = catalog.all<{ segment: number; key: string }>('select * from indexed');
  await catalog.transaction(() => {
    for (const { segment } of indexed.filter(({ key }) => !keys.has(key))) {
      for (const table of ['indexed', 'bands']) catalog.run(`delete from ${table} where segment = ?`, segment);
      catalog.run('delete from exclusions where version between ? and ?', ...versionsOf(segment));
      catalog.set('walk all', true);
    }
  });

  const known = new Set(indexed.map(({ key }) => key));
  const due = parts.filter((part) => !known.has(keyOf(part)));
  const searches = [await leaks.search(due), await copies.search(due)];
  for (const part of due) {
    await catalog.transaction(() => {
      const rows = searches
        .flatMap((foundIn) => foundIn(part))
        .map(({ line, reason, detail, duplicate_of, similarity }) => ({
          version: versionAt(part.segment, line),
          reason,
          detail: withoutCredentials(detail),
          duplicate_of: duplicate_of ?? null,
          similarity: similarity ?? null,
        }));
      catalog.insert('exclusions', rows, 'on conflict do nothing');
      storeBands(catalog, part, options.threshold);
      catalog.insert('indexed', [{ segment: part.segment, key: keyOf(part) }]);
    });
  }
}

async function walkChanges(run: CatalogRun): Promise<void> {
  const { catalog } = run;
  if (catalog.setting('walk all')) {
    catalog.run(`update pages set ${NO_OUTCOME} where copy is not null or note is not null`);
    catalog.run('replace into unwalked select compared from pages where compared is not null');
    catalog.set('walk all', false);
  }
  if (!catalog.get('select 1 from unwalked')) return;
  catalog.run(`
    update pages set (copy, copy_detail, duplicate_of, similarity, note) = (own.reason, own.detail, own.duplicate_of, own.similarity, 'reference')
    from (select url, exclusions.* from unwalked cross join exclusions using (version) cross join versions on id = version) as own
    where pages.url = own.url and compared = own.version`);

  const bands = new Bands(catalog);
  const rowsOf = function* (): Generator<number> {
    for (const { version } of catalog.each<{ version: number }>('select version from unwalked'))
      yield bands.rowOf(version);
  };
  let due: Int32Array = Int32Array.from(dedupMode(run.options) === 'off' ? [] : rowsOf()).filter(
    (row) => row >= 0 && row < bands.rows,
  );
  const texts = new VersionTexts(catalog.layout, catalog.parts());
  try {
    for (let round = 0; due.length > 0; round++) {
      if (round === MOST_ROUNDS) due = new Int32Array(bands.rows).map((_, row) => row);
      due = await walk(run, bands, texts, due, round === 0);
    }
  } finally {
    texts.close();
  }
  catalog.run('delete from unwalked');
}

export async function dedup(run: CatalogRun): Promise<void> {
  await indexParts(run);
  // What the gate is only trying out settles nothing.
  if (sharesOf(run.options.split).length > 0 && !run.proposed) await settleSplits(run);
  await run.catalog.transaction(() => walkChanges(run));
  const otherSubjects = countOf(census(run.catalog), ({ note }) => note === 'other-subject');
  const message = `${counted(otherSubjects, 'page')} dropped as near-duplicate had another title or headline than the page that stays. --dedup safe keeps such pages.`;
  if (otherSubjects > 0) run.emit({ type: 'notice', code: 'other-subjects', message });
}
