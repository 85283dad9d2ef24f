/** What is known of a plug-in without running it. `corpus.json` keeps this, and never the path. */
export interface PluginRecord {
  name: string;
  version: string;
  /** Of the file. */
  sha256: string;
  formats: { name: string; mediaTypes: string[]; extensions: string[] }[];
  filters: string[];
  /** Left out if it has none. */
  transforms?: string[];
}

/** A format, a transform or a filter, as a message begins with it. */
export function hookName(
  kind: 'format' | 'transform' | 'filter',
  { name, plugin }: { name: string; plugin?: string },
): string {
  return `The ${kind} ${name} of the plug-in ${plugin}`;
}
