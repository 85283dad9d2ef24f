import type { CatalogRun } from '../catalog/catalog.ts';
import { AS_LISTED, census, countOf, fatesOf } from '../catalog/pages.ts';
import { counted } from '../corpus/counted.ts';
import type { PageEntry } from '../corpus/records/page-list.ts';
import { TooLarge } from '../corpus/run/too-large.ts';
import { hasExtension } from '../formats/detect.ts';
import { IMAGES } from '../formats/image.ts';
import { renderRules } from '../options/rendering.ts';
import { Sites } from '../options/sites.ts';

/** An image file is refused for its type only where it was ingested without `--ocr`. */
export function isUnreadImage({ url, reason, source }: PageEntry): boolean {
  return (
    reason === 'unsupported-type' && url === source && IMAGES.some(({ extensions }) => hasExtension(url, extensions))
  );
}

const NAMED_PAGES = 3;

/** Names some pages whose scripts would add to them, unless the user has asked for that already. */
function noticeScripts({ catalog, options, emit }: CatalogRun): void {
  const ruleAt = renderRules(new Sites(options));
  const groups = census(catalog).filter(
    ({ page, remarks }) => (remarks.needsJavaScript || page.reason === 'unrendered') && !ruleAt(page.url),
  );
  const count = countOf(groups, () => true);
  if (count === 0) return;
  const urls = groups
    .slice(0, NAMED_PAGES)
    .flatMap(({ kind }) =>
      catalog.all<{ url: string }>(`select url from pages where kind = ? limit ${NAMED_PAGES}`, kind),
    );
  const named = [...new Set(urls.map(({ url }) => url))].slice(0, NAMED_PAGES).join(' , ');
  const advice = groups.some(({ page }) => !page.source)
    ? '--render auto loads such pages in a browser.'
    : 'A file is read without its scripts. Serve it, and crawl it with --render auto.';
  const message = `Text may be missing from ${counted(count, 'page')} that seem${count === 1 ? 's' : ''} to need JavaScript${count > NAMED_PAGES ? ', such as' : ':'} ${named} . ${advice}`;
  emit({ type: 'notice', code: 'needs-render', message });
}

/** Tells of the text that the corpus lacks, where an option would bring it in. */
export function noticeLosses(run: CatalogRun): void {
  const { catalog, options, emit } = run;
  const groups = census(catalog);
  const tooLarge = new TooLarge();
  for (const { page, drop } of fatesOf(
    catalog,
    `where reason = 'too-large' and current is not null order by ${AS_LISTED}`,
  ))
    tooLarge.add(page.url, drop?.detail ?? null);
  tooLarge.tell(run);

  noticeScripts(run);
  const scans = countOf(groups, ({ remarks }) => remarks.hasUnreadPages);
  const images = countOf(groups, ({ page }) => isUnreadImage(page));
  const unread = [
    ...(scans > 0 ? [`${counted(scans, 'document')} with unread-pages`] : []),
    ...(images > 0 ? [counted(images, 'image file')] : []),
  ].join(' and ');
  const advice =
    options.ocr.length > 0 && images === 0
      ? 'OCR failed there, or ran past a limit.'
      : `${images > 0 ? 'ingest with ' : ''}--ocr LIST reads it, as in --ocr eng.`;
  if (unread) emit({ type: 'notice', code: 'needs-ocr', message: `Text may be missing from ${unread}: ${advice}` });
}
