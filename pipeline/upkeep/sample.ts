// The command `sample`. It takes no lock and writes nothing, so it works beside a run.

import { existsSync } from 'node:fs';
import type { Catalog } from '../catalog/catalog.ts';
import { openLog, outOfStep, PLACE, type Place } from '../catalog/log.ts';
import { citedCoverage, fatesOf, remarksOf } from '../catalog/pages.ts';
import type { Remarks, VersionRow } from '../catalog/schema.ts';
import { sourceOf } from '../catalog/sources.ts';
import { type Config, requireConfig } from '../corpus/config.ts';
import { codeOf } from '../corpus/errors.ts';
import { type Layout, layoutOf } from '../corpus/files/layout.ts';
import { readJsonLines } from '../corpus/files/lines.ts';
import { COVERAGE } from '../corpus/records/coverage.ts';
import { type Document, sha256 } from '../corpus/records/document.ts';
import { type Scores, unpacked } from '../corpus/records/measures.ts';
import { hashesIn } from '../corpus/records/page-list.ts';
import type { Drop, Reason } from '../corpus/records/reasons.ts';
import { maskOf } from '../masks/index.ts';
import { storedSettings } from '../options/settings.ts';

export interface SampleRequest {
  limit: number;
  seed: number;
  /** Without one, the exported documents are drawn from. */
  reason?: Reason | null;
  source?: string | null;
}

export interface Sampled
  extends Omit<Drop, 'reason'>,
    Pick<Document, 'source' | 'split' | 'title' | 'language' | 'language_score' | 'quality_flags'> {
  reason: Reason | null;
  /** All that `--require` can name, whether or not they are exported. */
  scores: Scores;
  /** Null for a page that was not fetched, gave no text or is forgotten. */
  text: string | null;
}

/** A page that was drawn. `version` has its text, if it has any. */
type Drawn = Pick<Sampled, keyof Drop | 'source' | 'split'> & { version: number | null };

// A draw goes round the ring of the pages' hashes, from a point that the seed gives. So it stays much the same from night to night.

function drawKept(catalog: Catalog, { limit, source = null }: SampleRequest, point: string): Drawn[] {
  const drawn = `select url, split, ${PLACE} from documents_log as log where position in (
    select position from documents_log where facets is not null ${source === null ? '' : 'and source = ?3'}
    order by id < ?1, id limit ?2) order by id < ?1, id`;
  const rows = catalog.all<Place & Pick<Drawn, 'url' | 'split'>>(
    drawn,
    point,
    limit,
    ...(source === null ? [] : [source]),
  );
  if (rows.some(({ is_there }) => !is_there)) throw outOfStep(catalog);
  const kept = { reason: null, detail: null, duplicate_of: null, similarity: null };
  return rows.map(({ url, source, split, cited }) => ({ url, ...kept, source, split, version: cited }));
}

function drawDropped(catalog: Catalog, config: Config, request: SampleRequest, point: string): Drawn[] {
  const drawn: Drawn[] = [];
  for (const side of ['>=', '<']) {
    const clauses = `where reason = ? and lot ${side} ? order by lot, url`;
    for (const { page, drop } of fatesOf(catalog, clauses, request.reason as Reason, Number.parseInt(point, 16))) {
      const source = sourceOf(config, page);
      if (request.source && source !== request.source) continue;
      const current = catalog.value<number>(
        "select current from pages where url = ? and reason != 'forgotten'",
        page.url,
      );
      if (drawn.push({ ...(drop as Drop), source, split: null, version: current ?? null }) === request.limit)
        return drawn;
    }
  }
  return drawn;
}

/** The URLs and the texts' hashes. After a `forget` that was killed, the catalog still has them. */
async function forgottenIn(layout: Layout): Promise<Set<string>> {
  type Entry = { url: string; erased: string | null };
  const forgotten = new Set<string>();
  for await (const entries of existsSync(layout.forgotten) ? readJsonLines<Entry>(layout.forgotten) : [])
    for (const { url, erased } of entries) for (const own of [url, ...hashesIn(erased)]) forgotten.add(own);
  return forgotten;
}

interface Scored extends Pick<Remarks, 'carried' | 'scores'> {
  measures?: string | null;
  coverage?: number | null;
}

function scoredAt(catalog: Catalog, version: number): Scored {
  type Row = Pick<VersionRow, 'measures'> & { coverage: number | null };
  const row = `select measures, ${citedCoverage('own')} as coverage from versions as own where id = ?`;
  return { ...remarksOf(catalog, version), ...catalog.get<Row>(row, version) };
}

function scoresOf({ measures = null, coverage = null, carried, scores }: Scored): Scores {
  return { ...unpacked(measures), ...carried, ...(coverage !== null && { [COVERAGE]: coverage }), ...scores };
}

export async function sample(corpus: string, request: SampleRequest): Promise<Sampled[]> {
  const layout = layoutOf(corpus);
  const config = requireConfig(layout);
  // A run that stored a mask may not have got to all texts.
  const mask = maskOf(storedSettings(config));
  const shown = (text: string | null | undefined): string | null => (text ? (mask?.(text) ?? text) : null);
  const forgotten = await forgottenIn(layout);
  const point = sha256(String(request.seed)).slice(0, 8);
  const catalog = openLog(layout);
  try {
    const reader = catalog.reader();
    const drawn = request.reason ? drawDropped(catalog, config, request, point) : drawKept(catalog, request, point);
    const passedOver = drawn.flatMap(({ version }) => (remarksOf(catalog, version).skipped ? [version as number] : []));
    const { extractVersions } = passedOver.length > 0 ? await import('./unextracted.ts') : {};
    const made = await extractVersions?.(layout, storedSettings(config), passedOver);
    return drawn.map(({ version, ...fate }): Sampled => {
      const fresh = made?.get(version as number);
      const stored = version === null || forgotten.has(fate.url) ? null : (fresh?.document ?? reader.document(version));
      const hashes = [stored?.content_hash, remarksOf(catalog, version).unstripped];
      const document = stored?.text && !hashes.some((hash) => hash && forgotten.has(hash)) ? stored : null;
      return {
        ...fate,
        detail: shown(fate.detail),
        title: shown(document?.title),
        language: document?.language ?? null,
        language_score: document?.language_score ?? null,
        quality_flags: document?.quality_flags ?? [],
        scores: document ? scoresOf(fresh ?? scoredAt(catalog, version as number)) : {},
        text: shown(document?.text),
      };
    });
  } catch (error) {
    throw codeOf(error) === 'ENOENT' ? outOfStep(catalog) : error;
  } finally {
    catalog.close();
  }
}

/** What there is to draw from, for when a draw gives nothing. */
export function choicesIn(corpus: string): Record<'reasons' | 'sources', string[]> {
  const catalog = openLog(layoutOf(corpus));
  const namesOf = (column: string): string[] =>
    catalog
      .all<{ name: string }>(`select distinct ${column} as name from pages where name is not null order by 1 limit 50`)
      .map(({ name }) => name);
  try {
    return { reasons: namesOf('reason'), sources: namesOf('source') };
  } finally {
    catalog.close();
  }
}
