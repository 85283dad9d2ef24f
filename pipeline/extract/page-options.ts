import type { ExtractionSettings } from '../corpus/records/parts.ts';
import { FORMATS } from '../formats/index.ts';
import { Sites, selectorsAt } from '../options/sites.ts';
import { loadPlugins, type PluginFiles } from '../plugins/load.ts';
import type { PageOptions } from './page.ts';

/** Loads the plug-ins, and gives for any URL the options under which its page is extracted. */
export async function pageOptions(
  { plugins, ...settings }: ExtractionSettings,
  files: PluginFiles,
): Promise<(url: string) => PageOptions> {
  const { extractors, maskPii } = settings;
  const formats = [...(await loadPlugins(plugins, files)).flatMap((plugin) => plugin.formats), ...FORMATS];
  const sites = new Sites<'select' | 'remove' | 'minLength'>(settings);
  return (url) => ({
    extractors,
    maskPii,
    formats,
    minLength: sites.optionsAt(url).minLength,
    ...selectorsAt(sites, url),
  });
}
