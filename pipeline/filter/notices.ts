import type { CatalogRun } from '../catalog/catalog.ts';
import { AS_LISTED, census, countOf, fatesOf } from '../catalog/pages.ts';
import { counted } from '../corpus/counted.ts';
import type { PageEntry } from '../corpus/records/page-list.ts';
import { TooLarge } from '../corpus/run/too-large.ts';
import { hasExtension } from '../formats/detect.ts';
import { IMAGES } from '../formats/image.ts';

/** An image file is refused for its type only where it was ingested without `--ocr`. */
export function isUnreadImage({ url, reason, source }: PageEntry): boolean {
  return (
    reason === 'unsupported-type' && url === source && IMAGES.some(({ extensions }) => hasExtension(url, extensions))
  );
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

  const shells = countOf(groups, ({ remarks }) => remarks.needsJavaScript);
  if (shells > 0) {
    const message = `${shells} pages look as if they need JavaScript. --render GLOB loads them in a browser.`;
    emit({ type: 'notice', code: 'needs-render', message });
  }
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
