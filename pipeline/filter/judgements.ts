import { FILTER_OPTION_NAMES, type FilterOptionName } from '../options/declarations.ts';
import type { Settings } from '../options/settings.ts';
import { type SiteTable, siteTable } from '../options/sites.ts';

export type FilterSettings = SiteTable<FilterOptionName> & Pick<Settings, 'plugins' | 'keepsShortPages'>;

/** All that the filters depend on: a change to any of it judges the corpus again. */
export function filterSettings(settings: Settings): FilterSettings {
  const plugins = settings.plugins.filter(({ filters }) => filters.length > 0);
  const table = { plugins, ...siteTable(settings, FILTER_OPTION_NAMES) };
  // A site's own `min-length` still takes the place of this one.
  return settings.keepsShortPages ? { ...table, minLength: 0, keepsShortPages: true } : table;
}
