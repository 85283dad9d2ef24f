import { stepKey } from '../corpus/files/cache.ts';
import { productToken } from '../corpus/parsing/product-token.ts';
import { FORMATS } from '../formats/index.ts';
import type { Settings } from '../options/settings.ts';
import { type SiteTable, siteTable } from '../options/sites.ts';

export type ExtractionSettings = Pick<Settings, 'extractors' | 'maskPii' | 'mask' | 'ocr' | 'links' | 'plugins'> &
  SiteTable<'select' | 'remove' | 'minLength'> & { agent: string };

/** All that extraction depends on, and nothing else: a change to any of it extracts the corpus again. */
export function extractionSettings(settings: Settings): ExtractionSettings {
  const { extractors, maskPii, ocr, links } = settings;
  return {
    extractors,
    maskPii,
    mask: settings.mask.toSorted(),
    ocr,
    links,
    plugins: settings.plugins.filter(({ formats, transforms }) => formats.length > 0 || transforms),
    agent: productToken(settings.userAgent),
    ...siteTable(settings, ['select', 'remove', 'minLength']),
  };
}

export function extractionKey(settings: Settings): string {
  const formats = FORMATS.map(({ name }) => name);
  return stepKey('extract', extractionSettings(settings), formats);
}
