// The pages that `forget` must think of beside the ones that it is given.

import type { CatalogRun } from '../catalog/catalog.ts';
import type { VersionRow } from '../catalog/schema.ts';
import type { PageRow } from '../crawl/state/schema.ts';
import type { State } from '../crawl/state/state.ts';
import { ESTIMATE_MARGIN, estimate } from '../dedup/compare.ts';
import { jaccard } from '../dedup/shingles.ts';
import { type Signature, signText } from '../dedup/signed.ts';
import { VersionTexts } from '../dedup/version-texts.ts';

const BATCH_URLS = 1024;

/** Sites send their deleted pages to the front page. Those never were the front page. */
function mayHaveBeen(source: string, target: string): boolean {
  const pathOf = (url: string): string => url.replace(/^\w+:\/\/[^/]*/, '');
  const isFront = (url: string): boolean => /^\/(index\.\w+)?$/.test(pathOf(url));
  return !isFront(target) || isFront(source);
}

/** The pages that had a text, and now redirect to one of these: their earlier addresses. */
export async function earlierAddresses(state: State, urls: Iterable<string>): Promise<PageRow[]> {
  const seen = new Set(urls);
  const earlier: PageRow[] = [];
  for (const targets = [...seen]; targets.length > 0; ) {
    const batch = targets.splice(0, BATCH_URLS);
    for (const page of await state.db.selectFrom('pages').selectAll().where('target', 'in', batch).execute()) {
      if (seen.has(page.url) || !mayHaveBeen(page.url, page.target as string)) continue;
      seen.add(page.url);
      targets.push(page.url);
      if (page.first_run !== null) earlier.push(page);
    }
  }
  return earlier;
}

/** The other pages of which some stored version is the same as a version of these, or reaches `--threshold` with one. */
export function lookalikes(
  { catalog, options, signal }: CatalogRun,
  own: number[],
  urls: ReadonlySet<string>,
): string[] {
  const { threshold } = options;
  const found = new Set<string>();
  const [texts, reader] = [new VersionTexts(catalog.layout, catalog.parts()), catalog.reader()];
  // A version that the filters have dropped is signed only here.
  const signed = (version: number, passed = 0): Signature =>
    passed ? texts.of(version) : signText(reader.document(version).text, [0, 0]);
  const ours = own.map((version) => ({ signature: signed(version), words: texts.wordsOf(version) }));
  try {
    for (const { id, url, passed } of catalog.each<VersionRow>('select id, url, passed from versions')) {
      signal.throwIfAborted();
      if (ours.length === 0 || urls.has(url)) continue;
      const other = signed(id, passed);
      const isAlike = ({ signature, words }: (typeof ours)[number]): boolean =>
        estimate(other, signature) >= threshold - ESTIMATE_MARGIN && jaccard(texts.wordsOf(id), words) >= threshold;
      if (ours.some(isAlike)) found.add(url);
    }
  } finally {
    texts.close();
  }
  return [...found];
}
