// A busy machine is no fault of a page that ran past a limit. So its last good text stays, and the next run tries again.

import type { Catalog, CatalogRun } from '../catalog/catalog.ts';
import { lastExported } from '../catalog/log.ts';
import type { VersionRow } from '../catalog/schema.ts';
import { visitAgain } from '../catalog/tries.ts';
import { counted } from '../corpus/counted.ts';
import { sha256 } from '../corpus/records/document.ts';
import { segmentOf } from '../corpus/records/parts.ts';
import { DOCUMENT_LIMITS } from '../corpus/run/units.ts';
import type { StandIns } from './plan.ts';

type Overrun = Pick<VersionRow, 'id' | 'url'>;

const toRetry = (catalog: Catalog): Overrun[] =>
  catalog.all('select id, url from versions where retries = 1 order by id');

export function retryOverruns({ catalog }: CatalogRun): void {
  visitAgain(
    catalog,
    toRetry(catalog).map(({ id }) => segmentOf(id)),
  );
}

/** Also has their segments visited again. */
export async function findStandIns({ catalog }: CatalogRun): Promise<StandIns> {
  const failed = catalog.all<Overrun>(
    `select id, url from versions as own where retries is not null and content_hash = ?
      and id = (select max(id) from versions where url = own.url)`,
    sha256(''),
  );
  const exported = await lastExported(catalog, new Set(failed.map(({ url }) => url)));
  const standIns: StandIns = new Map();
  for (const { id, url } of failed) {
    const document = exported.get(url);
    if (document?.text) standIns.set(segmentOf(id), { ...standIns.get(segmentOf(id)), [url]: document });
  }
  visitAgain(catalog, standIns.keys());
  return standIns;
}

export function noticeOverruns({ catalog, emit }: CatalogRun): void {
  const pages = toRetry(catalog);
  if (pages.length === 0) return;
  const message =
    `${counted(pages.length, 'page')} took over ${DOCUMENT_LIMITS.seconds} s to extract or stopped the converter, such as ${pages[0].url}. ` +
    'Those that were exported keep their last good text, and the next run tries again.';
  emit({ type: 'notice', code: 'extraction-limit', message });
}
