import { existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { isNoDatabase } from '../corpus/errors.ts';
import { matchesTrailer } from '../corpus/files/checksum.ts';
import { openReadOnly } from '../corpus/files/database.ts';
import { isListIntact, readPageList } from '../corpus/records/page-list.ts';
import type { CrawlRun } from '../crawl/context.ts';
import { reconcileForgotten } from '../crawl/store/forgotten.ts';
import { distrustPageList, publishPageList } from '../crawl/store/publish-page-list.ts';
import { recoverSegments } from '../crawl/store/segment-writer.ts';
import { type Damage, hasTrailers, type Inspection, isReadable, isTouched } from './damage.ts';

const LOST_LIST = 'Restore it from a backup. Or delete it and run corpusmill recrawl, which fetches every page again.';

export function isDatabase(path: string): boolean {
  const database = openReadOnly(path);
  if (!database) return false;
  try {
    return database.prepare('PRAGMA quick_check(1)').get()?.quick_check === 'ok';
  } catch (error) {
    if (isNoDatabase(error)) return false;
    throw error;
  } finally {
    database.close();
  }
}

export function stateDamage(inspection: Inspection): Damage | null {
  const { state: path, pages } = inspection.layout;
  if (!isTouched(inspection, path)) return null;
  // To SQLite, an empty file is an empty database.
  const wasEmptied = statSync(path).size === 0 && existsSync(pages);
  if (!wasEmptied && isDatabase(path)) return null;
  return {
    path,
    problem: 'is no sound database',
    remedy: 'Run corpusmill recrawl, which builds it again from raw/, without the history of attempts.',
    async mend() {
      for (const ending of ['-wal', '-shm']) rmSync(path + ending, { force: true });
      renameSync(path, `${path}.damaged`);
      return 'It is set aside as state.db.damaged, and built again from raw/, without the history of attempts.';
    },
  };
}

export function forgottenListDamage(inspection: Inspection): Damage | null {
  const path = inspection.layout.forgotten;
  if (!isTouched(inspection, path) || matchesTrailer(path)) return null;
  const ifAllLost = 'If that and raw/pages.jsonl.gz are lost too, repeat each forget.';
  return {
    path,
    problem: 'does not match its checksum',
    remedy: `Run corpusmill recrawl, which writes it again from the state database. ${ifAllLost}`,
    async mend() {
      rmSync(path);
      return `The next crawl, recrawl or ingest writes it again from the state database. ${ifAllLost}`;
    },
  };
}

async function publishAgain(run: CrawlRun): Promise<string> {
  const { layout, options, sites } = run;
  const isMended =
    (existsSync(layout.state) || options.database !== null) &&
    (await run.useState(async (state) => {
      if ((await state.meta('run')) === undefined) return false;
      await reconcileForgotten(layout, state);
      await recoverSegments(layout, state);
      await distrustPageList(state);
      await publishPageList(layout, state, sites);
      return true;
    }));
  if (isMended) return 'It is written again from the state database.';
  throw new Error(`${layout.pages} is broken, and there is no state database to write it from. ${LOST_LIST}`);
}

export async function pageListDamage(inspection: Inspection): Promise<Damage | null> {
  const { layout } = inspection;
  if (!isTouched(inspection, layout.pages)) return null;
  const isWhole = await isReadable(async () => {
    if (hasTrailers(inspection)) return isListIntact(layout);
    for await (const _ of readPageList(layout));
  });
  if (isWhole) return null;
  const remedy = `Run corpusmill recrawl, which writes it again from the state database. If that is lost too: ${LOST_LIST}`;
  return { path: layout.pages, problem: 'does not match its checksum', remedy, mend: publishAgain };
}
