import { FORMATS } from '../formats/index.ts';
import { isOnSite, splitSite } from '../options/site-values.ts';
import { Sites } from '../options/sites.ts';
import { loadPlugins, type PluginFiles } from '../plugins/load.ts';
import type { Selectors } from './html/selectors.ts';
import type { PageOptions } from './page.ts';
import type { ExtractionSettings } from './settings.ts';

/** A site's selectors, from the config file or after `HOST=`, come before the general ones. Removals add up. */
export function selectorsAt(sites: Sites<'select' | 'remove'>, url: string, file?: string): Selectors {
  const ofSite = sites.siteOf(url, file)?.options;
  const tiers = (name: 'select' | 'remove'): string[][] => {
    const own = [...(ofSite?.[name] ?? [])];
    const general: string[] = [];
    for (const { site, value } of sites.general[name].map(splitSite)) {
      if (site === null) general.push(value);
      else if (URL.canParse(url) && isOnSite(site, new URL(url))) own.push(value);
    }
    return [own, general].filter((list) => list.length > 0);
  };
  return { select: tiers('select'), remove: tiers('remove').flat() };
}

/** Loads the plug-ins, and gives for any URL the options under which its page is extracted. */
export async function pageOptions(
  { plugins, ...settings }: ExtractionSettings,
  files: PluginFiles,
): Promise<(url: string, file?: string) => Omit<PageOptions, 'convert'>> {
  const { extractors, maskPii, mask, agent, ocr, links } = settings;
  const loaded = await loadPlugins(plugins, files);
  const formats = [...loaded.flatMap((plugin) => plugin.formats), ...FORMATS];
  const transforms = loaded.flatMap((plugin) => plugin.transforms);
  const sites = new Sites<'select' | 'remove' | 'minLength'>(settings);
  return (url, file) => ({
    extractors,
    maskPii,
    mask,
    agent,
    links,
    formats,
    transforms,
    ocr: ocr.length > 0 ? { languages: ocr } : undefined,
    minLength: sites.optionsAt(url, file).minLength,
    ...selectorsAt(sites, url, file),
  });
}
