// Takes the results of visits into the catalog. Each page that gains or loses a version is then decided again.

import type { Catalog, CatalogRun } from '../catalog/catalog.ts';
import type { VersionRow } from '../catalog/schema.ts';
import { cachePath, readCached } from '../corpus/files/cache.ts';
import { type Part, versionAt, versionsOf } from '../corpus/records/parts.ts';
import type { VisitResults } from './results.ts';

const OF_SEGMENT = 'id between ? and ?';

function undecide(catalog: Catalog, segment: number): void {
  const known = `select url from versions cross join pages using (url) where ${OF_SEGMENT}`;
  catalog.run(`insert or ignore into undecided ${known}`, ...versionsOf(segment));
}

function unload(catalog: Catalog, segment: number): void {
  if (catalog.run('delete from parts where segment = ?', segment) === 0) return;
  undecide(catalog, segment);
  catalog.run(`delete from versions where ${OF_SEGMENT}`, ...versionsOf(segment));
  catalog.set('ocr swept', false);
}

function facetsId(catalog: Catalog, value: string): number {
  catalog.run('insert or ignore into facets (value) values (?)', value);
  return catalog.value('select id from facets where value = ?', value) as number;
}

export function loadPart({ layout, catalog }: CatalogRun, part: Part): Promise<void> {
  const { facets, versions } = readCached<VisitResults>(cachePath(layout, 'visit', part.name));
  return catalog.transaction(() => {
    unload(catalog, part.segment);
    const ids = facets.map((value) => facetsId(catalog, value));
    const rows = versions.map(
      ({ cutFrom: _, ...row }, line): VersionRow =>
        Object.assign(row, { id: versionAt(part.segment, line), facets: ids[row.facets] }),
    );
    catalog.insert('versions', rows);
    catalog.insert('parts', [part]);
    undecide(catalog, part.segment);
  });
}

/** Takes out the parts whose segments have left `raw/`. */
export function unloadOthers({ catalog }: CatalogRun, present: { segment: number }[]): Promise<void> {
  const segments = new Set(present.map(({ segment }) => segment));
  return catalog.transaction(() => {
    for (const { segment } of catalog.parts()) if (!segments.has(segment)) unload(catalog, segment);
    if (catalog.setting('ocr swept') === false)
      catalog.run(
        'delete from facets where id not in (select facets from versions union select facets from documents_log where facets is not null)',
      );
  });
}
